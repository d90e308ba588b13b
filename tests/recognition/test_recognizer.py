import io
import pickle

import numpy as np
import pytest
from PIL import Image

from facelda import (
    FaceldaError,
    ImageError,
    MissingDependencyError,
    NoFaceError,
    ParameterError,
    Recognizer,
    SourceError,
)
from facelda.subspace.methods import METHODS
from tests.helpers import drawn, drawn_albums, grey, labelled, names_in, orl, pasted, yale


def test_a_match_is_consistent(faces, orl_model):
    [known] = orl_model.identify(orl(faces, 3)[7], top=5)
    assert (known.name, known.nearest, known.box) == ("s3", "s3", (0, 0, 92, 112))
    assert known.candidates[0] == ("s3", known.score)
    scores = [score for _, score in known.candidates]
    assert len(scores) == 5
    assert scores == sorted(scores, reverse=True)
    [stranger] = orl_model.identify(orl(faces, 33)[0], top=99)
    assert stranger.name is None
    assert stranger.nearest in orl_model.people
    assert len(stranger.candidates) == 20
    assert stranger.score < orl_model.threshold <= known.score


@pytest.mark.parametrize("features", ["texture", "pixels"])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_trains_identifies_and_reloads(faces, tmp_path, method, features):
    albums = {f"s{n}": orl(faces, n, (1, 3, 5, 7)) for n in range(2, 10)}
    recognizer = Recognizer.train(
        *labelled(albums), method=method, features=features, detector="none"
    )
    probes, truth = labelled({f"s{n}": orl(faces, n, (2, 4, 6, 8)) for n in range(2, 10)})
    answers = list(recognizer.identify_many(probes))
    assert np.mean([m.nearest == name for [m], name in zip(answers, truth, strict=True)]) >= 0.9
    recognizer.save(tmp_path / "m")
    for [loaded], [match] in zip(
        Recognizer.load(tmp_path / "m").identify_many(probes), answers, strict=True
    ):
        assert (loaded.name, loaded.nearest) == (match.name, match.nearest)
        assert loaded.score == pytest.approx(match.score, abs=1e-2)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("people", "photos"), [(1, 1), (1, 3), (2, 1), (3, 2)])
def test_the_smallest_galleries_train(method, people, photos):
    albums = drawn_albums("ABC"[:people], photos)
    recognizer = Recognizer.train(*labelled(albums), method=method, detector="none")
    assert names_in(recognizer, [images[0] for images in albums.values()]) == list(albums)


def test_no_crop_is_dropped(faces):
    recognizer = Recognizer.train(faces / "orl")
    assert len(recognizer.model.photos) == 400
    assert recognizer.people == sorted(f"s{n}" for n in range(1, 41))


def test_a_model_of_crops_identifies_photos(faces, orl_model):
    crops = [np.array(Image.open(orl(faces, n)[7]).resize((184, 224))) for n in range(1, 41)]
    photos = [pasted([crop], [(250, 120)], (640, 480), shade=50) for crop in crops]
    names = names_in(orl_model, photos)
    assert sum(name == f"s{n}" for n, name in enumerate(names, 1)) >= 15
    assert names[20:] == [None] * 20


@pytest.mark.parametrize("size", [(92, 112), (180, 220)])
def test_a_model_of_photos_identifies_crops(faces, yale_model, size):
    names = []
    for person in range(1, 11):
        path = yale(faces, person)[-1]
        x, y, width, height = yale_model.identify(path)[0].box
        crop = Image.open(path).convert("L").crop((x, y - height // 8, x + width, y + height))
        names += names_in(yale_model, [crop.resize(size)])
    assert sum(name == f"y{n}" for n, name in enumerate(names, 1)) >= 9


def test_crops_and_photos_train_together(faces):
    albums = {f"s{n}": orl(faces, n) for n in range(2, 6)} | {
        f"y{n}": yale(faces, n) for n in range(1, 7)
    }
    recognizer = Recognizer.train(*labelled({name: own[::2] for name, own in albums.items()}))
    probes, truth = labelled({name: own[1::2] for name, own in albums.items()})
    assert [matches[0].nearest for matches in recognizer.identify_many(probes)] == truth


def test_faces_come_largest_first_and_boxes_in_their_order(faces, yale_model):
    small, large = grey(yale(faces, 1)[-1]), grey(yale(faces, 2)[-1]).repeat(2, 0).repeat(2, 1)
    photo = pasted([small, large], [(0, 0), (330, 0)], (1000, 500))
    matches = yale_model.identify(photo)
    assert [match.name for match in matches] == ["y2", "y1"]
    x, y, width, height = matches[1].box
    tight = (x + width // 8, y + height // 8, width * 3 // 4, height * 3 // 4)
    boxes = [tight, matches[0].box, (0, 300, 150, 150)]
    given = yale_model.identify(photo, boxes=np.array(boxes))
    assert [(match.name, match.box) for match in given] == list(
        zip(["y1", "y2", None], boxes, strict=True)
    )
    assert yale_model.identify(photo, boxes=[]) == []


@pytest.mark.parametrize(
    "boxes", [[(0, 0, 0, 5)], [(900, 0, 9, 9)], [(1, 2, 3)], (0, 0, 9, 9), [(0, 0, np.nan, 9)]]
)
def test_impossible_boxes_are_refused(drawn_model, boxes):
    with pytest.raises(ParameterError, match="x, y, width, height"):
        drawn_model.identify(drawn(1, 0), boxes=boxes)


def test_identify_many_agrees_with_identify_and_can_go_past_a_bad_image(drawn_model):
    images = [drawn(1 + n % 4, n) for n in range(150)]
    for [many], image in zip(drawn_model.identify_many(iter(images)), images, strict=True):
        [one] = drawn_model.identify(image)
        assert (many.name, many.score) == (one.name, pytest.approx(one.score, abs=0.05))
    answers = drawn_model.identify_many([images[0], b"broken", images[1]])
    assert next(answers)[0].name == "Ada"
    with pytest.raises(ImageError):
        next(answers)
    _, error, [last] = drawn_model.identify_many([images[0], b"broken", images[1]], errors="yield")
    assert isinstance(error, ImageError)
    assert last.name == "Ben"


def test_a_generator_may_reuse_its_array():
    def in_one_buffer(images):
        frame = np.empty_like(images[0])
        for image in images:
            frame[:] = image
            yield frame

    images, names = labelled(drawn_albums())
    recognizer = Recognizer.train(in_one_buffer(images), names, detector="none")
    assert names_in(recognizer, in_one_buffer(images)) == names


def test_verify_works_for_people_never_enrolled(faces, orl_model):
    same = [orl_model.verify(*orl(faces, n, (1, 3))) for n in range(21, 41)]
    different = [orl_model.verify(orl(faces, n)[0], orl(faces, n + 1)[0]) for n in range(1, 40)]
    assert sum(result.same for result in same) >= 12
    assert not any(different)
    assert same[0].score == pytest.approx(orl_model.verify(*orl(faces, 21, (3, 1))).score, abs=0.01)
    with pytest.raises(NoFaceError, match="image 2"):
        orl_model.verify(orl(faces, 1)[0], np.zeros((300, 400), np.uint8))
    with pytest.raises(ImageError, match="image 2: it is not a photo"):
        orl_model.verify(orl(faces, 1)[0], b"text")


def test_images_may_be_a_stack_a_generator_bytes_or_pillow_images():
    images, names = labelled(drawn_albums())

    def encoded(image):
        Image.fromarray(image).save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    for form in (
        np.array(images),
        iter(images),
        map(encoded, images),
        map(Image.fromarray, images),
    ):
        recognizer = Recognizer.train(form, np.array(names), detector="none")
        assert names_in(recognizer, [drawn(2, 9)]) == ["Ben"]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([drawn(1, 0)], ["A", "B"]), {}, "1 images and 2 names"),
        ((iter([drawn(1, 0)] * 2), ["A"]), {}, "2 images and 1 names"),
        (([drawn(1, 0)], [7]), {}, "must be text"),
        (([drawn(1, 0)],), {}, "one of names"),
        (([], []), {}, "Nothing usable"),
        (([drawn(1, 0)], ["A"]), {"method": "svm"}, "fisherfaces"),
        (([drawn(1, 0)], ["A"]), {"features": "lbp"}, "texture"),
        (([drawn(1, 0)], ["A"]), {"detector": "hog"}, "yunet"),
    ],
)
def test_bad_arguments_name_their_fault(arguments, options, message):
    with pytest.raises(FaceldaError, match=message):
        Recognizer.train(*arguments, **options)


def test_photos_with_no_faces_do_not_train():
    pictures = [np.tile(drawn(n, 0), (3, 5)) for n in range(4)]
    with pytest.raises(SourceError, match="no face found"):
        Recognizer.train(pictures, list("AABB"))


@pytest.mark.parametrize("options", [{"detector": "yunet"}, {"features": "deep"}])
def test_missing_weights_say_how_to_get_them(options):
    with pytest.raises(MissingDependencyError, match="facelda download"):
        Recognizer.train(*labelled(drawn_albums()), **options)


def test_a_recogniser_can_be_sent_to_another_process(drawn_model):
    assert names_in(pickle.loads(pickle.dumps(drawn_model)), [drawn(3, 7)]) == ["Cy"]
