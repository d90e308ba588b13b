from copy import copy
from itertools import combinations

import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from benchmarks.conditions import dim, sunglasses
from benchmarks.face_sets import lfw_32
from benchmarks.memo import remembering
from benchmarks.strangers import degraded
from facelda import ParameterError, Recognizer
from facelda.recognition import scorer
from facelda.recognition.calibration import ImpostorDistribution
from facelda.subspace.ridge import RidgedScatter
from tests.helpers import grey, labelled, names_in, next_frame, orl, yale


@pytest.fixture(scope="module")
def strangers(faces):
    return [grey(path) for person in range(21, 41) for path in orl(faces, person)]


def share_named(recognizer, images):
    return np.mean([name is not None for name in names_in(recognizer, images)])


@pytest.mark.parametrize("people", [30, 300])
def test_a_tail_lets_in_about_its_share_of_strangers(people):
    rng = np.random.default_rng(people)
    distribution = ImpostorDistribution.fit(
        rng.normal(3, 0.4, 3000 * people), np.array([9.0]), people
    )
    scores = distribution.scores(rng.normal(3, 0.4, (20_000, people)).max(axis=1))
    assert 0.001 < np.mean(scores >= 2) < 0.01
    assert np.mean(scores >= 3) < 0.001


def test_the_rate_changes_without_retraining(orl_model, strangers):
    shares = []
    for rate in (0.001, 0.01, 0.1, 0.5):
        orl_model.false_accept_rate = rate
        assert orl_model.threshold == pytest.approx(-np.log10(rate))
        shares.append(share_named(orl_model, strangers))
        assert shares[-1] <= 1.5 * rate + 0.005
    assert shares == sorted(shares)
    assert shares[-1] > shares[0]


@pytest.mark.parametrize("rate", [0, 1, -0.1, 5, float("nan"), "0.01", None])
def test_an_impossible_rate_is_refused(drawn_model, rate):
    with pytest.raises(ParameterError, match="between 0 and 1"):
        drawn_model.false_accept_rate = rate


@pytest.mark.parametrize("people", [1, 3, 12])
def test_a_burst_counts_as_one_shot(faces, strangers, people):
    rng = np.random.default_rng(people)
    shares = []
    for _ in range(4):
        firsts = {
            f"s{n}": grey(rng.choice(orl(faces, n))) for n in rng.permutation(20)[:people] + 1
        }
        bursts = {name: [next_frame(one, rng) for _ in range(6)] for name, one in firsts.items()}
        recognizer = Recognizer.train(*labelled(bursts), detector="none")
        shares.append(share_named(recognizer, strangers))
    assert np.mean(shares) <= 0.02
    report = recognizer.report()
    assert report.held_out == 0
    assert "near-copies" in report.advice[0]


def test_uneven_numbers_of_photos(faces):
    shares = []
    for seed in range(5):
        people = np.random.default_rng(seed).permutation(40) + 1
        albums = {f"s{n}": orl(faces, n)[: (1, 2, 10, 3)[n % 4]] for n in people[:20]}
        strangers = [path for n in people[20:] for path in orl(faces, n)]
        shares.append(share_named(Recognizer.train(*labelled(albums)), strangers))
    assert np.mean(shares) <= 0.02


def test_hundreds_of_people(faces, yunet_weights):
    folders = sorted((faces / "lfw").iterdir())
    recognizer = Recognizer.train(
        *labelled({f.name: sorted(f.iterdir())[:3] for f in folders[::2]})
    )
    assert len(recognizer.people) > 200
    assert (
        share_named(recognizer, [p for f in folders[1::2] for p in sorted(f.iterdir())[:2]]) <= 0.02
    )


@pytest.mark.parametrize("people", [4, 5])
def test_the_smallest_galleries_that_calibrate_themselves(faces, yunet_weights, people):
    albums, rng = list(lfw_32()[0].values()), np.random.default_rng(people)
    strangers, shares = sorted((faces / "lfw").glob("*/*_0001.jpg"))[::3], []
    with remembering():
        for _ in range(12):
            chosen = {str(n): albums[n][:3] for n in rng.permutation(len(albums))[:people]}
            folders = {own[0].parent for own in chosen.values()}
            others = [path for path in strangers if path.parent not in folders]
            shares.append(share_named(Recognizer.train(*labelled(chosen)), others))
    assert np.mean(shares) <= 0.02


def test_no_fold_learns_from_more_than_the_model_does(faces, monkeypatch):
    sizes = []

    def counted(residuals, ridge):
        sizes.append(len(residuals) // 2)
        return RidgedScatter(residuals, ridge)

    monkeypatch.setattr(scorer, "MOST_ENTRIES", 40 * 2 * 4120)  # the views of 40 photos
    monkeypatch.setattr(scorer, "RidgedScatter", counted)
    Recognizer.train(*labelled({f"s{n}": orl(faces, n)[:5] for n in range(1, 11)}))
    assert max(sizes) == 25 > min(sizes)


def test_strangers_from_other_cameras(faces, orl_model, yale_model, strangers):
    others = sorted((faces / "lfw").glob("*/*_0001.jpg"))[::8]
    others += sorted((faces / "yaleb").glob("*/*.png"))[::40]
    assert share_named(orl_model, others + yale(faces, 12)) <= 0.02
    assert share_named(yale_model, others + strangers[::5]) <= 0.02


def test_one_person_from_another_camera_does_not_stand_for_all_its_strangers(faces, orl_model):
    shares, named = [], 0
    for person in (1, 2, 3):
        recognizer = copy(orl_model)
        recognizer.enroll("Ada", yale(faces, person)[:5])
        named += names_in(recognizer, yale(faces, person)[5:]).count("Ada")
        shares.append(
            share_named(recognizer, [p for n in range(4, 16) for p in yale(faces, n)[::2]])
        )
    assert named >= 12
    assert np.mean(shares) <= 0.02


@pytest.mark.parametrize("condition", [sunglasses, dim])
def test_the_one_odd_person_of_a_few_does_not_stand_for_odd_strangers(yunet_weights, condition):
    albums = [own[:3] for own in lfw_32()[0].values()]
    odd = [[degraded(path, condition) for path in own] for own in albums[:20]]
    shares, trusts = [], []
    with remembering():
        for n in range(5):
            people = {str(m): albums[20 + (3 * n + m) % 12] for m in range(7)} | {"odd": odd[n]}
            recognizer = Recognizer.train(*labelled(people))
            shares.append(share_named(recognizer, [each for own in odd[5:] for each in own]))
            model = recognizer.model
            trusts.append(model.matcher.aligned.trust[model.people.index("odd")])
    assert np.mean(shares) <= 0.02
    assert np.median(trusts) < 0.5


def no_faces(width, height):
    rng = np.random.default_rng(width)
    noise = rng.normal(size=(height, width))
    rows, columns = np.mgrid[:height, :width]
    patterns = [noise, rows, columns, (rows // 8 + columns // 8) % 2, np.sin(columns / 3)]
    patterns += [gaussian_filter(noise, sigma) for sigma in (1, 2, 4, 8)]
    pictures = [cv2.normalize(p.astype(float), None, 0, 255, cv2.NORM_MINMAX) for p in patterns]
    return [p.astype(np.uint8) for p in pictures + [0 * noise + shade for shade in (0, 128, 255)]]


@pytest.mark.parametrize("detector", ["auto", "none"])
@pytest.mark.parametrize("face_set", ["orl", "yaleb", "cmu"])
@pytest.mark.parametrize("people", [1, 8])
def test_a_picture_with_no_face_gets_no_name(faces, detector, face_set, people):
    folders = sorted(f for f in (faces / face_set).iterdir() if f.is_dir())[:people]
    albums = {folder.name: sorted(folder.iterdir())[::2][:8] for folder in folders}
    recognizer = Recognizer.train(*labelled(albums), detector=detector)
    own_size = grey(albums[folders[0].name][0]).shape[::-1]
    assert share_named(recognizer, no_faces(*own_size) + no_faces(320, 240)) == 0


def test_an_ordinary_picture_with_no_face_has_no_match(orl_model, yale_model):
    for recognizer in (orl_model, yale_model):
        assert not any(recognizer.identify_many(no_faces(320, 240)))
        assert recognizer.identify(np.zeros((112, 92), np.uint8)) == []


@pytest.mark.parametrize("features", ["texture", "deep"])
def test_strangers_under_the_same_lamp(faces, weights, features):
    lit = sorted((faces / "yaleb").glob("*/*A+035E+15.png"))
    with remembering():
        shares = [
            share_named(Recognizer.train([own], ["A"], features=features), set(lit) - {own})
            for own in lit[::2]
        ]
        same = [
            Recognizer(features=features).verify(*pair).same
            for pair in list(combinations(lit, 2))[::7]
        ]
    assert np.mean(shares) <= 0.02
    assert np.mean(same) <= 0.02
