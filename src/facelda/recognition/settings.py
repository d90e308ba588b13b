"""What is chosen when a recogniser is trained."""

from dataclasses import dataclass
from numbers import Real

from facelda.descriptors.describe import Descriptor, descriptor_named
from facelda.errors import ParameterError
from facelda.faces.detect import DETECTORS
from facelda.faces.faces import READ_SIDE
from facelda.io.images.read import ImageLike, Picture, read_image
from facelda.subspace.checks import check_choice
from facelda.subspace.methods import METHODS

DEFAULT_METHOD = "regularized-lda"
DEFAULT_RATE = 0.01


@dataclass(frozen=True)
class Settings:
    method: str
    features: str
    detector: str

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("detector", self.detector, (*DETECTORS, "none"))
        descriptor_named(self.features)

    @property
    def descriptor(self) -> Descriptor:
        return descriptor_named(self.features)

    def read(self, image: ImageLike) -> Picture:
        """Photos to enrol and photos to identify are read alike."""
        return read_image(image, color=self.descriptor.color, max_side=READ_SIDE)


def checked_rate(rate: object) -> float:
    if not isinstance(rate, Real) or not 0 < float(rate) < 1:
        raise ParameterError(
            f"The false accept rate is {rate!r}; it must lie between 0 and 1, such as 0.01 for 1%."
        )
    return float(rate)
