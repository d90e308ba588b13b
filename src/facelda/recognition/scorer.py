"""The discriminant layer: how similar a face is to each enrolled person.

This is `--method regularized-lda`. It differs from the `RegularizedLDA` estimator in that features
are weighted by their Fisher ratios, the ridge is fixed, all people count equally, the axes are
partly evened out, faces are compared with means by cosine, and a whitened cosine is added.

Points of naming lost without each part, at most: the weights 10 and the LDA cosine 9, on LFW;
the whitened cosine 16, on Yale; and its WCCN 6, on Yale B.
"""

import math
from dataclasses import dataclass

import numpy as np

from facelda.descriptors.descriptor import Tuning
from facelda.recognition.samples import Samples
from facelda.subspace.arrays import Floats, squared_norms
from facelda.subspace.neighbours import unit_rows
from facelda.subspace.ridge import RidgedScatter, fisher_weights, ridge_lda, wccn
from facelda.subspace.similarity import cohort_normalised, log_cosine, whitened_lengths

EVENNESS = 0.6  # 8 points named on India, and 5 on LFW
WCCN_RANK = 32  # twice as many gain nothing
COHORT, COHORT_WEIGHT = 8, 0.5  # 4 points named on Yale B
CROWD = 30  # 6 points named on LFW-32, beside a weight that is nearly constant
FULL_WEIGHT_AT = 16  # axes; less weight for fewer gains 36 points named among 4 of Yale B
MOST_AXES = 512
MOST_ENTRIES = 2**21  # of the residuals, and of the means, that the axes are learnt from


@dataclass(frozen=True, eq=False)
class Scorer:
    """For C people and d features, all float32.

    Attributes:
        weights: (d,), high where these people differ and each one's photos agree.
        wccn: (r, d), the factor that whitens the largest within-person variations.
        templates: (C, d), each person's mean, whitened and scaled so as to give a cosine.
        axes: (d, k), the discriminants of weighted rows.
        middle: (d,), the mean of the people, weighted.
        directions: (C, k), from the middle to each person, as long as the LDA cosine's weight.
    """

    weights: Floats
    wccn: Floats
    templates: Floats
    axes: Floats
    middle: Floats
    directions: Floats

    @classmethod
    def fit(cls, samples: Samples, tuning: Tuning, gallery: Samples) -> "Scorer":
        """The samples may be a fold of the gallery, and are then thinned and weighted as it is."""
        means, length = samples.means, samples.vectors.shape[2]
        some = _bounded(gallery.vectors)
        views = samples.vectors[some] / samples.lengths[some, :, None]
        views -= means[samples.classes[some], None]
        residuals = views.reshape(-1, length)
        weights = np.ones(length, np.float32)
        if tuning.cell_sizes is not None:
            weights = fisher_weights(residuals, means, tuning.cell_sizes)
        residuals *= weights
        means = means * weights
        variation = max(squared_norms(residuals).sum(), 1e-6 * squared_norms(means).mean(), 1e-12)
        within = RidgedScatter(residuals, float(tuning.ridge * variation / length))

        factor = wccn(within, WCCN_RANK)
        templates = (means - (means @ factor.T) @ factor) / whitened_lengths(means, factor)
        middle = means.mean(axis=0)
        means -= middle
        axes = ridge_lda(within, means[_bounded(means)], EVENNESS, MOST_AXES)
        # Cosines among few axes are large by chance, which would also bias cross-validation.
        weight = tuning.lda_weight * math.sqrt((len(means) - 1) / (len(means) + CROWD))
        weight *= min(max(len(gallery.people) - 2, 0) / FULL_WEIGHT_AT, 1)
        directions = weight * unit_rows(means @ axes)
        return cls(weights, factor, templates, axes, middle, directions)

    def imputed(self, rows: Floats, unseen: Floats | float) -> Floats:
        """Rows (n, d) in which unseen features, as in a close-up, take the gallery's mean."""
        if not np.ndim(unseen):
            return rows
        means = np.linalg.norm(rows, axis=1, keepdims=True) * self.middle / self.weights
        imputed: Floats = rows + unseen * (means - rows)
        return imputed

    def similarities(self, rows: Floats) -> Floats:
        """From rows (n, d) to (n, C)."""
        rows = unit_rows(rows) * self.weights
        whitened = log_cosine(rows @ self.templates.T / whitened_lengths(rows, self.wccn))
        discriminant = unit_rows((rows - self.middle) @ self.axes) @ self.directions.T
        return cohort_normalised(whitened + discriminant, COHORT, COHORT_WEIGHT)


def _bounded(values: Floats) -> slice:
    return slice(None, None, -(-values.size // MOST_ENTRIES))
