"""What is chosen when a recogniser is trained."""

import os
from dataclasses import dataclass
from numbers import Real

import numpy as np

from facelda.descriptors.features import Features
from facelda.errors import ParameterError
from facelda.faces.face import Face
from facelda.faces.finder import DETECTORS, Finder, resolve_detector
from facelda.io.images.read import Picture
from facelda.subspace.checks import check_choice
from facelda.subspace.methods import METHODS

DEFAULT_METHOD = "regularized-lda"
DEFAULT_RATE = 0.01


@dataclass(frozen=True)
class Settings:
    method: str
    features: Features
    detector: str

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("detector", self.detector, DETECTORS)

    @classmethod
    def chosen(
        cls,
        method: str = DEFAULT_METHOD,
        features: str | os.PathLike[str] = "auto",
        detector: str = "auto",
    ) -> "Settings":
        """From the user's words, with each "auto" decided by the weights that are present."""
        return cls(method, Features.named(features), resolve_detector(detector))

    @property
    def finder(self) -> Finder:
        return Finder(self.detector, needs_landmarks=self.features.is_network)

    def check_weights(self) -> None:
        """Raises a FaceldaError, with the cure, unless the weights that it needs are usable."""
        blank = Picture(np.zeros((32, 32), np.uint8), (32, 32))
        self.features.aligned.describe([Face.whole(blank, None)])
        _ = self.finder.detector, self.finder.aligner


def checked_rate(rate: object) -> float:
    if not isinstance(rate, Real) or not 0 < float(rate) < 1:
        raise ParameterError(
            f"The false accept rate is {rate!r}; it must lie between 0 and 1, such as 0.01 for 1%."
        )
    return float(rate)
