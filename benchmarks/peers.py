"""The tools that facelda is compared with, each used as its documentation shows.

They need the `peers` extra.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from benchmarks.face_sets import DATA
from facelda.faces.geometry import placement
from facelda.faces.landmarks import ARCFACE
from facelda.io.images.read import read_image
from facelda.io.weights import YUNET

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


@cache
def _recipe():
    import onnxruntime

    detector = cv2.FaceDetectorYN.create(str(DATA / "models" / YUNET.name), "", (640, 640), 0.7)
    return detector, onnxruntime.InferenceSession(DATA / "networks" / "mbf.onnx")


def usual_recipe(path: Path) -> list[np.ndarray]:
    """InsightFace's steps on our weights: detect at 640 × 640, align, embed in ONNX Runtime."""
    detector, session = _recipe()
    image, canvas = cv2.imread(str(path)), np.zeros((640, 640, 3), np.uint8)
    scale = 640 / max(image.shape)
    fitted = cv2.resize(image, None, fx=scale, fy=scale)
    canvas[: fitted.shape[0], : fitted.shape[1]] = fitted
    rows, embeddings = detector.detect(canvas)[1], []
    for row in [] if rows is None else rows:
        transform = placement(ARCFACE, (row[4:14:2] + 1j * row[5:14:2]) / scale)
        face = cv2.warpAffine(
            image, transform[:2], (112, 112), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        )
        blob = cv2.dnn.blobFromImage(face, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        embeddings.append(session.run(None, {session.get_inputs()[0].name: blob})[0][0])
    return embeddings
