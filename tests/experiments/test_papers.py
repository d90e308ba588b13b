import shutil

import numpy as np
import pytest
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier

from facelda import SourceError, WeightedTwoDLDA
from facelda.experiments.jobs import Jobs
from facelda.experiments.papers import lee2014, zhuang2007, zhuang_figures, zhuang_tables
from facelda.experiments.papers.faces import FaceSet
from facelda.experiments.papers.findings import Exhibit, Series
from facelda.experiments.papers.outcomes import hits
from facelda.experiments.papers.zhuang_tables import OPTIMIZED, TEST_CHOSEN, TRAINING_CHOSEN

ALONE = Jobs(1, None)


@pytest.fixture(scope="module")
def orl(faces):
    return FaceSet.read(faces / "orl", 10)


def percentages(images, labels, k):
    """Under the paper's full protocol, with the command's default seed."""
    [outcomes] = zhuang_tables.measure(images, labels, [k], 30, 0, ALONE)
    return {method: 100 * is_right.mean() for method, is_right in outcomes.is_right.items()}


@pytest.mark.parametrize("k", [2, 5, 9])
def test_table_1_is_reached(orl, k):
    ours = percentages(orl.scaled(zhuang2007.ORL_SHAPE), orl.labels, k)
    assert ours[TEST_CHOSEN] >= zhuang_tables.ORL[OPTIMIZED][k - 2] - 0.7
    assert ours[TRAINING_CHOSEN] >= ours[TEST_CHOSEN] - 2
    assert min(ours.values()) >= 75


def test_table_2_is_reached(faces):
    yale = FaceSet.read(faces / "yale", 11)
    crops, missed = zhuang2007.face_crops(yale.pictures)
    assert (crops.shape, missed) == ((165, 35, 35), 0)
    for k in (2, 6, 10):
        ours = percentages(crops, yale.labels, k)
        assert ours[TEST_CHOSEN] >= zhuang_tables.YALE[OPTIMIZED][k - 2]
        assert ours[TRAINING_CHOSEN] >= ours[TEST_CHOSEN] - 4


def test_both_scatters_agree_up_to_the_rank_of_sw(orl):
    figures = zhuang_figures.figures(orl, ALONE)
    assert [(each.x[-1], each.mark[1]) for each in figures] == [
        (40, 40),
        (79, 40),
        (280, 280),
        (319, 280),
    ]
    for within, total in (figures[:2], figures[2:]):
        assert within[OPTIMIZED].values == total[OPTIMIZED].values[: len(within.x)]
    assert next(zhuang_figures.claims(figures)).holds


def test_a_claim_follows_the_figures():
    curves = [[1, 2], [1, 3, 0], [5, 6], [5, 6, 7]]
    figures = [Exhibit("", "", "", [], [Series(OPTIMIZED, curve)]) for curve in curves]
    assert [claim.holds for claim in zhuang_figures.claims(figures)] == [False, True, False, False]


def test_hits_are_those_of_one_nearest_neighbour(orl):
    rows, split = orl.scaled((8, 8)).reshape(400, -1).astype(float), orl.splitter.first(3)
    model = KNeighborsClassifier(1).fit(rows[split.train], orl.labels[split.train])
    expected = model.predict(rows[split.test]) == orl.labels[split.test]
    assert (hits(rows, orl.labels, split) == expected).all()


def test_lee_tables_are_what_the_estimator_scores(faces, orl):
    found = lee2014.reproduce(faces / "orl", repeats=1, n_jobs=1)
    assert [each.name for each in found.tables + found.figures] == [
        "Table 2",
        "Table 3",
        "Figure 3",
    ]
    assert any("Tables 4 and 5" in line for line in found.notices)
    table, images, [split] = found.tables[0], np.array(orl.pictures), orl.splitter.random(5, 1)
    for r in (1, 20):
        model = WeightedTwoDLDA(n_components=r).fit(images[split.train], orl.labels[split.train])
        expected = 100 * model.score(images[split.test], orl.labels[split.test])
        assert table[lee2014.WEIGHTED].values[table.x.index(r)] == pytest.approx(expected)
    gains = np.subtract(table[lee2014.WEIGHTED].values, table[lee2014.PLAIN].values)
    assert table[lee2014.GAIN].values == pytest.approx(gains)
    assert min(table[lee2014.PLAIN].values) > 88


def test_the_indian_layout_is_read_in_colour_at_its_own_size(faces, tmp_path):
    for person, folder in enumerate(["males/1", "males/2", "females/1"], 1):
        (tmp_path / folder).mkdir(parents=True)
        for file in (faces / "orl" / f"s{person}").glob("*.pgm"):
            picture = Image.open(file).convert("RGB").resize((640, 480))
            picture.save(tmp_path / folder / f"{file.stem}.jpg")
    (tmp_path / "males/1/broken.jpg").write_bytes(b"\xff\xd8")
    found = lee2014.reproduce(india=tmp_path, repeats=1, n_jobs=1)
    assert found.tables[0].caption == "4 training images on India, at 120×160"
    assert [each.name for each in found.figures] == ["Figure 4", "Figure 5"]
    notices = "\n".join(found.notices)
    assert "stand-in" not in notices
    assert all(words in notices for words in ("broken.jpg", "has 3 people", "download orl"))


def test_the_numbered_indian_copy_is_known_and_its_doubled_person_left_out(faces):
    found = lee2014.reproduce(india=faces / "india", repeats=1, n_jobs=1)
    assert found.tables[0].caption == "4 training images on India, at 48×64"
    notices = "\n".join(found.notices)
    assert "12 is left out: its photos are copies from 27" in notices
    assert "has 60 people and 665 photos" in notices


def test_of_two_names_with_the_same_pictures_one_stays():
    pictures = [np.full((2, 2), shade, np.uint8) for shade in (1, 2, 1, 2, 2, 3)]
    assert FaceSet("", pictures, list("aabbcc"), []).without_doubles().names == list("bbcc")


def test_the_downloaded_orl_is_found(faces, tmp_path, monkeypatch):
    monkeypatch.setenv("FACELDA_MODELS", str(tmp_path))
    with pytest.raises(SourceError, match="facelda download orl"):
        lee2014.reproduce()
    for person in ("s1", "s2"):
        shutil.copytree(faces / "orl" / person, tmp_path / "orl" / person)
    assert len(lee2014.reproduce(repeats=1, n_jobs=1).tables) == 2


def test_too_few_photos_for_the_protocol_are_refused(photos):
    with pytest.raises(SourceError, match=r"2 people with 10 photos each, .* has 0"):
        zhuang2007.reproduce(photos)
