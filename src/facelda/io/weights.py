"""The files that `facelda download` fetches, and where they are kept."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from facelda.errors import MissingDependencyError


@dataclass(frozen=True)
class Weights:
    """A file of pretrained weights, as its makers publish it."""

    name: str
    url: str
    sha256: str
    size: int


YUNET = Weights(
    name="face_detection_yunet_2023mar.onnx",
    url="https://huggingface.co/opencv/face_detection_yunet/resolve/main/"
    "face_detection_yunet_2023mar.onnx",
    sha256="8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    size=232_589,
)
NETWORK = Weights(
    name="human_face_feat_mbf_s8_v1.espdl",
    url="https://github.com/espressif/esp-dl/raw/12c0616de145b704e1149c474b9a1e852e631d67/"
    "models/human_face_recognition/models/p4/human_face_feat_mbf_s8_v1.espdl",
    sha256="0cd2629f7111b821f419531d0d3ff33d81018391fa57039acd1022a4531cfd48",
    size=3_522_832,
)


def models_folder() -> Path:
    """The folder named by FACELDA_MODELS, or else facelda's folder in the user's cache."""
    if chosen := os.environ.get("FACELDA_MODELS"):
        return Path(os.path.expanduser(chosen))  # noqa: PTH111 (pathlib's raises on "~nobody")
    return cache_folder()


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("facelda", appauthor=False)


def orl_folder() -> Path:
    """Where `facelda download orl` puts the ORL faces, as a folder per person."""
    return models_folder() / "orl"


def is_present(weights: Weights) -> bool:
    return os.path.isfile(models_folder() / weights.name)  # noqa: PTH113 (never raises)


def locate(weights: Weights) -> Path:
    """The path of the weights. Raises MissingDependencyError if they are absent."""
    path = models_folder() / weights.name
    if not is_present(weights):
        raise MissingDependencyError(
            f"{weights.name} is not in {path.parent}. "
            "Run `facelda download`, or set FACELDA_MODELS to a folder that holds it."
        )
    return path


def read_verified(path: Path, weights: Weights) -> bytes:
    """Raises MissingDependencyError unless the file is the published one."""
    try:
        with path.open("rb") as file:
            content = file.read(weights.size + 1)
    except OSError as error:
        raise MissingDependencyError(f"Cannot read {path}: {error.strerror}.") from error
    if hashlib.sha256(content).hexdigest() != weights.sha256:
        raise MissingDependencyError(
            f"{path} is damaged, or is another file. Run `facelda download` to replace it."
        )
    return content
