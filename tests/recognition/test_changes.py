"""Enrolling, removing and renaming."""

import threading

import numpy as np
import pytest

from facelda import NoFaceError, ParameterError, Recognizer
from tests.helpers import drawn, drawn_albums, labelled, names_in, orl, yale


def assert_same_answers(one, other, probes):
    for [a], [b] in zip(one.identify_many(probes), other.identify_many(probes), strict=True):
        assert (a.name, a.nearest, a.score) == (b.name, b.nearest, pytest.approx(b.score, abs=0.03))


@pytest.mark.parametrize("kind", ["crops", "photos", "photos into crops"])
def test_enrolling_into_a_saved_model_equals_training_afresh(faces, tmp_path, kind):
    of_old, of_new = (yale if kind == "photos" else orl), (orl if kind == "crops" else yale)
    albums = {f"p{n}": of_old(faces, n)[:4] for n in range(1, 7)}
    Recognizer.train(*labelled(albums)).save(tmp_path / "m")
    grown = Recognizer.load(tmp_path / "m")
    grown.enroll("new", of_new(faces, 9)[:3])
    grown.enroll("p1", of_old(faces, 1)[4])
    albums = {"new": of_new(faces, 9)[:3]} | albums | {"p1": of_old(faces, 1)[:5]}
    probes = [of_old(faces, n)[-1] for n in range(1, 9)] + of_new(faces, 9)[-2:]
    assert_same_answers(grown, Recognizer.train(*labelled(albums)), probes)


def test_removing_leaves_the_file_that_never_knew_the_person(tmp_path):
    albums = drawn_albums(("Ada", "Ben", "Cy", "Zebedee"))
    shrunk = Recognizer.train(*labelled(albums), detector="none", method="fisherfaces")
    shrunk.save(tmp_path / "m")
    chips = [photo.chip for photo in shrunk.model.photos if photo.name == "Zebedee"]
    assert all(chip in (tmp_path / "m").read_bytes() for chip in chips)
    shrunk.remove("Zebedee")
    shrunk.save(tmp_path / "m")
    everything = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert not any(trace in everything for trace in (b"Zebedee", *chips))
    del albums["Zebedee"]
    fresh = Recognizer.train(*labelled(albums), detector="none", method="fisherfaces")
    assert_same_answers(Recognizer.load(tmp_path / "m"), fresh, [drawn(n, 8) for n in range(1, 6)])


def test_one_photo_is_removed_by_its_id(drawn_model):
    [added] = drawn_model.enroll("Ada", drawn(1, 9))
    drawn_model.remove("Ada", photo=added)
    assert len(drawn_model.report().people["Ada"]) == 4
    with pytest.raises(ParameterError, match="no photo"):
        drawn_model.remove("Ada", photo=added)
    with pytest.raises(ParameterError, match="Did you mean Ben"):
        drawn_model.remove("Benn")


def test_everyone_can_be_removed_and_someone_enrolled_again(drawn_model, tmp_path):
    for name in drawn_model.people:
        drawn_model.remove(name)
    drawn_model.save(tmp_path / "m")
    empty = Recognizer.load(tmp_path / "m")
    [match] = empty.identify(drawn(1, 0))
    assert (empty.people, match.name, match.nearest) == ([], None, None)
    empty.enroll("Dee", [drawn(4, n) for n in range(4)])
    assert names_in(empty, [drawn(4, 8), drawn(1, 0)]) == ["Dee", None]


def test_renaming_merges_only_when_asked(drawn_model):
    drawn_model.rename("Ada", "Zoe\u0308")
    assert names_in(drawn_model, [drawn(1, 8)]) == ["Zo\u00eb"]
    with pytest.raises(ParameterError, match="merge"):
        drawn_model.rename("Ben", "Cy")
    drawn_model.rename("Ben", "Cy", merge=True)
    assert {name: len(own) for name, own in drawn_model.report().people.items()} == {
        "Cy": 8,
        "Zoë": 4,
    }


def test_a_failed_or_repeated_enrolment_changes_nothing(drawn_model):
    before = drawn_model.model
    for images in ([], [b"broken"], np.zeros((80, 64), np.uint8)):
        with pytest.raises(NoFaceError):
            drawn_model.enroll("Dee", images)
    assert drawn_model.enroll("Ada", drawn(1, 0)) == []
    assert drawn_model.model is before


def test_threads_identify_while_another_enrols(drawn_model):
    done, seen = threading.Event(), []

    def identify():
        while not done.is_set():
            seen.extend(names_in(drawn_model, [drawn(2, 7)] * 4))
            seen.append(drawn_model.identify(drawn(2, 8))[0].name)

    threads = [threading.Thread(target=identify) for _ in range(3)]
    for thread in threads:
        thread.start()
    try:
        for person in range(5, 10):
            drawn_model.enroll(f"Aa{person}", [drawn(person, n) for n in range(3)])  # renumbers Ben
        assert all(thread.is_alive() for thread in threads)
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert set(seen) == {"Ben"}
