"""Training tells the truth."""

import numpy as np
import pytest

from benchmarks.face_sets import lfw_32
from benchmarks.memo import remembering
from facelda import Recognizer
from tests.helpers import grey, labelled, names_in, orl, pasted, yale


@pytest.fixture(params=[4, 20])
def albums(request, faces):
    return {f"s{n}": orl(faces, n, range(1, 7)) for n in range(2, 2 + request.param)}


def test_a_clean_gallery_raises_no_doubts(albums):
    report = Recognizer.train(*labelled(albums)).report()
    assert (report.doubts, report.lookalikes) == ([], [])
    assert report.held_out == 6 * len(albums)
    assert report.accuracy > 0.97


def test_a_misfiled_photo_is_found_and_does_not_spoil_the_threshold(faces, albums):
    misfiled = orl(faces, 5)[8]
    albums["s2"].append(misfiled)
    report = Recognizer.train(*labelled(albums)).report()
    assert ("s2", str(misfiled), "s5") in [(d.name, d.origin, d.resembles) for d in report.doubts]
    assert len(report.doubts) <= 2
    assert report.named_rightly > 0.8


def test_a_strangers_photo_in_a_folder_is_found(faces, albums):
    albums["s3"].append(orl(faces, 34)[0])
    doubts = Recognizer.train(*labelled(albums)).report().doubts
    assert [(d.name, d.origin) for d in doubts] == [("s3", str(orl(faces, 34)[0]))]


@pytest.mark.parametrize("strays", [1, 2])
def test_a_strangers_photos_among_a_few_people_are_not_learnt(weights, strays):
    ada, ben, cy, *others = lfw_32()[0].values()
    found = []
    with remembering():
        for other in others[:10]:
            albums = {"Ada": ada[:6] + other[:strays], "Ben": ben[:3], "Cy": cy[:3]}
            doubts = Recognizer.train(*labelled(albums)).report().doubts
            found.append({doubt.origin for doubt in doubts} == set(map(str, other[:strays])))
    assert sum(found) >= 8


def test_two_names_for_one_person_are_found_and_do_not_spoil_the_threshold(faces, albums):
    albums["again"] = orl(faces, 4, range(7, 11))
    recognizer = Recognizer.train(*labelled(albums))
    assert recognizer.report().lookalikes == [("again", "s4")]
    assert names_in(recognizer, orl(faces, 2, range(7, 11))) == ["s2"] * 4


def test_one_picture_under_two_names_is_reported(albums):
    albums["s2"].append(albums["s3"][0])
    doubts = Recognizer.train(*labelled(albums)).report().doubts
    assert {(d.name, d.reason) for d in doubts} >= {
        ("s2", "is also filed under s3"),
        ("s3", "is also filed under s2"),
    }


def test_random_labels_get_a_poor_figure_and_advice(faces):
    images = [path for n in range(1, 41) for path in orl(faces, n, (1,))]
    report = Recognizer.train(images, [f"p{n % 8}" for n in range(40)]).report()
    assert report.accuracy < 0.4
    assert report.advice


def test_the_held_out_figure_predicts_new_photos(faces, yunet_weights):
    folders = [sorted(f.iterdir()) for f in sorted((faces / "lfw").iterdir())]
    albums = {paths[0].parent.name: paths for paths in folders if len(paths) >= 8}
    recognizer = Recognizer.train(*labelled({name: own[:5] for name, own in albums.items()}))
    probes, truth = labelled({name: own[5:12] for name, own in albums.items()})
    right = [
        m[0].nearest == name
        for m, name in zip(recognizer.identify_many(probes), truth, strict=True)
    ]
    assert recognizer.report().accuracy == pytest.approx(np.mean(right), abs=0.1)


def couple(faces, smaller, larger, photo):
    big = grey(yale(faces, larger)[photo]).repeat(3, 0).repeat(3, 1)[::2, ::2]
    return pasted([grey(yale(faces, smaller)[photo]), big], [(0, 60), (320, 0)], (800, 370))


def test_in_a_group_photo_the_face_that_fits_the_person_is_taken(faces):
    albums = {f"y{n}": yale(faces, n)[:2] for n in (1, 2, 3)}
    albums["y1"] += [couple(faces, 1, 5, photo) for photo in (-1, -2, -3)]
    recognizer = Recognizer.train(*labelled(albums))
    from_groups = [
        p.face.box for p in recognizer.model.photos if p.origin in ("image 3", "image 4", "image 5")
    ]
    assert len(from_groups) == 3
    assert all(x < 320 for x, *_ in from_groups)
    assert names_in(recognizer, yale(faces, 5)[-3:]) == [None] * 3


def test_with_only_group_photos_the_recurring_face_is_taken(faces):
    groups = [couple(faces, 1, other, -n) for n, other in enumerate((5, 6, 7), 1)]
    recognizer = Recognizer.train(groups, ["y1"] * 3)
    assert [photo.face.box[0] < 320 for photo in recognizer.model.photos] == [True] * 3


def test_a_photo_of_two_others_is_skipped_or_doubted(faces):
    others = np.hstack([grey(yale(faces, n)[-1]) for n in (5, 9)])
    recognizer = Recognizer.train([*yale(faces, 1)[:4], others], ["y1"] * 5)
    doubted = [doubt.origin for doubt in recognizer.report().doubts]
    assert [each.path for each in recognizer.skipped] + doubted == ["image 5"]


def test_a_lone_photo_of_two_is_skipped_not_guessed(faces):
    both = np.hstack([grey(yale(faces, n)[-1]) for n in (5, 6)])
    recognizer = Recognizer.train([*yale(faces, 1)[:2], both], ["y1", "y1", "y5"])
    assert recognizer.left_out == ["y5"]
    assert "several faces" in recognizer.skipped[0].reason
