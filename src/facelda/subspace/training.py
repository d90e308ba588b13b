"""Training data, whole or summarised, and what a method makes of it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from facelda.errors import ParameterError

from .arrays import Floats, Integers, Labels, as_floats, as_rows
from .eigen import signs
from .projection import Projection
from .statistics import ClassStatistics, class_statistics

KEPT_PER_CLASS = 10
# Few classes keep more samples each for validation, within both of these totals.
KEPT_SAMPLES, KEPT_ENTRIES = 1000, 2**20
WIDEST_IMPLICIT_IMAGE = 2048


@dataclass(frozen=True, eq=False)
class Solution:
    """What a method learnt.

    Attributes:
        projection: the map.
        strengths: the eigenvalues of its axes, followed by those of the axes that were dropped.
        features: the training set's `samples` transformed, where they came as a by-product.
        chosen: the settings that the method can choose itself, as used.
        target: what the Gaussian rule shrinks the output's covariance towards: "diagonal" if the
            axes' lengths mean nothing, else "sphere"; None if the method has whitened it.
    """

    projection: Projection
    strengths: Floats
    features: Floats | None = None
    chosen: dict[str, float] = field(default_factory=dict)
    target: str | None = "sphere"

    @classmethod
    def of_axes(
        cls,
        mean: Floats,
        axes: Floats,
        features: Floats | None,
        strengths: Floats,
        chosen: dict[str, float],
    ) -> Self:
        """Apply the sign rule to the axes (d, k), in place, and to the features (n, k)."""
        flips = signs(axes)
        axes *= flips
        features = None if features is None else features * flips
        return cls(Projection(mean, axes), strengths, features, chosen)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Labelled samples. In-memory, incremental and distributed fits all go through this.

    Attributes:
        samples: (n, d) rows for a 1-D method, (n, h, w) images for a 2-D method.
        labels: (n,), of any sortable type.
        summary: the statistics of all samples seen, of which `samples` may hold only some.
        two_sided, spreads: whether a summary includes those optional statistics.
    """

    samples: Floats
    labels: Labels
    summary: ClassStatistics | None = None
    two_sided: bool = False
    spreads: bool = False

    def __post_init__(self) -> None:
        if self.samples.size == 0 or self.labels.shape != self.samples.shape[:1]:
            raise ParameterError(
                f"Samples of shape {self.samples.shape} and labels of shape {self.labels.shape}: "
                "give at least one sample, and one label for each."
            )

    @cached_property
    def classes(self) -> Labels:
        return np.unique(self.labels)

    @cached_property
    def indices(self) -> Integers:
        """The labels as positions in `classes`."""
        return np.searchsorted(self.classes, self.labels)

    @cached_property
    def statistics(self) -> ClassStatistics:
        return self.summary or class_statistics(
            self.samples, self.indices, two_sided=self.two_sided, spreads=self.spreads
        )

    @property
    def counts(self) -> Integers:
        """The size of each class, among all samples seen."""
        return np.bincount(self.indices) if self.summary is None else self.summary.counts

    @property
    def count(self) -> int:
        return int(self.counts.sum())

    @property
    def is_wide(self) -> bool:
        """Whether all samples are at hand and take less room than their scatter matrix."""
        return self.summary is None and self.samples.size < self.samples.shape[-1] ** 2

    def check_gathers(self, two_sided: bool, spreads: bool) -> None:
        if (two_sided, spreads) != (self.two_sided, self.spreads):
            raise ParameterError(
                "two_sided or Kullback-Leibler weighting has changed since the samples were "
                "summarised; call fit to start again."
            )

    def kept(self) -> NDArray[np.bool_]:
        """The first samples of each class. These are at hand however the set was put together."""
        total = min(KEPT_SAMPLES, KEPT_ENTRIES // self.samples[0].size)
        return places_in_class(self.indices) < max(KEPT_PER_CLASS, total // len(self.classes))

    def without(self, held: Integers) -> Self:
        """Less the samples at these positions. Each class must keep one."""
        summary = self.summary and self.summary.without(self.samples[held], self.indices[held])
        samples, labels = np.delete(self.samples, held, axis=0), np.delete(self.labels, held)
        return replace(self, samples=samples, labels=labels, summary=summary)

    def compacted(self) -> Self:
        """Wide data as it is; otherwise its statistics and the first samples of each class."""
        if self.is_wide:
            return replace(self)
        kept = self.kept()
        # A fresh copy leaves the cached matrices behind.
        summary = replace(self.statistics)
        return replace(self, samples=self.samples[kept], labels=self.labels[kept], summary=summary)

    def detached(self) -> Self:
        """Compacted, and sharing no memory with the arrays that it was made from."""
        small = self.compacted()
        return replace(small, samples=small.samples.copy(), labels=small.labels.copy())

    def merged(self, later: Self) -> Self:
        """Both sets as one, compacted. Either may have classes that the other lacks."""
        self.check_gathers(later.two_sided, later.spreads)
        both = replace(
            self,
            samples=np.concatenate([self.samples, later.samples]),
            labels=np.concatenate([self.labels, later.labels]),
        )
        if not (self.is_wide and later.is_wide):
            first, second = (
                part.statistics.relabelled(
                    np.searchsorted(both.classes, part.classes), len(both.classes)
                )
                for part in (self, later)
            )
            both = replace(both, summary=first.merged(second))
        return both.compacted()


def places_in_class(labels: Integers) -> Integers:
    """For each sample, the number of earlier samples of its class."""
    counts = np.bincount(labels)
    # Small integers are sorted by radix, in linear time.
    order = np.argsort(labels.astype(np.min_scalar_type(len(counts))), kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(labels)) - np.repeat(np.cumsum(counts) - counts, counts)
    return places


def shaped(samples: NDArray[Any], images: bool, image_shape: Any = None) -> Floats:
    """Bring (n, d) or (n, h, w) to the float rows or images that a method works on."""
    samples = as_floats(samples)
    if samples.ndim not in (2, 3):
        raise ParameterError(
            f"Samples of shape {samples.shape} are neither rows (n, features) "
            "nor images (n, height, width)."
        )
    if not images:
        return as_rows(samples)
    return samples.reshape(len(samples), *_image_shape(samples.shape[1:], image_shape))


def _image_shape(found: tuple[int, ...], given: Any) -> tuple[int, ...]:
    if given is None:
        if len(found) == 1 and found[0] > WIDEST_IMPLICIT_IMAGE:
            raise ParameterError(
                f"Rows of {found[0]} features are too long to be images one pixel high (the limit "
                f"is {WIDEST_IMPLICIT_IMAGE}); give image_shape=(height, width)."
            )
        return (1, *found)[-2:]
    sides = np.asarray(given)
    is_shape = sides.shape == (2,) and sides.dtype.kind in "iu" and sides.min() > 0
    if not is_shape or found not in (tuple(sides), (sides.prod(),)):
        raise ParameterError(
            f"image_shape={given!r} must be the (height, width) of samples of shape {found}."
        )
    return tuple(sides)


def check_classes(statistics: ClassStatistics) -> None:
    if len(statistics.counts) < 2:
        raise ParameterError(
            "A discriminant needs at least 2 classes, and the labels hold 1 class."
        )
