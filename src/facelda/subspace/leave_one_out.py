"""The shrinkage under which regularised LDA best recognises left-out samples.

Leaving a sample out is a rank-one update, so one decomposition serves every sample and shrinkage.
The features are scaled so that the shrinkage target is the identity.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Integers
from .eigen import range_eigenpairs
from .principal import Space
from .statistics import class_means
from .training import places_in_class

# Candidates for shrinkage / (1 - shrinkage).
ODDS = np.logspace(-5, 3, 17)
SLOPES = np.logspace(-0.8, 1.7, 11)
# The choice rests on so many classes, and on half of a Gram matrix within these sizes. More would
# cost more than the fit, and change the choice little.
MOST_CLASSES = 32
GRAM_SIZES = (256, 512)


@dataclass(frozen=True, eq=False)
class LeftOut:
    """Samples to leave out in turn, along the r eigenvectors of the summed within-class scatter.

    Attributes:
        spectrum: (r,), the eigenvalues.
        residuals: (n, r), from each sample's class mean.
        labels: (n,).
        counts: (C,), of all samples in the scatter.
        means: (C, r).
        beyond: (C, C), the products of the means outside those r dimensions.
    """

    spectrum: Floats
    residuals: Floats
    labels: Integers
    counts: Integers
    means: Floats
    beyond: Floats | float = 0.0

    def distances(self, ridges: Floats) -> Floats:
        """Squared Mahalanobis distances (ridges, n, C), each in the model without that sample."""
        own = slice(None), np.arange(len(self.labels)), self.labels
        inverses = 1 / (self.spectrum + ridges[:, None])
        solved = (self.means * inverses[:, None]).mT
        gaps = _squared_gaps(self.means @ solved + self.beyond / ridges[:, None, None])
        leverage = (inverses @ self.residuals.T**2)[..., None]
        pulls = self.residuals @ solved
        pulls = pulls[own][..., None] - pulls
        products = leverage + pulls
        squares = products + pulls + gaps[:, self.labels]
        # Without the sample its class mean moves away, and its residual grows by this factor.
        growth = self.counts[self.labels] / (self.counts[self.labels] - 1)
        products[own] *= growth
        squares[own] *= growth**2
        # Sherman and Morrison's formula.
        gain = growth[:, None] / np.maximum(1 - growth[:, None] * leverage, np.finfo(float).eps)
        squares += gain * products**2
        return squares

    def losses(self, ridges: Floats) -> Floats:
        """For each ridge, the squared error of a logistic curve on the margins over rivals."""
        distances = self.distances(ridges)
        own = slice(None), np.arange(len(self.labels)), self.labels
        # The mean of few samples is noisy, which makes it seem farther from everything.
        others = self.counts[self.labels] - 1
        noise = np.median(distances[own] / (1 + 1 / others), axis=1, keepdims=True)
        to_own = distances[own] - noise / others
        distances -= noise[..., None] / self.counts
        distances[own] = np.inf
        margins = distances.min(axis=2) - to_own
        margins /= np.abs(margins).mean(axis=1, keepdims=True) + np.finfo(float).tiny
        errors = 1 - np.tanh(SLOPES[:, None] * margins[:, None])
        # The price on the slope prefers wide margins where no sample is missed.
        losses: Floats = (np.vecdot(errors, errors) + SLOPES).min(axis=1)
        return losses

    def best_shrinkage(self, n_samples: int) -> float:
        """An average of the candidates that favours those of low loss; steadier than the best."""
        if len(self.labels) == 0 or len(self.counts) < 2:
            return 1.0
        losses = self.losses(ODDS * n_samples)
        return float(np.average(ODDS / (1 + ODDS), weights=np.exp(losses.min() - losses)))


def scatter_shrinkage(space: Space, spreads: Floats, axes: Floats) -> float:
    """From the eigenpairs of Sw in a space. The samples that every fit keeps are left out."""
    data, means = space.data, space.statistics.centred_means
    classes = _largest_classes(data.counts)
    used = data.kept() & np.isin(data.indices, classes[data.counts[classes] > 1])
    labels = data.indices[used]
    return LeftOut(
        spreads * data.count,
        (space.coordinates(used) - means[labels]) @ axes,
        np.searchsorted(classes, labels),
        data.counts[classes],
        means[classes] @ axes,
    ).best_shrinkage(data.count)


def gram_shrinkage(gram: Floats, labels: Integers) -> float:
    """From the Gram matrix (n, n). The ridge that suits a part of the samples is used for all."""
    size = np.clip(len(gram) // 2, *GRAM_SIZES)
    in_play = np.flatnonzero(np.isin(labels, _largest_classes(np.bincount(labels))))
    used = in_play[np.argsort(places_in_class(labels)[in_play], kind="stable")[:size]]
    return left_out_of_gram(
        gram[np.ix_(used, used)], np.unique(labels[used], return_inverse=True)[1]
    ).best_shrinkage(len(gram))


def left_out_of_gram(gram: Floats, labels: Integers) -> LeftOut:
    counts = np.bincount(labels)
    mean_by_sample = class_means(gram, labels)
    mean_by_mean = class_means(mean_by_sample.T, labels)
    residual_by_mean = mean_by_sample.T - mean_by_mean[labels]
    residual_gram = gram - mean_by_sample[labels] - residual_by_mean[:, labels]
    spectrum, vectors = range_eigenpairs(residual_gram, np.trace(gram))
    means = residual_by_mean.T @ vectors / np.sqrt(spectrum)
    beyond = mean_by_mean - means @ means.T
    spare = counts[labels] > 1
    residuals = vectors[spare] * np.sqrt(spectrum)
    return LeftOut(spectrum, residuals, labels[spare], counts, means, beyond)


def _squared_gaps(products: Floats) -> Floats:
    """Squared distances (..., C, C) from inner products."""
    lengths = np.diagonal(products, axis1=-2, axis2=-1)[..., None]
    gaps: Floats = np.maximum(lengths + lengths.mT - 2 * products, 0)
    return gaps


def _largest_classes(counts: Integers) -> Integers:
    return np.sort(np.argsort(-counts, kind="stable")[:MOST_CLASSES])
