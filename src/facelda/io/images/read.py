"""The one way in for pictures: a file, bytes, a Pillow image or an array becomes upright pixels."""

import errno
import io
import os
import re
import stat
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from facelda.errors import ImageError, ParameterError
from facelda.io.images.formats import (
    ARCHIVE_SUFFIXES,
    FORMAT_NAMES,
    HEADER_LENGTH,
    RAW_SUFFIXES,
    Format,
    format_of,
)
from facelda.io.images.levels import rescale, to_eight_bits
from facelda.io.names import printable

ImageLike: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

MAX_PIXELS = 250_000_000

_EXIF_ORIENTATION = 0x0112
_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)
_IGNORE_PILLOW = ("ignore", None, Warning, re.compile(r"PIL\.|pillow_heif"), 0)
_opening = threading.Lock()


class NamedBytes(bytes):
    """A file's content that came without a path, such as an upload, and what to call it."""

    name: str


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright photo.

    Attributes
    ----------
    pixels : C-contiguous uint8 array, (h, w) grey or (h, w, 3) RGB
        Possibly reduced, and not to be written to: it may be read-only, or the caller's own array.
    size : (width, height) of the upright photo at its full resolution
    """

    pixels: NDArray[np.uint8]
    size: tuple[int, int]


def read_image(
    image: ImageLike, *, color: bool | None = False, max_side: int | None = None
) -> Picture:
    """Read a photo as grey pixels, as RGB, or with `color` None as it is. It is thread-safe.

    With `max_side`, a larger photo is reduced until its longer side lies between `max_side` and
    twice that. Raises ImageError, naming the file and the cure.
    """
    if max_side is not None and max_side < 1:
        raise ParameterError(f"max_side must be at least 1, not {max_side}.")
    try:
        if isinstance(image, np.ndarray):
            return _from_array(image, color, max_side)
        with _decoding():
            if isinstance(image, Image.Image):
                return _from_pillow(image, color, max_side)
            with _open(image) as file:
                return _from_file(file, color, max_side)
    except ImageError as error:
        message = printable(f"Cannot read {_describe(image)}: {error}.")
        raise ImageError(message, printable(str(error))) from error.__cause__


def _describe(image: object) -> str:
    if isinstance(image, str | os.PathLike):
        return os.fsdecode(image)
    if isinstance(image, np.ndarray):
        return f"the array of shape {image.shape}"
    return str(getattr(image, "filename", "") or "the image")


@contextmanager
def _decoding() -> Iterator[None]:
    """Turn whatever a decoder raises into an ImageError, and mute its remarks on metadata."""
    # warnings.catch_warnings is not thread-safe; adding and removing one entry is.
    filters: Any = warnings.filters
    filters.insert(0, _IGNORE_PILLOW)
    try:
        yield
    except ImageError:
        raise
    except (MemoryError, Image.DecompressionBombError) as error:
        raise ImageError("it is too large to decode; save a smaller copy") from error
    except Exception as error:
        detail = " ".join(str(error).split())[:100] or type(error).__name__
        raise ImageError(f"it is damaged or cut short ({detail}); copy or save it again") from error
    finally:
        if _IGNORE_PILLOW in filters:
            filters.remove(_IGNORE_PILLOW)


def _open(image: object) -> IO[bytes]:
    if isinstance(image, bytes | bytearray | memoryview):
        return io.BytesIO(image)
    if not isinstance(image, str | os.PathLike):
        raise ImageError(
            f"it is of type {type(image).__name__}; "
            "give a path, bytes, a Pillow image or a NumPy array"
        )
    path = Path(os.fsdecode(image))
    try:
        kind = path.stat().st_mode
        if not stat.S_ISREG(kind):  # opening a pipe would wait for ever
            what = "a folder" if stat.S_ISDIR(kind) else "a pipe or device"
            raise ImageError(f"it is {what}; name a photo file")
        if path.suffix.lower() in RAW_SUFFIXES:
            raise ImageError("it is a camera's raw file; export it as JPEG")
        if path.suffix.lower() in ARCHIVE_SUFFIXES:
            raise ImageError("it is an archive; unpack it first")
        return path.open("rb")
    except (OSError, ValueError) as error:
        # Windows calls a name such as *.jpg an invalid argument.
        if not isinstance(error, OSError) or error.errno in (errno.ENOENT, errno.EINVAL):
            raise ImageError("there is no such file; check the path") from None
        raise ImageError(f"{error.strerror}; check the path and its permissions") from error


def _from_file(file: IO[bytes], color: bool | None, max_side: int | None) -> Picture:
    header = file.read(HEADER_LENGTH)
    if not header:
        raise ImageError("it is empty; copy or save it again")
    if (found := format_of(header)) is None:
        raise ImageError(f"it is not a photo in a known format; save it as {FORMAT_NAMES}")
    file.seek(0)
    image = _opened(file, found)
    width, height = image.size
    _check_size(width, height)
    if found.name == "JPEG":
        factor = _reduction(image.size, max_side)
        image.draft(
            "L" if color is False else None, (max(1, width // factor), max(1, height // factor))
        )
        return _from_pillow(image, color, max_side, stored_size=(width, height))
    if found.name == "PGM" and image.tile[0].codec_name == "ppm":
        return _from_array(_binary_pgm_values(image, file), color, max_side)
    if found.name in ("PNG", "TIFF") and image.mode in ("RGB", "RGBA"):
        _restore_low_bits(image, file)
    return _from_pillow(image, color, max_side)


def _opened(file: IO[bytes], format: Format) -> ImageFile.ImageFile:
    """Image.open would load every plugin, and take a photo with a damaged header for no photo."""
    opener = getattr(import_module(format.module), format.opener)
    with _opening:
        # Pillow's limit, which is the whole process's, refuses the photos of 200-megapixel phones.
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            image: ImageFile.ImageFile = opener(file)
        finally:
            Image.MAX_IMAGE_PIXELS = limit
    return image


def _binary_pgm_values(image: ImageFile.ImageFile, file: IO[bytes]) -> NDArray[Any]:
    """Pillow scales an unusual maximum value in a Python loop, a hundred times slower than this."""
    tile: Any = image.tile[0]
    white = tile.args[-1]
    shape = (image.height, image.width, len(image.getbands()))
    dtype = np.dtype("u1" if white < 256 else ">u2")
    file.seek(tile.offset)
    values = np.frombuffer(file.read(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)
    return values if white == 65535 else rescale(values, white)


def _restore_low_bits(image: ImageFile.ImageFile, file: IO[bytes]) -> None:
    """Pillow keeps the high byte of 16-bit colour, which leaves 16 shades of 12-bit data."""
    if ";16" not in str(image.tile[0].args) or np.asarray(image)[..., :3].max() >= 64:
        return
    file.seek(0)
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    bgr = cv2.imdecode(np.frombuffer(file.read(), np.uint8), flags)
    if bgr is not None:
        restored = Image.fromarray(to_eight_bits(bgr[..., ::-1]))
        if image.mode == "RGBA":
            restored.putalpha(image.getchannel("A"))
        image.paste(restored)


def _from_pillow(
    image: Image.Image,
    color: bool | None,
    max_side: int | None,
    stored_size: tuple[int, int] | None = None,
) -> Picture:
    _check_size(*image.size)
    image.load()  # first, since a TIFF turns itself upright as it loads
    width, height = stored_size or image.size
    orientation = _orientation(image)
    if color is None:
        color = Image.getmodebase(image.mode) != "L"
    image = _flatten(image, "RGB" if color else "L")
    if (factor := _reduction(image.size, max_side)) > 1:
        image = image.reduce(factor)
    if orientation in _UPRIGHTING:
        image = image.transpose(_UPRIGHTING[orientation])
    return Picture(
        np.asarray(image), (height, width) if orientation in _SIDEWAYS else (width, height)
    )


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(_EXIF_ORIENTATION, 1))
    except Exception:  # damaged metadata is no reason to lose sound pixels
        return 1


def _flatten(image: Image.Image, mode: str) -> Image.Image:
    """Convert any of Pillow's modes to opaque L or RGB."""
    if image.mode[0] in "IF":  # convert() would clip these to white
        image = Image.fromarray(to_eight_bits(np.asarray(image)))
    elif image.mode == "LAB":
        image = image.convert("RGB")
    elif image.has_transparency_data:
        with_alpha = "LA" if image.mode in ("LA", "La") else "RGBA"
        image = image if image.mode == with_alpha else image.convert(with_alpha)
        alpha = image.getchannel("A")
        if alpha.getbbox():  # screen grabs leave the fourth channel all zero
            page = Image.new(mode, image.size, "white")
            page.paste(image.convert(mode), mask=alpha)
            return page
    return image if image.mode == mode else image.convert(mode)


def _from_array(array: NDArray[Any], color: bool | None, max_side: int | None) -> Picture:
    array = np.asarray(array)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim != 2 and not (array.ndim == 3 and array.shape[2] in (2, 3, 4)):
        raise ImageError("give one picture, as (height, width) or (height, width, 3)")
    size = array.shape[1], array.shape[0]
    _check_size(*size)
    if array.ndim == 3 and array.shape[2] != 3:
        channels = to_eight_bits(array[..., :-1]), to_eight_bits(array[..., -1])
        return _from_pillow(Image.fromarray(np.dstack(channels)), color, max_side)
    pixels: NDArray[Any] = np.ascontiguousarray(to_eight_bits(array))
    if pixels.ndim == 3 and color is False:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    if (factor := _reduction(size, max_side)) > 1:
        pixels = np.asarray(Image.fromarray(pixels).reduce(factor))
    if pixels.ndim == 2 and color:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    return Picture(pixels, size)


def _check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise ImageError("it has no pixels; check how it was cropped")
    if width * height > MAX_PIXELS:
        raise ImageError(
            f"it has {width:,} × {height:,} pixels and the limit is "
            f"{MAX_PIXELS // 10**6} megapixels; save a smaller copy"
        )


def _reduction(size: tuple[int, int], max_side: int | None) -> int:
    """A power of two, as a JPEG decoder gives, so that a photo is read alike in any format."""
    return 1 << max(0, (max(size) // max_side).bit_length() - 1) if max_side else 1
