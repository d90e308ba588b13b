"""Enrolment takes the right face or none."""

import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_images

from benchmarks.face_sets import lfw_32
from facelda import NoFaceError, ParameterError, Recognizer, SourceError
from tests.helpers import labelled, names_in, run


@pytest.fixture(scope="module")
def albums(faces):
    return list(lfw_32()[0].values())


def head(path, side):
    return Image.open(path).crop((45, 40, 205, 200)).resize((side, side))


def together(large, small):
    """One person large in the middle, and another small at the side."""
    photo = Image.new("RGB", (760, 440), "grey")
    photo.paste(head(large, 400), (160, 20))
    photo.paste(head(small, 150), (590, 150))
    return photo


@pytest.mark.parametrize("features", ["texture", "deep"])
def test_an_enrolled_face_is_not_taken_for_a_new_name(albums, weights, features):
    taken = []
    for a, b, new in zip(albums[:4], albums[4:], albums[8:], strict=False):
        recognizer = Recognizer.train(*labelled({"A": a[:3], "B": b[:3]}), features=features)
        try:
            recognizer.enroll("New", together(b[4], new[0]))
        except NoFaceError as error:
            assert "--face" in str(error)  # noqa: PT017
        taken += [photo.box[0] for photo in recognizer.model.photos if photo.name == "New"]
    assert all(x > 560 for x in taken)
    assert features == "texture" or len(taken) == 4


@pytest.mark.parametrize("features", ["texture", "deep"])
def test_neither_is_taken_of_two_who_are_in_every_photo(albums, weights, features):
    photos = [together(albums[0][n], albums[1][n]) for n in range(3)]
    with pytest.raises(SourceError, match="several faces") as raised:
        Recognizer.train(photos, ["A"] * 3, features=features)
    assert [each.path for each in raised.value.skipped] == ["image 1", "image 2", "image 3"]


def test_a_distant_subject_is_seen_beside_a_slightly_larger_bystander(albums, weights):
    photo = Image.new("RGB", (3000, 2000), "grey")
    photo.paste(head(albums[1][0], 300), (500, 800))
    photo.paste(head(albums[0][3], 190), (2000, 800))
    recognizer = Recognizer.train([*albums[0][:3], photo], ["A"] * 4)
    [taken] = [each for each in recognizer.model.photos if each.origin == "image 4"]
    assert taken.box[0] > 2000


def test_a_face_is_chosen_by_its_number_or_its_box(albums, weights, tmp_path):
    photo, recognizer = together(albums[0][0], albums[1][0]), Recognizer()
    boxes = [match.box for match in recognizer.identify(photo)]
    recognizer.enroll("Small", photo, box=boxes[1])
    recognizer.save(tmp_path / "m")
    photo.save(tmp_path / "two.png")
    assert run("enroll", tmp_path / "m", "Large", tmp_path / "two.png", "--face", 1).returncode == 0
    assert names_in(Recognizer.load(tmp_path / "m"), [albums[0][1], albums[1][1]]) == [
        "Large",
        "Small",
    ]
    for photos, choice in (
        (photo, {"face": 3}),
        ([photo] * 2, {"face": 1}),
        (photo, {"box": (1, 2)}),
    ):
        with pytest.raises(ParameterError):
            recognizer.enroll("Other", photos, **choice)
    with pytest.raises(NoFaceError):
        recognizer.enroll("Wall", photo, box=(0, 0, 100, 100))


@pytest.mark.parametrize("size", [(180, 220), (184, 224), (188, 228), (92, 112), (100, 100)])
def test_a_picture_of_no_face_stays_out_of_a_model_of_crops(orl_model, size):
    pictures = [
        cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in load_sample_images().images
    ]
    with pytest.raises(NoFaceError, match=r"image 1: no face found; image 2: no face found"):
        orl_model.enroll("s1", pictures)
    assert len(orl_model.skipped) == 2


def test_dark_crops_go_in(faces):
    darkest = sorted((faces / "yaleb").glob("yaleB0[1-6]/*A?1[123]*.png"))
    assert np.mean([np.mean(Image.open(path)) for path in darkest]) < 25
    assert Recognizer.train(darkest, [path.parent.name for path in darkest]).skipped == []
    assert Recognizer.train(darkest[:1], ["A"]).people == ["A"]


def test_every_unusable_file_is_named(drawn_model, tmp_path):
    drawn_model.save(tmp_path / "m")
    files = [tmp_path / f"bad-{number:02}.jpg" for number in range(13)]
    for file in files:
        file.write_text("text")
    told = run("enroll", tmp_path / "m", "Dee", *files).stderr
    assert all(f"{file}: it is not a photo" in told for file in files)


@pytest.mark.parametrize("name", ["ada byron", "Ada_Byron", "ADA-BYRON."])
def test_another_spelling_of_a_name_is_refused(drawn_model, name):
    drawn_model.rename("Ada", "Ada Byron")
    with pytest.raises(ParameterError, match="'Ada Byron' is enrolled"):
        drawn_model.enroll(name, np.zeros((9, 9)))
    with pytest.raises(ParameterError, match="'Ada Byron' is enrolled"):
        drawn_model.rename("Ben", name)
    drawn_model.rename("Ada Byron", name)
    assert name in drawn_model.people


def test_a_planted_stranger_is_the_first_doubt_and_does_not_pass(albums, weights):
    for turn in range(3):
        chosen = {f"p{n}": own[:4] for n, own in enumerate(albums[turn : turn + 4])}
        stranger = albums[20 + turn]
        chosen["p0"] = [*chosen["p0"], stranger[0]]
        recognizer = Recognizer.train(*labelled(chosen))
        assert [doubt.origin for doubt in recognizer.report().doubts] == [str(stranger[0])]
        assert names_in(recognizer, stranger[:4]) == [None] * 4
