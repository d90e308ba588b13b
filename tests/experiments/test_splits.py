import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelda import ParameterError
from facelda.experiments.splits import Splitter

LABELS = np.repeat(np.arange(6), 5)


def trains(splits):
    return [tuple(split.train) for split in splits]


@given(st.lists(st.integers(1, 6), max_size=6), st.integers(1, 3), st.integers(0, 2**40))
def test_random_splits_are_distinct_and_divide_each_person(counts, k, seed):
    counts = np.array([4, 4, *counts])
    labels = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(counts)), counts))
    splits = Splitter(labels).random(k, 8, seed)
    assert len(set(trains(splits))) == 8
    for split in splits:
        learnt = np.bincount(labels[split.train], minlength=len(counts))
        assert (learnt == np.where(counts > k, k, 0)).all()
        assert sorted([*split.train, *split.test]) == list(np.flatnonzero(counts[labels] > k))


def test_the_seed_decides_and_more_repeats_extend():
    splitter = Splitter(LABELS)
    assert trains(splitter.random(2, 3, 7)) == trains(splitter.random(2, 9, 7))[:3]
    assert trains(splitter.random(2, 3, 7)) != trains(splitter.random(2, 3, 8))


def test_there_are_no_more_splits_than_exist():
    splits = Splitter(list("aabb")).random(1, 50)
    assert sorted(trains(splits)) == [(0, 2), (0, 3), (1, 2), (1, 3)]


def test_first_follows_the_given_order():
    split = Splitter(list("bababa")).first(2)
    assert (list(split.train), list(split.test)) == ([0, 1, 2, 3], [4, 5])


def test_leave_one_out_tests_each_photo_against_the_rest():
    splits = Splitter(LABELS).leave_one_out()
    assert [list(split.test) for split in splits] == [[n] for n in range(30)]
    assert all(len(split.train) == 29 for split in splits)


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=3), st.integers(0, 99))
def test_no_picture_is_on_both_sides_even_under_two_names(copies, seed):
    pictures = np.arange(30)
    for copy, original in copies:
        pictures[copy] = pictures[original]
    splitter = Splitter(LABELS, pictures)
    closed = [*splitter.random(2, 3, seed), splitter.first(2), *splitter.leave_one_each_out()]
    for split in closed + splitter.leave_one_out() + splitter.with_strangers(closed, seed):
        assert not set(pictures[split.train]) & set(pictures[split.test])
        assert len({(LABELS[n], pictures[n]) for n in split.train}) == len(split.train)


def test_everyone_is_a_stranger_in_turn_with_all_their_photos():
    splitter = Splitter([*LABELS, 6])
    opened = splitter.with_strangers([splitter.first(2)])
    labels, absences = np.array([*LABELS, 6]), []
    for split in opened:
        absent = set(labels) - set(labels[split.train])
        assert set(np.flatnonzero(np.isin(labels, list(absent)))) <= set(split.test)
        absences += absent
    assert sorted(absences) == [0, 1, 2, 3, 4, 5, 6, 6, 6, 6]


def test_two_people_leave_no_stranger():
    splitter = Splitter(list("aabb"))
    assert splitter.with_strangers([splitter.first(1)]) == []


@pytest.mark.parametrize(
    ("labels", "arguments", "message"),
    [
        (LABELS, (5, 1), "train_per_person=5 .* 1 to 4"),
        (LABELS, (0, 1), "train_per_person=0"),
        (LABELS, (2, 0), "repeats=0"),
        (LABELS, (2, 1, -1), "seed=-1"),
        (list("aab"), (1, 1), "at least 2 people .* there are 1"),
    ],
)
def test_impossible_requests_name_the_value_and_the_limit(labels, arguments, message):
    with pytest.raises(ParameterError, match=message):
        Splitter(labels).random(*arguments)


def test_people_who_share_every_picture_cannot_be_tested():
    with pytest.raises(ParameterError, match="several names"):
        Splitter(list("aabb"), [0, 1, 1, 0]).first(1)
