"""The faces that are there are found."""

import numpy as np
import pytest
from PIL import Image

from benchmarks import detection
from benchmarks.face_sets import lfw_32
from facelda import ParameterError, Recognizer, find_faces
from facelda.faces.crops import Crop, usual_size
from tests.helpers import labelled, names_in, orl, run, yale


def boxes_in(image, **options):
    return [face.box for face in find_faces(image, features="pixels", **options)]


def test_wider_faces_are_found_as_by_plain_yunet(faces, weights):
    large, small, false = detection.wider(detection.ours)
    assert large >= 0.97
    assert small >= 0.85
    assert false <= 20  # plain YuNet's


def test_a_class_photo_is_searched_finely_enough(faces, weights):
    paths = [own[0] for own in lfw_32()[1].values()][:40]
    places = {(x // 700, y // 700) for x, y, *_ in boxes_in(detection.class_photo(paths))}
    assert len(places) == 40


def test_a_lone_face_of_twenty_pixels_is_found(weights):
    found = 0
    for own in lfw_32()[0].values():
        photo = Image.new("RGB", (640, 480), "grey")
        photo.paste(Image.open(own[0]).resize((55, 55)), (300, 200))
        found += any(300 < x < 330 and width < 26 for x, _, width, _ in boxes_in(photo))
    assert found >= 27


def test_the_smallest_face_can_be_chosen(faces, weights, tmp_path):
    photo = Image.new("L", (4000, 1000), 255)
    photo.paste(Image.open(yale(faces, 1)[0]).resize((48, 36)), (200, 200))
    photo.paste(Image.open(yale(faces, 2)[0]), (900, 200))
    assert [len(boxes_in(photo, smallest_face=s)) for s in (None, 15, 300)] == [1, 2, 0]
    photo.save(tmp_path / "p.png")
    Recognizer(features="pixels").save(tmp_path / "m")
    told = run("identify", tmp_path / "m", tmp_path / "p.png", "--smallest-face", 15).stdout
    assert told.count("stranger") == 2
    with pytest.raises(ParameterError):
        boxes_in(photo, smallest_face=0)


@pytest.mark.parametrize("quarters", [1, 2, 3])
@pytest.mark.parametrize("detector", ["haar", "yunet"])
def test_a_photo_on_its_side_is_named_with_boxes_in_its_own_frame(
    faces, yunet_weights, detector, quarters
):
    albums = {f"y{n}": yale(faces, n)[:5] for n in (1, 2, 3)}
    recognizer = Recognizer.train(*labelled(albums), detector=detector)
    upright = np.array(Image.open(yale(faces, 2)[-1]).convert("L"))
    [match], marked = recognizer.identify(upright), np.zeros_like(upright)
    x, y, width, height = match.box
    marked[y : y + height, x : x + width] = 1
    rows, columns = np.nonzero(np.rot90(marked, quarters))
    [turned] = recognizer.identify(np.rot90(upright, quarters))
    assert turned.name == "y2"
    assert turned.box == pytest.approx(
        (columns.min(), rows.min(), np.ptp(columns), np.ptp(rows)), abs=12
    )


@pytest.mark.parametrize("detector", ["auto", "none", "haar"])
def test_dark_tight_and_tiny_crops_are_aligned_for_the_network(faces, weights, detector):
    albums = {f"s{n}": orl(faces, n) for n in range(1, 6)}
    learnt = labelled({name: own[:3] for name, own in albums.items()})
    recognizer = Recognizer.train(*learnt, detector=detector)
    pictures = [Image.open(own[3]) for own in albums.values()]
    forms = [lambda p: p.point(lambda v: v // 6), lambda p: p.crop((10, 30, 82, 105))]
    for form in [*forms, lambda p: p.resize((32, 39), Image.Resampling.BOX)]:
        assert names_in(recognizer, map(form, pictures)) == list(albums)


@pytest.mark.parametrize(
    ("crops", "size"),
    [
        pytest.param(
            [Crop.of((92, 112), 90)] * 9 + [Crop.of((92, 112), 60)], (92, 112), id="tight"
        ),
        pytest.param([Crop.of((84, 96), None)] * 4, (84, 96), id="too dark to detect"),
        pytest.param([Crop.of((64, 60), 25)] * 4 + [None] * 9, (64, 60), id="too small to align"),
        pytest.param([Crop.of((130 + n, 140), 120) for n in range(2)], None, id="cut by hand"),
        pytest.param([Crop.of((125, 125), 60)] * 5, None, id="small photos"),
        pytest.param([Crop.of((480, 360), 30)] * 5, None, id="distant faces"),
        pytest.param([None] * 5, None, id="photos"),
    ],
)
def test_only_careful_or_unalignable_crops_are_compared_whole(crops, size):
    assert usual_size(crops) == size


def test_without_a_detector_a_large_photo_is_not_stored_whole(faces):
    photo = Image.new("L", (1500, 1200), 255)
    photo.paste(Image.open(yale(faces, 1)[0]), (600, 400))
    [stored] = Recognizer.train([photo], ["A"], detector="none").model.photos
    assert stored.box == (0, 0, 1500, 1200)
    assert max(stored.face.chip.shape) < 400
