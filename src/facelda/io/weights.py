"""The files that `facelda download` fetches, and where they are kept."""

import os
from dataclasses import dataclass
from pathlib import Path

from facelda.errors import MissingDependencyError


@dataclass(frozen=True)
class Weights:
    """A file of pretrained weights. `sha256` and `size` describe it unpacked."""

    name: str
    url: str
    sha256: str
    size: int
    download: str  # the X of `facelda download X`


YUNET = Weights(
    name="face_detection_yunet_2023mar.onnx",
    url="https://huggingface.co/opencv/face_detection_yunet/resolve/main/"
    "face_detection_yunet_2023mar.onnx",
    sha256="8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    size=232_589,
    download="yunet",
)
DLIB_RESNET = Weights(
    name="dlib_face_recognition_resnet_model_v1.dat",
    url="https://github.com/davisking/dlib-models/raw/master/"
    "dlib_face_recognition_resnet_model_v1.dat.bz2",
    sha256="55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
    size=22_466_066,
    download="deep",
)
DLIB_LANDMARKS = Weights(
    name="shape_predictor_5_face_landmarks.dat",
    url="https://github.com/davisking/dlib-models/raw/master/"
    "shape_predictor_5_face_landmarks.dat.bz2",
    sha256="c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888",
    size=9_150_489,
    download="deep",
)


def models_folder() -> Path:
    """The folder named by FACELDA_MODELS, or else facelda's folder in the user's cache."""
    if chosen := os.environ.get("FACELDA_MODELS"):
        return Path(os.path.expanduser(chosen))  # noqa: PTH111 (pathlib's raises on "~nobody")
    from platformdirs import user_cache_path

    return user_cache_path("facelda", appauthor=False)


def orl_folder() -> Path:
    """Where `facelda download orl` puts the ORL faces, as a folder per person."""
    return models_folder() / "orl"


def is_present(weights: Weights) -> bool:
    return os.path.isfile(models_folder() / weights.name)  # noqa: PTH113 (never raises)


def locate(weights: Weights) -> Path:
    """The path of the weights. Raises MissingDependencyError if they are absent or cut short."""
    path = models_folder() / weights.name
    command = f"`facelda download {weights.download}`"
    if not is_present(weights):
        raise MissingDependencyError(
            f"{weights.name} is not in {path.parent}. "
            f"Run {command}, or set FACELDA_MODELS to a folder that holds it."
        )
    if (size := path.stat().st_size) != weights.size:
        raise MissingDependencyError(
            f"{path} is damaged: it has {size:,} bytes, not {weights.size:,}. "
            f"Run {command} to replace it."
        )
    return path
