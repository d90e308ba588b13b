"""Find and describe every face in a collection of photos."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from facelda.errors import ImageError
from facelda.faces.face import Face
from facelda.io.images.read import ImageLike
from facelda.parallel import map_shares
from facelda.recognition import pipeline
from facelda.recognition.arguments import batches
from facelda.recognition.settings import Settings
from facelda.subspace.arrays import Floats

Kept = TypeVar("Kept")


def network_settings() -> Settings:
    """Grouping needs the built-in network. Without it, this raises MissingDependencyError."""
    settings = Settings.chosen(features="deep", detector="yunet")
    settings.check_weights()
    return settings


def read_batches(
    images: Iterable[ImageLike], keep: Callable[[Face, Floats], Kept], smallest: float | None
) -> Iterator[list[tuple[ImageLike, list[Kept] | ImageError]]]:
    """Each image, with what `keep` makes of each of its faces and its embedding."""
    settings = network_settings()

    def read(image: ImageLike) -> list[Kept] | ImageError:
        try:
            found = settings.finder.faces(pipeline.read(image, smallest), smallest)
        except ImageError as error:
            return error
        faces = [face for face in found if face.is_detected]
        return list(map(keep, faces, settings.features.aligned.describe(faces))) if faces else []

    for batch in batches(images, lambda image: image):
        yield list(zip(batch, map_shares(lambda share: list(map(read, share)), batch), strict=True))
