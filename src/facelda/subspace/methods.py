"""The nine methods by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Labels
from .one_dimensional import direct_lda, eigenfaces, fisherfaces, weighted_lda
from .optimized import optimized_lda
from .projection import Projection
from .regularized import regularized_lda
from .training import Solution, TrainingSet, shaped
from .two_dimensional import two_d_lda, two_d_pca, weighted_two_d_lda
from .weights import needs_spreads


@dataclass(frozen=True)
class Method:
    """Call with samples (n, d) or (n, h, w), labels (n,) and parameters, to get a Projection.

    The parameters are those of `solver`, and for a 2-D method `image_shape` and `two_sided`.
    """

    solver: Callable[..., Solution]
    is_two_dimensional: bool = False

    def __call__(self, samples: NDArray[Any], labels: Labels, **parameters: Any) -> Projection:
        return self.solve(self.training_set(samples, labels, **parameters), **parameters).projection

    def training_set(
        self, samples: NDArray[Any], labels: Labels, /, **parameters: Any
    ) -> TrainingSet:
        """The data in the shape, and with the statistics, that these parameters need."""
        samples = shaped(samples, self.is_two_dimensional, parameters.get("image_shape"))
        return TrainingSet(samples, np.asarray(labels), None, *_optional_statistics(parameters))

    def solve(self, data: TrainingSet, **parameters: Any) -> Solution:
        data.check_gathers(*_optional_statistics(parameters))
        in_data = ("image_shape", "two_sided") if self.is_two_dimensional else ()
        return self.solver(data, **{k: v for k, v in parameters.items() if k not in in_data})


def _optional_statistics(parameters: dict[str, Any]) -> tuple[bool, bool]:
    return bool(parameters.get("two_sided")), needs_spreads(parameters.get("weighting"))


METHODS = {
    "pca": Method(eigenfaces),
    "fisherfaces": Method(fisherfaces),
    "direct-lda": Method(direct_lda),
    "optimized-lda": Method(optimized_lda),
    "weighted-lda": Method(weighted_lda),
    "regularized-lda": Method(regularized_lda),
    "2d-pca": Method(two_d_pca, is_two_dimensional=True),
    "2d-lda": Method(two_d_lda, is_two_dimensional=True),
    "weighted-2d-lda": Method(weighted_two_d_lda, is_two_dimensional=True),
}
