"""The tools that facelda is compared with, each used as its documentation shows.

They need the `peers` extra.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from facelda.io.images.read import read_image

TOLERANCE = 0.6  # `face_recognition`'s default

OPENCV = {
    "OpenCV Eigenfaces": cv2.face.EigenFaceRecognizer.create,
    "OpenCV Fisherfaces": cv2.face.FisherFaceRecognizer.create,
    "OpenCV LBPH": cv2.face.LBPHFaceRecognizer.create,
}


@cache
def _dlib():
    import dlib

    models = Path(find_spec("face_recognition_models").origin).parent / "models"
    return (
        dlib.get_frontal_face_detector(),
        dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat")),
        dlib.face_recognition_model_v1(str(models / "dlib_face_recognition_resnet_model_v1.dat")),
    )


def detect_and_encode(path: Path, *, every_face: bool = True) -> list[np.ndarray]:
    """What `face_recognition.face_encodings(load_image_file(path))` computes.

    Without `every_face`, the central face alone, or the whole picture where none is found.
    """
    import dlib

    detector, landmarks, network = _dlib()
    image = read_image(path, color=True).pixels
    boxes = list(detector(image, 1))
    if not every_face:
        whole = dlib.rectangle(0, 0, image.shape[1], image.shape[0])
        boxes = [
            min(boxes, key=lambda box: dlib.length(box.center() - whole.center()), default=whole)
        ]
    return [np.array(network.compute_face_descriptor(image, landmarks(image, b), 1)) for b in boxes]
