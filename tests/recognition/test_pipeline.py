"""Every way in gives the same score for the same face and model."""

import io

import numpy as np
import pytest
from PIL import Image

import facelda
from benchmarks.face_sets import lfw_32
from facelda import Recognizer
from facelda.experiments.answers import answer
from facelda.recognition import pipeline
from facelda.recognition.probes import Probe
from facelda.web.served import ServedModel
from tests.helpers import grey, labelled, names_in, orl, yale


@pytest.fixture(params=["texture", "deep"])
def features(request, weights):
    return request.param


def cut_off(faces, person):
    """Yale's photos, the fourth with the picture's edge running through its face."""
    *whole, path = yale(faces, person)[:4]
    x, _, width, _ = facelda.find_faces(path)[0].box
    return [*whole, np.array(grey(path)[:, x + width // 5 :])]


@pytest.mark.parametrize("method", ["regularized-lda", "fisherfaces"])
@pytest.mark.parametrize("album_of", [orl, yale, cut_off])
def test_evaluate_scores_as_identify_does(faces, features, album_of, method):
    images, names = labelled({f"p{n}": album_of(faces, n)[:4] for n in range(1, 7)})
    options = {"features": features, "protocol": "first", "train_per_person": 3, "n_jobs": 1}
    evaluation = facelda.evaluate(images, names, methods=method, **options)
    dataset, [split] = evaluation.dataset, evaluation.splits[3]
    [answers] = answer(dataset.gallery, dataset.labels, dataset.has_face, split, [method])
    learnt = [images[n] for n in split.train], [names[n] for n in split.train]
    recognizer = Recognizer.train(*learnt, features=features, method=method)
    scores = [recognizer.identify(images[n])[0].score for n in split.test]
    assert answers.recognizer_best == pytest.approx(scores, abs=0.02)


def test_the_server_and_watch_score_as_identify_does(faces, features, tmp_path):
    recognizer = Recognizer.train(
        *labelled({f"s{n}": orl(faces, n)[:4] for n in range(1, 7)}), features=features
    )
    recognizer.save(tmp_path / "m")
    probe = orl(faces, 2)[4]
    [match] = recognizer.identify(probe)
    [served] = ServedModel(tmp_path / "m").current().identify(probe.read_bytes())
    [visit] = facelda.watch(recognizer, [grey(probe)] * 10, fps=10).run()
    assert served.score == pytest.approx(match.score, abs=0.02)
    # The network's faces are followed from frame to frame, so their alignment differs a little.
    assert visit.score == pytest.approx(match.score, rel=0.05 if features == "deep" else 0.002)


@pytest.mark.parametrize("album_of", [orl, yale])
def test_verify_is_identify_with_the_other_photo_enrolled(faces, features, album_of):
    one, other = album_of(faces, 1)[2:4]
    scores = [
        Recognizer.train([enrolled], ["A"], features=features).identify(probe)[0].score
        for enrolled, probe in ((one, other), (other, one))
    ]
    assert Recognizer(features=features).verify(one, other).score == pytest.approx(
        np.mean(scores), abs=0.02
    )


@pytest.mark.parametrize("album_of", [orl, yale])
def test_many_pairs_at_once_score_as_each_alone(faces, features, album_of):
    paths, recognizer = [album_of(faces, n)[n] for n in range(1, 6)], Recognizer(features=features)
    model = recognizer.model
    probes = [Probe.of(pipeline.faces_in(model, pipeline.read(path))[0]) for path in paths]
    alone = [[recognizer.verify(one, other).score for other in paths[3:]] for one in paths[:3]]
    together = pipeline.verify(model.settings.features, probes[:3], probes[3:])
    assert together == pytest.approx(np.array(alone), abs=0.01)


def test_a_score_does_not_depend_on_the_rest_of_the_batch(faces, orl_model):
    assert 0 < orl_model.model.matcher.crops[0].channel.trust.min() < 1  # so photos are scored
    paths = [orl(faces, person)[7] for person in range(1, 41)]
    for path, [together] in zip(paths, orl_model.identify_many(paths, top=20), strict=True):
        [alone] = orl_model.identify(path, top=20)
        assert dict(together.candidates) == pytest.approx(dict(alone.candidates), abs=0.01)


def test_enrolling_someone_never_changes_how_others_are_seen(faces):
    albums = {f.name: sorted(f.iterdir()) for f in sorted((faces / "yaleb").iterdir())[:4]}
    paths, names = labelled(albums)
    recognizer = Recognizer.train(paths[::13], names[::13])
    probes, truth = (np.delete(each, np.s_[::13]).tolist() for each in (paths, names))
    before = np.sum(np.equal(names_in(recognizer, probes), truth))
    for name in ("Bill_Clinton", "Carlos_Menem"):
        recognizer.enroll(name, faces / "lfw-more" / name)
    assert np.sum(np.equal(names_in(recognizer, probes), truth)) >= max(0.93 * before, 213)


def test_close_ups_are_named_as_often_as_whole_photos(faces, features):
    albums = dict(list(lfw_32()[0].items())[:12])
    recognizer = Recognizer.train(
        *labelled({name: own[:4] for name, own in albums.items()}), features=features
    )
    probes, truth = labelled({name: own[4:6] for name, own in albums.items()})

    def close_up(path):
        Image.open(path).crop((75, 70, 175, 185)).resize((600, 690)).save(
            file := io.BytesIO(), "BMP"
        )
        return file.getvalue()

    whole, close = (
        sum(name in [m.name for m in found] for found, name in zip(answers, truth, strict=True))
        for answers in map(recognizer.identify_many, (probes, map(close_up, probes)))
    )
    assert whole >= 10
    assert close >= whole - (1 if features == "deep" else 3)
