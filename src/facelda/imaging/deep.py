"""The pretrained descriptor: dlib's 5-point alignment, then its face ResNet."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facelda.errors import MissingDependencyError
from facelda.imaging import resnet
from facelda.imaging.faces import ALIGNED_POSE, CHIP_SIDE
from facelda.imaging.weights import DLIB_LANDMARKS, DLIB_RESNET, locate

BATCH = 4  # larger batches spill out of the cache


def deep(views: NDArray[np.uint8]) -> resnet.Floats:
    """Describe aligned RGB views (n, 128, 128, 3) as rows (n, 128)."""
    dlib, landmarks, network = load()
    # Where dlib's own detector would put its box, which is what the landmarks were trained on.
    corners = ALIGNED_POSE @ np.array([[-0.42, 0.42], [-0.36, 0.48], [1, 1]])
    box = dlib.rectangle(*np.round((corners[:2].T.ravel() + 0.5) * CHIP_SIDE).astype(int).tolist())
    chips = np.stack([dlib.get_face_chip(v, landmarks(v, box), resnet.SIDE) for v in views])
    return np.concatenate([network(chips[i : i + BATCH]) for i in range(0, len(chips), BATCH)])


@cache
def load() -> tuple[Any, Any, resnet.ResNet]:
    try:
        import dlib
    except ImportError:
        raise MissingDependencyError(
            "Deep features need dlib. Install facelda's `deep` extra, or `pip install dlib-bin`."
        ) from None
    network = resnet.ResNet(locate(DLIB_RESNET).read_bytes())
    return dlib, dlib.shape_predictor(str(locate(DLIB_LANDMARKS))), network
