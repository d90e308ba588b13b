"""The accuracy that must hold, through the public interface and on the benchmark's own splits."""

import pytest

from benchmarks.accuracy import TOOLS, closed_set, open_set


@pytest.fixture(autouse=True)
def _restore_weights_folder(faces, weights):
    """The benchmark's tools set FACELDA_MODELS, which this fixture's patch puts back."""


@pytest.mark.parametrize(
    ("tool", "face_set", "k", "repeats", "floor"),
    [
        ("texture, Haar", "orl", 2, 10, 95),
        ("texture, Haar", "orl", 5, 2, 99),
        ("texture, Haar", "yale", 2, 10, 97),
        ("texture, Haar", "yale", 5, 1, 97),
        ("texture, Haar", "yaleb", 2, 1, 90),
        ("texture, Haar", "yaleb", 5, 1, 98.5),
        ("texture, Haar", "lfw", 4, 3, 80),
        ("texture, YuNet", "yale", 2, 10, 97),
        ("texture, YuNet", "lfw", 4, 3, 80),
        ("deep", "lfw", 4, 3, 98.7),
    ],
)
def test_the_nearest_person_is_right(tool, face_set, k, repeats, floor):
    assert float(closed_set(TOOLS[tool], face_set, k, repeats)) >= floor


@pytest.mark.parametrize(
    ("tool", "face_set", "people", "k", "repeats", "least_named", "most_strangers"),
    [
        ("texture, Haar", "orl", 20, 5, 5, 87, 1.5),
        *(("texture, Haar", "orl", people, 5, 2, 60, 2) for people in (1, 2, 3)),
        *(("texture, YuNet", "yale", people, 5, 2, 60, 2) for people in (1, 2, 3)),
        ("texture, Haar", "orl", 1, 1, 5, 20, 2),
        ("texture, Haar", "orl", 20, 1, 3, 40, 2),
        ("texture, Haar", "lfw", 32, 4, 4, 44, 1.5),
        ("deep", "lfw", 32, 4, 1, 92, 1.5),
    ],
)
def test_strangers_are_rejected(tool, face_set, people, k, repeats, least_named, most_strangers):
    named, strangers = map(float, open_set(TOOLS[tool], face_set, people, k, repeats).split("/"))
    assert named >= least_named
    assert strangers <= most_strangers
