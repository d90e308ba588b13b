"""Fetch weights and the ORL faces. Nothing else in facelda uses the network."""

import hashlib
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from facelda.errors import DownloadError, ImageError, MissingDependencyError, ParameterError
from facelda.io.images.read import read_image
from facelda.io.sharing import retry_if_locked
from facelda.io.weights import NETWORK, YUNET, Weights, models_folder, orl_folder, read_verified
from facelda.parallel import Progress

WEIGHTS = {"deep": (YUNET, NETWORK), "yunet": (YUNET,)}
ORL_URL = "https://www.cl.cam.ac.uk/research/dtg/attarchive/pub/data/att_faces.zip"
ORL_PIXELS_SHA256 = "2e4844a9f4fa4397058f69d6208047170f2e9d399cda18b55c1e8d28f0a83431"

_ORL_PHOTOS = [f"s{person}/{photo}.pgm" for person in range(1, 41) for photo in range(1, 11)]
_ORL_MAX_ARCHIVE_BYTES = 20_000_000
_ORL_MAX_FILE_BYTES = 20_000
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 2**14


def download(what: str = "deep", progress: Progress | None = None) -> list[Path]:
    """Fetch "yunet", "deep" or "orl" into the models folder, and return where it is.

    A sound copy is kept and a damaged one replaced. A file takes its place only once its hash is
    right. `progress` gets the bytes received and expected. Raises DownloadError.
    """
    if what == "orl":
        return [_download_orl(progress)]
    if what not in WEIGHTS:
        raise ParameterError(f"There is no download {what!r}; choose yunet, deep or orl.")
    return [_download_weights(weights, progress) for weights in WEIGHTS[what]]


def _download_weights(weights: Weights, progress: Progress | None) -> Path:
    target = models_folder() / weights.name
    if _is_intact(target, weights):
        return target
    with _staging(weights.url, target) as stage:
        file = _fetch(weights.url, stage, 2 * weights.size, progress)
        if not _is_intact(file, weights):
            raise ValueError("its SHA-256 is not the expected one")
        retry_if_locked(lambda: file.replace(target))
    return target


def _is_intact(file: Path, weights: Weights) -> bool:
    with suppress(OSError, MissingDependencyError):
        return file.is_file() and bool(read_verified(file, weights))
    return False


def _download_orl(progress: Progress | None) -> Path:
    target = orl_folder()
    if _is_orl(target):
        return target
    with _staging(ORL_URL, target) as stage:
        unpacked = stage / "orl"
        _unpack_orl(_fetch(ORL_URL, stage, _ORL_MAX_ARCHIVE_BYTES, progress), unpacked)
        if not _is_orl(unpacked):
            raise ValueError("its pictures are not the ORL faces")
        if os.path.lexists(target):  # repaired in place, as it may hold the user's files too
            shutil.copytree(unpacked, target, dirs_exist_ok=True)
        else:
            retry_if_locked(lambda: unpacked.rename(target))
    return target


def _unpack_orl(archive_file: Path, folder: Path) -> None:
    """Write only the expected photos, under names of our own and never the archive's."""
    with zipfile.ZipFile(archive_file) as archive:
        members = {"/".join(name.split("/")[-2:]): name for name in archive.namelist()}
        for photo in _ORL_PHOTOS:
            if photo not in members:
                raise ValueError(f"it lacks {photo}")
            (folder / photo).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(members[photo]) as member:
                (folder / photo).write_bytes(member.read(_ORL_MAX_FILE_BYTES))


def _is_orl(folder: Path) -> bool:
    digest = hashlib.sha256()
    try:
        for photo in _ORL_PHOTOS:
            digest.update(read_image(folder / photo).pixels.tobytes())
    except ImageError:
        return False
    return digest.hexdigest() == ORL_PIXELS_SHA256


@contextmanager
def _staging(url: str, target: Path) -> Iterator[Path]:
    """A temporary folder beside the target. Every failure inside becomes a DownloadError."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        stage = TemporaryDirectory(prefix=".download-", dir=target.parent)
    except OSError as error:
        raise DownloadError(
            f"Cannot write to {target.parent}: {error.strerror}. "
            "Set FACELDA_MODELS to a folder that you can write to."
        ) from error
    try:
        with stage:
            yield Path(stage.name)
    # OSError is the base of the HTTP library's errors too.
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise DownloadError(
            f"Cannot download {url}: {_explain(error)}.\n"
            f"Try again, or fetch it another way and put it, unpacked, at {target}."
        ) from error


def _explain(error: Exception) -> str:
    if not isinstance(error, requests.RequestException):
        return str(error)
    if error.response is None:
        return "the connection failed"
    return f"the server answered {error.response.status_code}"


def _fetch(url: str, folder: Path, max_bytes: int, progress: Progress | None) -> Path:
    file = folder / "fetched"
    with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as reply, file.open("wb") as out:
        reply.raise_for_status()
        for chunk in reply.iter_content(_CHUNK_BYTES):
            out.write(chunk)
            if out.tell() > max_bytes:
                raise ValueError("it is far larger than the expected file")
            if progress:
                progress(out.tell(), max(out.tell(), int(reply.headers.get("Content-Length", 0))))
    return file
