"""Clustering, on made-up embeddings."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelda.recognition.grouping.clustering import NEIGHBOURS, cluster

PEOPLE = np.random.default_rng(7).normal(size=(40, 512))


def scaled(rows, length=8.0):
    return length * rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def faces_of(people, seed=0, noise=0.8, length=8.0):
    rows = PEOPLE[people]
    return scaled(rows + noise * np.random.default_rng(seed).normal(size=rows.shape), length)


def apart(rows, **options):
    return cluster(rows, range(len(rows)), **options)


@given(st.lists(st.integers(0, 12), max_size=80))
def test_it_finds_the_people_however_many(people):
    groups = apart(faces_of(people))
    expected = [[n for n, each in enumerate(people) if each == person] for person in set(people)]
    assert sorted(groups) == sorted(expected)
    assert [len(g) for g in groups] == sorted(map(len, groups), reverse=True)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 6), st.floats(0, 10)), min_size=1))
def test_two_faces_in_one_photo_are_two_people(faces):
    people, photos, lengths = map(np.array, zip(*faces, strict=True))
    groups = cluster(faces_of(people, length=lengths[:, None]), photos.tolist())
    assert sorted(face for group in groups for face in group) == list(range(len(faces)))
    assert all(len(set(photos[group])) == len(group) for group in groups)


@pytest.mark.parametrize("each", [1, 5])
def test_poor_faces_join_a_group_but_never_link_two(each):
    good = faces_of([0] * each + [1] * each)
    shares = np.linspace(0.1, 0.9, 30)[:, None]
    between = scaled(shares * PEOPLE[0] + (1 - shares) * PEOPLE[1], 5.5)
    groups = apart(np.r_[good, between])
    assert len(groups) == 2
    assert not any(0 in group and each in group for group in groups)


def test_unrecognisable_faces_make_no_group_although_they_are_alike():
    assert max(map(len, apart(faces_of([0] * 30, noise=1, length=4)))) == 1


def test_a_person_of_whom_there_are_only_poor_faces_has_a_group():
    assert len(apart(faces_of([0] * 6, noise=0.6, length=5.7))) == 1


def test_bursts_longer_than_the_list_of_neighbours_are_joined():
    shots = np.repeat(faces_of([0, 0, 0]), 3 * NEIGHBOURS, axis=0)
    assert len(apart(shots + np.random.default_rng(1).normal(0, 0.02, shots.shape))) == 1


def test_fixed_groups_stay_whole_and_apart_and_take_new_faces():
    groups = apart(faces_of([0, 0, 0, 0, 1, 2, 2, 1]), fixed=[[0, 1], [2, 3], [4, 5]])
    assert sorted(groups) == [[0, 1], [2, 3], [4, 5, 6, 7]]
