"""Class statistics: all that the methods need of the samples, and mergeable."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from .arrays import Floats, Integers, as_rows, blocks, squared_norms
from .checks import check_squares

# A difference of two sums of squares means nothing below this share of them.
CANCELLED = 1e-10
# Data whose squared mean is less than this many variances loses about one digit if it is
# centred after its product. That spares a copy, and holds for most images.
NEAR_ZERO = 16


def scatter(left: Floats, right: Floats | None = None) -> Floats:
    """The sum of `a.T @ b` over two stacks of rows (n, w) or of images (n, h, w): (w, w)."""
    flat = left.reshape(-1, left.shape[-1])
    return flat.T @ (flat if right is None else right.reshape(flat.shape))


def scaled(stack: Floats, factors: Floats | Integers) -> Floats:
    """Multiply each item of (n, ...) by its factor (n,)."""
    product: Floats = (stack.T * factors).T
    return product


def membership(labels: Integers, n_classes: int) -> Any:
    """The sparse matrix (n_classes, n) that adds up the rows of each class."""
    count = len(labels)
    from scipy.sparse import csc_array  # slow to import, and identifying never needs it

    return csc_array((np.ones(count), labels, np.arange(count + 1)), (n_classes, count))


def class_sums(samples: Floats, labels: Integers, n_classes: int) -> Floats:
    """Add up the samples (n, ...) of each class: (n_classes, ...)."""
    sums: Floats = membership(labels, n_classes) @ as_rows(samples)
    return sums.reshape(n_classes, *samples.shape[1:])


def class_means(samples: Floats, labels: Integers) -> Floats:
    """The mean of each class's samples (n, ...); `labels` holds each of 0..C-1."""
    counts = np.bincount(labels)
    return scaled(class_sums(samples, labels, len(counts)), 1 / counts)


def spaced(samples: Floats) -> Floats:
    """A few samples from all over (n, ...), enough to tell roughly where the data lies."""
    return samples[:: max(1, len(samples) // 16)]


def exact_mean(samples: Floats, weights: Integers | None = None) -> Floats:
    """The float64 mean of (n, ...), free of rounding in a feature that is constant."""
    first = samples[0].astype(np.float64)
    mean: Floats = first + np.average(samples - first, axis=0, weights=weights)
    return mean


@dataclass(frozen=True, eq=False)
class ClassStatistics:
    """Sums over samples that are rows (w,) or images (h, w), in C classes.

    Attributes:
        counts: (C,).
        means: (C, w) or (C, h, w).
        within_sum: (w, w), the sum of `D.T @ D` over deviations D from the class mean.
        left_within_sum: (h, h), the sum of `D @ D.T`. Only two-sided methods need it.
        spreads: as `means`, each class's sum of `D ** 2`. Only Kullback-Leibler weights need it.
    """

    counts: Integers
    means: Floats
    within_sum: Floats
    left_within_sum: Floats | None = None
    spreads: Floats | None = None

    @cached_property
    def priors(self) -> Floats:
        priors: Floats = self.counts / self.counts.sum()
        return priors

    @cached_property
    def mean(self) -> Floats:
        return exact_mean(self.means, self.counts)

    @cached_property
    def centred_means(self) -> Floats:
        return self.means - self.mean

    @cached_property
    def between_factor(self) -> Floats:
        """As `means`; its scatter is Sb."""
        return scaled(self.centred_means, np.sqrt(self.priors))

    @cached_property
    def within(self) -> Floats:
        """Sw, (w, w)."""
        within: Floats = self.within_sum / self.counts.sum()
        return within

    @cached_property
    def between(self) -> Floats:
        """The unweighted Sb, (w, w)."""
        return scatter(self.between_factor)

    @cached_property
    def variances(self) -> Floats:
        """The diagonal of Sw + Sb, (w,)."""
        gaps = self.between_factor.reshape(-1, len(self.within_sum))
        variances: Floats = np.diag(self.within_sum) / self.counts.sum() + squared_norms(gaps.T)
        return variances

    @cached_property
    def variance(self) -> float:
        """The trace of Sw + Sb."""
        return float(self.variances.sum())

    @property
    def degrees_of_freedom(self) -> int:
        """The number of independent rows in Sw."""
        rows_per_sample = self.means[0].size // len(self.within_sum)
        return int((self.counts.sum() - len(self.counts)) * rows_per_sample)

    def transposed(self) -> Self:
        """The statistics of the transposed images."""
        assert self.left_within_sum is not None
        spreads = None if self.spreads is None else self.spreads.mT
        return type(self)(
            self.counts, self.means.mT, self.left_within_sum, self.within_sum, spreads
        )

    def relabelled(self, positions: Integers, n_classes: int) -> Self:
        """Move class i to `positions[i]` among `n_classes`, leaving the others empty."""

        def moved(values: Floats) -> Floats:
            return class_sums(values, positions, n_classes)

        counts = moved(self.counts.astype(float)).astype(int)
        spreads = None if self.spreads is None else moved(self.spreads)
        return replace(self, counts=counts, means=moved(self.means), spreads=spreads)

    def merged(self, other: Self, sign: int = 1) -> Self:
        """Add the samples behind `other`, or with sign -1 take them away. Classes must match."""
        counts = self.counts + sign * other.counts
        share = other.counts / counts
        step = other.means - self.means
        # The two parts' means differ, and that difference is scatter within the merged class.
        gap = scaled(step, np.sqrt(self.counts * share))
        left_within_sum = spreads = None
        if self.left_within_sum is not None and other.left_within_sum is not None:
            left_within_sum = self.left_within_sum + sign * (
                other.left_within_sum + scatter(gap.mT)
            )
        if self.spreads is not None and other.spreads is not None:
            spreads = self.spreads + sign * (other.spreads + gap**2)
        means = self.means + scaled(step, sign * share)
        within_sum = self.within_sum + sign * (other.within_sum + scatter(gap))
        return type(self)(counts, means, within_sum, left_within_sum, spreads)

    def without(self, samples: Floats, labels: Integers) -> "ClassStatistics":
        """Take away some of the samples that were summed. Each class must keep one."""
        classes, indices = np.unique(labels, return_inverse=True)
        removed = class_statistics(
            samples,
            indices,
            two_sided=self.left_within_sum is not None,
            spreads=self.spreads is not None,
        )
        rest = ClassStatistics.merged(self, removed.relabelled(classes, len(self.counts)), sign=-1)
        # Where only those samples varied, rounding error is left. Standardising would magnify it.
        varies = rest.variances > CANCELLED * self.variances
        means = np.where(varies, rest.means, rest.mean)
        return replace(rest, means=means, within_sum=rest.within_sum * np.outer(varies, varies))


@np.errstate(invalid="ignore", over="ignore")
def class_statistics(
    samples: Floats, labels: Integers, *, two_sided: bool = False, spreads: bool = False
) -> ClassStatistics:
    """Summarise (n, w) rows or (n, h, w) images in one pass, in float64.

    `labels` (n,) holds each of 0..C-1 at least once.
    """
    counts = np.bincount(labels)
    shape = samples.shape[1:]
    # Squaring halves the digits, so work near the centre of the data.
    few = spaced(samples)
    origin = exact_mean(few)
    is_central = samples.dtype == np.float64 and (origin**2 <= NEAR_ZERO * few.var(axis=0)).all()
    if is_central:
        origin[:] = 0
    sums = np.zeros((len(counts), *shape))
    squares = np.zeros(sums.shape) if spreads else None
    total = np.zeros((shape[-1], shape[-1]))
    left_total = np.zeros((shape[0], shape[0])) if two_sided else None
    # A block must outweigh the sums that it is added to.
    enough = max(len(counts), (16 if is_central else 4) * shape[-1] ** 2 // origin.size)
    for block in blocks(len(samples), origin.size, at_least=enough):
        centred = samples[block] if is_central else samples[block] - origin
        sums += class_sums(centred, labels[block], len(counts))
        total += scatter(centred)
        if left_total is not None:
            left_total += scatter(centred.mT)
        if squares is not None:
            squares += class_sums(centred**2, labels[block], len(counts))
    check_squares(total, samples)

    explained = scaled(sums, counts**-0.5)
    return ClassStatistics(
        counts,
        origin + scaled(sums, 1 / counts),
        total - scatter(explained),
        None if left_total is None else left_total - scatter(explained.mT),
        None if squares is None else np.maximum(squares - explained**2, 0),
    )
