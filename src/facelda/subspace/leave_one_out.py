"""The shrinkage under which regularised LDA best recognises left-out samples.

Leaving a sample out is a rank-one update, so one decomposition serves every sample and shrinkage.
The features are scaled so that the shrinkage target is the identity.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Integers, squared_norms
from .eigen import range_eigenpairs
from .neighbours import squared_distances
from .probabilities import margins
from .statistics import ClassStatistics, class_means
from .training import places_in_class

# Candidates for shrinkage / (1 - shrinkage).
ODDS = np.logspace(-5, 3, 17)
SLOPES = np.logspace(-0.8, 1.7, 11)
# More classes or a larger Gram matrix would cost more than the fit, and change the choice little.
MOST_CLASSES = 32
LARGEST_GRAM = 512


@dataclass(frozen=True, eq=False)
class LeftOut:
    """Samples to leave out in turn, along the r eigenvectors of the summed within-class scatter.

    Attributes:
        spectrum: (r,), the eigenvalues.
        residuals: (n, r), from each sample's class mean.
        labels: (n,).
        counts: (C,), of all samples in the scatter.
        means: (C, r).
        beyond: (C, C), the squared distances between the means outside those r dimensions.
    """

    spectrum: Floats
    residuals: Floats
    labels: Integers
    counts: Integers
    means: Floats
    beyond: Floats | float = 0.0

    def distances(self, ridge: float) -> Floats:
        """Squared Mahalanobis distances (n, C) to the means, each in a model without the sample."""
        own = np.arange(len(self.labels)), self.labels
        inverse = 1 / (self.spectrum + ridge)
        whitened = self.means * np.sqrt(inverse)
        gaps = squared_distances(whitened, whitened) + self.beyond / ridge
        leverage = np.einsum("nr,nr,r->n", self.residuals, self.residuals, inverse)[:, None]
        pulls = self.residuals @ (self.means * inverse).T
        pulls = pulls[own][:, None] - pulls
        # Without the sample its class mean moves away, and its residual grows by this factor.
        growth = (self.counts[self.labels] / (self.counts[self.labels] - 1))[:, None]
        squares, products = leverage + 2 * pulls + gaps[self.labels], leverage + pulls
        squares[own], products[own] = (growth**2 * leverage).ravel(), (growth * leverage).ravel()
        # Sherman and Morrison's formula.
        remainder = np.maximum(1 - growth * leverage, np.finfo(float).eps)
        distances: Floats = squares + growth * products**2 / remainder
        return distances

    def loss(self, ridge: float) -> float:
        """Twice the summed Brier score against each sample's nearest rival, at its best slope."""
        distances = self.distances(ridge)
        is_own = self.labels[:, None] == np.arange(len(self.counts))
        # The mean of few samples is noisy, which makes it seem farther from everything.
        sizes = self.counts - is_own
        noise = np.median(distances[is_own] / (1 + 1 / sizes[is_own]))
        leads = margins(noise / sizes - distances, self.labels)
        errors = 1 - np.tanh(np.outer(SLOPES, leads / (np.abs(leads).mean() or 1)))
        # The price on the slope prefers wide margins where no sample is missed.
        return float((squared_norms(errors) + SLOPES).min())

    def best_shrinkage(self, n_samples: int) -> float:
        """An average of the candidates that favours those of low loss; steadier than the best."""
        if len(self.labels) == 0 or len(self.counts) < 2:
            return 1.0
        losses = np.array([self.loss(odds * n_samples) for odds in ODDS])
        odds = np.exp(np.average(np.log(ODDS), weights=np.exp(losses.min() - losses)))
        return float(odds / (1 + odds))


def scatter_shrinkage(
    statistics: ClassStatistics, spreads: Floats, axes: Floats, points: Floats, labels: Integers
) -> float:
    """From the eigenpairs of Sw, and some of the centred samples (n, r) with their labels."""
    classes = _largest_classes(statistics.counts)
    used = np.isin(labels, classes) & (statistics.counts[labels] > 1)
    means, count = statistics.centred_means, int(statistics.counts.sum())
    return LeftOut(
        spreads * count,
        (points[used] - means[labels[used]]) @ axes,
        np.searchsorted(classes, labels[used]),
        statistics.counts[classes],
        means[classes] @ axes,
    ).best_shrinkage(count)


def gram_shrinkage(gram: Floats, labels: Integers) -> float:
    """From the Gram matrix (n, n). The ridge that suits a part of the samples is used for all."""
    in_play = np.flatnonzero(np.isin(labels, _largest_classes(np.bincount(labels))))
    used = in_play[np.argsort(places_in_class(labels)[in_play], kind="stable")[:LARGEST_GRAM]]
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
    outside = mean_by_mean - means @ means.T
    beyond = np.maximum(np.diag(outside) + np.diag(outside)[:, None] - 2 * outside, 0)
    spare = counts[labels] > 1
    residuals = vectors[spare] * np.sqrt(spectrum)
    return LeftOut(spectrum, residuals, labels[spare], counts, means, beyond)


def _largest_classes(counts: Integers) -> Integers:
    return np.sort(np.argsort(-counts, kind="stable")[:MOST_CLASSES])
