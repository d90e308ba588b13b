"""A model as one safetensors file: arrays, JSON for the rest, a version and a checksum."""

import json
import os
import stat
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy

from facelda.errors import FaceldaError, ModelFileError
from facelda.io.sharing import retry_if_locked
from facelda.recognition.formats import format1, format2
from facelda.recognition.formats.checks import Arrays, require
from facelda.recognition.model import Model

FORMAT_VERSION = 2
DECODERS = {1: format1.decode, 2: format2.decode}
MAX_BYTES = 4 * 2**30


def encode(model: Model) -> bytes:
    contents, arrays = format2.encode(model)
    arrays["contents"] = np.frombuffer(json.dumps(contents).encode(), np.uint8)
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    if (size := sum(array.nbytes for array in arrays.values())) > MAX_BYTES - 2**20:
        most = len(model.photos) * MAX_BYTES // size
        raise ModelFileError(
            f"A model file holds at most {MAX_BYTES // 2**30} GB, about {most:,} such photos. "
            "Remove photos, or split the people between models."
        )
    header = {"format": "facelda", "version": str(FORMAT_VERSION), "crc32": checksum(arrays)}
    return safetensors.numpy.save(arrays, header)


def read(path: Path) -> Model:
    """Nothing is refitted."""
    try:
        _check_file(path)
        # On Windows, holding it open keeps a writer from replacing it while the library opens it.
        with retry_if_locked(lambda: path.open("rb")), safetensors.safe_open(path, "np") as file:
            header = file.metadata() or {}
            _check_header(path, header)
            # The library has checked every shape against the file's length.
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header.get("crc32") != checksum(arrays):
            raise ValueError("its checksum is wrong")
        return DECODERS[int(header["version"])](json.loads(arrays["contents"].tobytes()), arrays)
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
    status = path.stat()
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
    require(version in DECODERS, "version")


def checksum(arrays: Arrays) -> str:
    crc = 0
    for name, array in sorted(arrays.items()):
        crc = zlib.crc32(f"{name} {array.dtype.name} {list(array.shape)}".encode(), crc)
        crc = zlib.crc32(array.reshape(-1).data, crc)
    return f"{crc:08x}"
