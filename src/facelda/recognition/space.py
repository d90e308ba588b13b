"""The space in which faces are compared with the enrolled people.

Two things are measured there. *Likeness* is absolute: how close a face is to a person once the
ways in which one person's photos vary are discounted. *Agreement* is relative: the cosine along
the discriminant axes that tell the enrolled apart. A few axes cannot tell a stranger from a small
group, so the relative evidence counts for more as the gallery grows.
"""

from dataclasses import dataclass

import numpy as np

from facelda.descriptors.describe import Descriptor
from facelda.subspace.arrays import Floats, Integers, by_class, squared_norms
from facelda.subspace.neighbours import unit_rows
from facelda.subspace.ridge import RidgedScatter

EVENNESS = 0.6
MOST_NUISANCES = 64
MOST_AXES = 512
PAIR_LEAD_WEIGHT, PAIR_AGREEMENT_WEIGHT = 3.0, 1.5
CROWD = 15  # relative evidence has half its weight with this many others enrolled
NEIGHBOUR, USUALLY_APART, HANDICAP_SLOPE, MOST_HANDICAP = 4, 0.25, 3.0, 0.7
LEAST_GAP = 1e-4  # between a cosine and 1


@dataclass(frozen=True, eq=False)
class Space:
    """For C people and d features, all float32.

    Attributes:
        weights: (d,), high where this gallery's people differ and each one's photos agree.
        nuisances: (r, d), what to discount from weighted rows; see `nuisance_factor`.
        templates: (C, d), each person's mean, discounted and scaled so as to give a cosine.
        axes: (d, k), discriminants of weighted rows.
        centre: (k,), the middle of the gallery along those axes.
        directions: (C, k), from there to each person, as long as agreement is to count.
        handicaps: (C,), taken from the evidence for a person before it is trusted.
    """

    weights: Floats
    nuisances: Floats
    templates: Floats
    axes: Floats
    centre: Floats
    directions: Floats
    handicaps: Floats

    @classmethod
    def fit(cls, descriptors: Floats, labels: Integers, descriptor: Descriptor) -> "Space":
        """From (photos, variants, d) descriptors, and labels that ascend from 0 to C - 1."""
        residuals = descriptors.astype(np.float32)
        people = by_class(residuals, labels)
        means = np.empty((len(people), residuals.shape[2]), np.float32)
        for mean, own in zip(means, people, strict=True):
            own -= own.mean(axis=(0, 1), out=mean)
        residuals = residuals.reshape(-1, residuals.shape[2])

        weights = _cell_weights(residuals, means, descriptor.cell_sizes)
        residuals *= weights
        means *= weights
        variation = max(squared_norms(residuals).sum(), 1e-6 * squared_norms(means).mean(), 1e-12)
        scatter = RidgedScatter(residuals, float(descriptor.ridge * variation / residuals.shape[1]))

        nuisances = scatter.nuisance_factor(MOST_NUISANCES)
        templates = means - (means @ nuisances.T) @ nuisances
        lengths = _lengths(means, nuisances)
        templates /= lengths
        middle = means.mean(axis=0)
        axes = scatter.discriminants(means - middle, EVENNESS, MOST_AXES)
        directions = unit_rows((means - middle) @ axes)
        directions *= descriptor.agreement_weight * relative_weight(len(means))
        handicaps = _handicaps(_likeness(means @ templates.T / lengths))
        return cls(weights, nuisances, templates, axes, middle @ axes, directions, handicaps)

    def evidence(self, rows: Floats) -> Floats:
        """How strongly each of the rows (n, d) points to each person: (n, C)."""
        rows = rows * self.weights
        likeness = _likeness(rows @ self.templates.T / _lengths(rows, self.nuisances))
        evidence: Floats = likeness + self._bearings(rows) @ self.directions.T
        return evidence

    def pair_evidence(self, rows: Floats, others: Floats) -> Floats:
        """How strongly rows (n, d) and others (m, d) show one person, enrolled or not: (n, m).

        The axes know nothing of strangers, so it also counts how much more alike the two are
        than each is like the enrolled.
        """
        rows, others = (x * self.weights for x in (rows, others))
        agreement = self._bearings(rows) @ self._bearings(others).T
        rows, others = (x / _lengths(x, self.nuisances) for x in (rows, others))
        cosines = rows @ others.T - (rows @ self.nuisances.T) @ (self.nuisances @ others.T)
        usual, others_usual = (_likeness(x @ self.templates.T).mean(axis=1) for x in (rows, others))
        likeness = _likeness(cosines)
        lead = likeness - (usual[:, None] + others_usual) / 2
        relative = PAIR_LEAD_WEIGHT * lead + PAIR_AGREEMENT_WEIGHT * agreement
        evidence: Floats = likeness + relative_weight(len(self.templates)) * relative
        return evidence

    def _bearings(self, weighted: Floats) -> Floats:
        return unit_rows(weighted @ self.axes - self.centre)


def relative_weight(people: int) -> float:
    return (people - 1) / (people - 1 + CROWD)


def _likeness(cosines: Floats) -> Floats:
    """Each step of 0.7 halves the squared distance between two unit vectors."""
    likeness: Floats = -np.log(np.maximum(1 - cosines, LEAST_GAP))
    return likeness


def _lengths(rows: Floats, nuisances: Floats) -> Floats:
    squares = squared_norms(rows) - squared_norms(rows @ nuisances.T)
    lengths: Floats = np.sqrt(np.maximum(squares, 1e-12))[:, None]
    return lengths


def _cell_weights(residuals: Floats, means: Floats, cell_sizes: Integers) -> Floats:
    """Fisher's ratio for each spot of the face, which fades out background, hair or shadow."""
    starts = np.cumsum(cell_sizes) - cell_sizes
    spread = np.einsum("ij,ij->j", residuals, residuals) / max(len(residuals) - len(means), 1)
    within, between = (np.add.reduceat(x, starts) / cell_sizes for x in (spread, means.var(axis=0)))
    within += 0.1 * within.mean() + 1e-9
    trust = (len(means) - 1) / (len(means) + 2)  # a few people say little about where faces differ
    weights = np.sqrt((between / within + 0.02) ** trust / within)
    return np.repeat(weights / weights.mean(), cell_sizes).astype(np.float32)


def _handicaps(likeness: Floats) -> Floats:
    """Nothing for most; much for those who stand apart, as someone from another camera does.

    Any stranger from that camera would seem far more like them than like the rest.
    """
    count = len(likeness)
    if count < 3:
        return np.zeros(count, np.float32)
    closeness = np.sort(likeness, axis=1)[:, -1 - min(count // 3, NEIGHBOUR)]
    apart = np.quantile(closeness, 0.6) - closeness
    handicaps: Floats = np.clip(HANDICAP_SLOPE * (apart - USUALLY_APART), 0, MOST_HANDICAP)
    return (relative_weight(count) * handicaps).astype(np.float32)
