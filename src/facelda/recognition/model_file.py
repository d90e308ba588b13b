"""A gallery as one safetensors file: arrays, and JSON for the rest. See docs/model-format.md."""

import json
import os
import stat
import zlib
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from facelda.errors import FaceldaError, ModelFileError
from facelda.faces.faces import CHIP_SIDE, Face
from facelda.faces.framing import Framing
from facelda.io.names import clean_name
from facelda.recognition.calibration import Tail
from facelda.recognition.gallery import Gallery
from facelda.recognition.matcher import Matcher, Neighbours
from facelda.recognition.photos import Photo, labels_of
from facelda.recognition.review import Doubt, Review
from facelda.recognition.settings import Settings, checked_rate
from facelda.recognition.space import Space
from facelda.subspace.projection import Projection

FORMAT_VERSION = 1
MAX_BYTES = 4 * 2**30

Arrays = dict[str, NDArray[Any]]


def encode(gallery: Gallery, false_accept_rate: float) -> bytes:
    photos, descriptor, framing = gallery.photos, gallery.settings.descriptor, gallery.framing
    faces = [photo.face for photo in photos]
    contents = {
        "settings": asdict(gallery.settings),
        "false_accept_rate": false_accept_rate,
        "framing": {
            "crop_size": framing.crop_size,
            "crop_pose": framing.crop_pose[:2].tolist(),
            "follows_crops": framing.follows_crops,
        },
        "review": asdict(gallery.review),
        "photos": [
            {
                "name": photo.name,
                "id": photo.id,
                "origin": photo.origin,
                "size": face.size,
                "box": face.box,
                "is_whole": face.is_whole,
                "pose": None if face.pose is None else face.pose[:2].tolist(),
                "region": photo.region[:2].tolist(),
            }
            for photo, face in zip(photos, faces, strict=True)
        ],
    }
    arrays: Arrays = {"contents": np.frombuffer(json.dumps(contents).encode(), np.uint8)}
    if gallery.matcher:
        arrays["chips"] = np.array([face.chip for face in faces])
        arrays["descriptors"] = np.array([photo.descriptors for photo in photos])
        arrays |= {f"space.{k}": v for k, v in vars(gallery.matcher.space).items()}
        if neighbours := gallery.matcher.neighbours:
            arrays |= {f"method.{k}": v for k, v in neighbours.projection.arrays().items()}
            arrays["method.points"] = neighbours.points
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    if (size := sum(array.nbytes for array in arrays.values())) > MAX_BYTES - 2**20:
        most = len(photos) * MAX_BYTES // size
        raise ModelFileError(
            f"A model file holds at most {MAX_BYTES // 2**30} GB, about {most:,} photos of "
            f"{descriptor.length} features. Remove photos, or split the people between models."
        )
    header = {"format": "facelda", "version": str(FORMAT_VERSION), "crc32": checksum(arrays)}
    return safetensors.numpy.save(arrays, header)


def read(path: Path) -> tuple[Gallery, float]:
    """The gallery in a file, and its false accept rate. Nothing is refitted."""
    _check_file(path)
    try:
        with safetensors.safe_open(path, "np") as file:
            header = file.metadata() or {}
            _check_header(path, header)
            # The library has checked every shape against the file's length.
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header.get("crc32") != checksum(arrays):
            raise ValueError("its checksum is wrong")
        return _decode(arrays)
    except ModelFileError:
        raise
    except MemoryError:
        raise ModelFileError(f"{path} does not fit in the memory that is free.") from None
    except OSError as error:
        raise ModelFileError(f"Cannot read {path}: {error.strerror or error}.") from error
    except safetensors.SafetensorError as error:
        raise _unusable(path, "is not a facelda model, or is cut short") from error
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        FaceldaError,
    ) as error:
        raise _unusable(path, f"is damaged ({str(error)[:80]})") from error


def _unusable(path: Path, what: str) -> ModelFileError:
    return ModelFileError(f"{path} {what}. Restore it from a copy, or run `facelda train`.")


def _check_file(path: Path) -> None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        raise ModelFileError(
            f"There is no model at {path}. Check the path, or make one with `facelda train`."
        ) from None
    if not stat.S_ISREG(status.st_mode):
        raise ModelFileError(f"{path} is not a file. Give the model that `facelda train` wrote.")
    if status.st_size > MAX_BYTES:
        raise _unusable(path, f"is larger than any model, which is at most {MAX_BYTES // 2**30} GB")
    if not os.access(path, os.R_OK):
        raise ModelFileError(f"Cannot read {path}: it is private to its owner.")


def _check_header(path: Path, header: Mapping[str, str]) -> None:
    if header.get("format") != "facelda":
        raise _unusable(path, "is not a facelda model")
    if (version := int(header["version"])) > FORMAT_VERSION:
        raise ModelFileError(
            f"{path} has format {version}, and this facelda reads up to {FORMAT_VERSION}. "
            "Upgrade facelda."
        )
    _require(version == FORMAT_VERSION, "version")


def checksum(arrays: Arrays) -> str:
    crc = 0
    for name, array in sorted(arrays.items()):
        crc = zlib.crc32(f"{name} {array.dtype.name} {list(array.shape)}".encode(), crc)
        crc = zlib.crc32(array.reshape(-1).data, crc)
    return f"{crc:08x}"


def _decode(arrays: Arrays) -> tuple[Gallery, float]:
    contents = json.loads(arrays["contents"].tobytes())
    settings = Settings(**contents["settings"])
    photos = _photos(contents["photos"], arrays, settings) if contents["photos"] else []
    matcher = _matcher(arrays, photos, settings) if photos else None
    framing = contents["framing"]
    crop_size = None if framing["crop_size"] is None else _size(framing["crop_size"])
    follows_crops, trusts_all = bool(framing["follows_crops"]), settings.detector == "none"
    framing = Framing(crop_size, _placement(framing["crop_pose"]), follows_crops, trusts_all)
    gallery = Gallery(settings, photos, framing, matcher, _review(contents["review"]))
    return gallery, checked_rate(contents["false_accept_rate"])


def _photos(entries: list[dict[str, Any]], arrays: Arrays, settings: Settings) -> list[Photo]:
    descriptor, count = settings.descriptor, len(entries)
    chip_shape = (CHIP_SIDE, CHIP_SIDE, 3)[: 2 + descriptor.color]
    chips = _array(arrays, "chips", np.uint8, count, *chip_shape)
    shape = count, len(descriptor.variants), descriptor.length
    photos = []
    for entry, chip, rows in zip(
        entries, chips, _array(arrays, "descriptors", np.float16, *shape), strict=True
    ):
        x, y, width, height = map(int, entry["box"])
        pose = None if entry["pose"] is None else _placement(entry["pose"])
        face = Face(
            chip, pose, bool(entry["is_whole"]), _size(entry["size"]), (x, y, width, height)
        )
        name, region = clean_name(entry["name"]), _placement(entry["region"])
        photos.append(Photo(name, str(entry["id"]), str(entry["origin"]), face, region, rows))
    keys = [photo.key for photo in photos]
    _require(keys == sorted(set(keys)), "order of photos")
    return photos


def _matcher(arrays: Arrays, photos: list[Photo], settings: Settings) -> Matcher:
    labels = labels_of(photos)
    people, length = int(labels[-1]) + 1, settings.descriptor.length
    axes = len(arrays["space.centre"])
    shapes = {
        "weights": (length,),
        "nuisances": (len(arrays["space.nuisances"]), length),
        "templates": (people, length),
        "axes": (length, axes),
        "centre": (axes,),
        "directions": (people, axes),
        "handicaps": (people,),
    }
    space = Space(
        *(_array(arrays, f"space.{f.name}", np.float32, *shapes[f.name]) for f in fields(Space))
    )
    if "method.points" not in arrays:
        return Matcher(space, None)
    mean, axes_of_method = (
        _array(arrays, name, np.float32, *arrays[name].shape)
        for name in ("method.mean", "method.axes")
    )
    projection = Projection(mean, axes_of_method)
    _require(mean.size == length, "method.mean")
    points = _array(arrays, "method.points", np.float32, len(photos), projection.n_outputs)
    return Matcher(space, Neighbours(projection, points, labels))


def _review(entry: dict[str, Any]) -> Review:
    tails = [
        Tail(float(entry[k]["level"]), float(entry[k]["scale"])) for k in ("identify", "verify")
    ]
    _require(all(abs(tail.level) < 1e6 and 1e-6 < tail.scale < 1e6 for tail in tails), "threshold")
    doubts = [
        Doubt(
            str(d["name"]),
            str(d["photo"]),
            str(d["origin"]),
            str(d["reason"]),
            d["resembles"] and str(d["resembles"]),
        )
        for d in entry["doubts"]
    ]
    right_scores = [float(score) for score in entry["right_scores"]]
    lookalikes = [(str(one), str(other)) for one, other in entry["lookalikes"]]
    return Review(
        tails[0],
        tails[1],
        int(entry["held_out"]),
        right_scores,
        doubts,
        lookalikes,
        int(entry["shots"]),
    )


def _array(arrays: Arrays, name: str, dtype: type, *shape: int) -> NDArray[Any]:
    array = arrays[name]
    _require(array.dtype == dtype and array.shape == shape, f"shape of {name}")
    if dtype is np.float16:  # by its bits, as NumPy is slow at half precision
        _require(np.max(array.view(np.uint16) & 0x7FFF, initial=0) < 0x7C00, f"value in {name}")
    elif dtype is np.float32:
        _require(np.abs(array).max(initial=0) < 1e9, f"value in {name}")
    return array


def _placement(rows: list[list[float]]) -> NDArray[np.float64]:
    (a, b, x), (c, d, y) = rows
    _require(all(abs(v) < 1e3 for v in (a, b, c, d, x, y)) and a * d - b * c > 1e-6, "placement")
    return np.array([[a, b, x], [c, d, y], [0, 0, 1]], float)


def _size(values: list[int]) -> tuple[int, int]:
    width, height = map(int, values)
    _require(0 < width < 2**31 and 0 < height < 2**31, "size")
    return width, height


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"impossible {what}")
