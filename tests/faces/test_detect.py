import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from facelda import MissingDependencyError
from facelda.faces.finder import Finder
from facelda.faces.geometry import angle_of, separation, width_of
from facelda.faces.haar import Haar
from tests.helpers import grey, yale


@pytest.fixture(params=["haar", "yunet"])
def detector(request, yunet_weights):
    return Finder(request.param, needs_landmarks=False).detector


def find(detector, pixels):
    return [each.transform for each in detector.find(pixels, detector.smallest(pixels))]


@pytest.mark.parametrize("scale", [0.5, 3, 6])
def test_a_face_has_the_same_transform_at_any_size(detector, faces, scale):
    photo = grey(yale(faces, 1)[0])
    [transform] = find(detector, photo)
    [scaled] = find(
        detector, cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    )
    scaled[:2] /= scale
    assert separation(transform, scaled) < 0.03
    assert width_of(scaled) == pytest.approx(width_of(transform), rel=0.08)


@pytest.mark.parametrize("degrees", [-30, 30])
def test_a_tilted_face_is_found_and_roughly_levelled(detector, faces, degrees):
    photo = grey(yale(faces, 2)[0])
    turn = cv2.getRotationMatrix2D((170, 130), degrees, 1)
    [transform] = find(detector, cv2.warpAffine(photo, turn, photo.shape[::-1], borderValue=255))
    assert np.degrees(angle_of(transform)) == pytest.approx(-degrees, abs=12)


@pytest.mark.parametrize("degrees", [-15, -8, 8, 15])
def test_yunet_levels_a_slight_tilt_fully(yunet_weights, faces, degrees):
    detector, shown = Finder("yunet", needs_landmarks=True).detector, []
    turn = cv2.getRotationMatrix2D((170, 130), degrees, 1)
    for photo in (grey(yale(faces, person)[0]) for person in range(1, 11)):
        tilted = cv2.warpAffine(photo, turn, photo.shape[::-1], borderValue=255)
        shown.append(angle_of(find(detector, photo)[0]) - angle_of(find(detector, tilted)[0]))
    assert np.degrees(np.mean(shown)) == pytest.approx(degrees, rel=0.25)


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2), (30, 30), (480, 640)])
def test_noise_of_any_shape_has_no_face(detector, shape):
    assert find(detector, np.random.default_rng(0).integers(0, 256, shape, np.uint8)) == []


def test_a_photo_is_aligned_the_same_every_time(detector, faces):
    for photo in map(grey, yale(faces, 3)):
        first, *again = (find(detector, photo)[0].tolist() for _ in range(4))
        assert again == [first] * 3


def test_an_opencv_without_cascades_is_named_with_the_cure(monkeypatch):
    monkeypatch.delattr(cv2, "CascadeClassifier")
    with pytest.raises(MissingDependencyError, match="opencv-contrib-python-headless"):
        find(Haar(), np.zeros((100, 100), np.uint8))


def test_the_cascade_loads_from_a_folder_with_any_letters(tmp_path, monkeypatch):
    def as_on_windows(*paths, make=cv2.CascadeClassifier):
        return make(*(path for path in paths if path.isascii()))

    (folder := tmp_path / "José 李").mkdir()
    shutil.copy(Path(cv2.data.haarcascades, "haarcascade_frontalface_alt2.xml"), folder)
    monkeypatch.setattr(cv2.data, "haarcascades", str(folder))
    monkeypatch.setattr(cv2, "CascadeClassifier", as_on_windows)
    assert not Haar()._load().empty()
