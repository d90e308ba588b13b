"""The pretrained descriptor: dlib's 5-point alignment, then its face ResNet."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from facelda.descriptors import resnet
from facelda.errors import MissingDependencyError
from facelda.faces.faces import ALIGNED_POSE, CHIP_SIDE
from facelda.io.weights import DLIB_LANDMARKS, DLIB_RESNET, locate
from facelda.subspace.arrays import Floats

SHIFT = 0.7  # of the origin towards `_nobody`; all the way costs accuracy on good photos
BATCH = 4  # larger batches spill out of the cache


def deep(views: NDArray[np.uint8]) -> Floats:
    """Describe aligned RGB views (n, 128, 128, 3) as rows (n, 128)."""
    dlib, landmarks, network = load()
    both_ways = np.concatenate([views, views[:, :, ::-1]])  # their mean is steadier than either
    # Where dlib's own detector would put its box, which is what the landmarks were trained on.
    corners = ALIGNED_POSE @ np.array([[-0.42, 0.42], [-0.36, 0.48], [1, 1]])
    box = dlib.rectangle(*np.round((corners[:2].T.ravel() + 0.5) * CHIP_SIDE).astype(int).tolist())
    chips = np.stack([dlib.get_face_chip(v, landmarks(v, box), resnet.SIDE) for v in both_ways])
    rows = [network(chips[start : start + BATCH]) for start in range(0, len(chips), BATCH)]
    embeddings: Floats = np.concatenate(rows).reshape(2, len(views), -1).mean(axis=0)
    return embeddings - SHIFT * _nobody()


@cache
def _nobody() -> Floats:
    """The mean embedding of some shapeless blobs.

    Dark, tiny and blurred faces all drift towards it. Seen from there, they stop looking alike.
    """
    blobs = []
    for side in (3, 4, 5, 6, 7, 8, 10, 12):
        noise = np.frombuffer(hashlib.shake_128(bytes([side])).digest(side * side), np.uint8)
        blob = cv2.resize(
            noise.reshape(side, side), (resnet.SIDE,) * 2, interpolation=cv2.INTER_CUBIC
        )
        blobs.append(cv2.cvtColor(blob, cv2.COLOR_GRAY2RGB))
    mean: Floats = load()[2](np.stack(blobs)).mean(axis=0)
    return mean


def load() -> tuple[Any, Any, resnet.ResNet]:
    return _load(locate(DLIB_LANDMARKS), locate(DLIB_RESNET))


@cache
def _load(landmarks: Path, network: Path) -> tuple[Any, Any, resnet.ResNet]:
    try:
        import dlib
    except ImportError:
        raise MissingDependencyError(
            "Deep features need dlib. Install facelda's `deep` extra, or `pip install dlib-bin`."
        ) from None
    return dlib, dlib.shape_predictor(str(landmarks)), resnet.ResNet(network.read_bytes())
