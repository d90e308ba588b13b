from types import SimpleNamespace

import numpy as np

from facelda.video.observer import Observation
from facelda.video.pooling import PooledScore

# Here a probe carries its score for each person.
MATCHER = SimpleNamespace(compare=lambda probes: [np.array([each.row for each in probes])] * 2)
MODEL = SimpleNamespace(people=["Ada", "Ben"], matcher=MATCHER)
THRESHOLD, OBSERVATIONS_A_SECOND = 2, 10


def pooled(for_ada, for_ben=-5, unnamed_seconds=0):
    evidence = PooledScore()
    evidence.unnamed_seconds = unnamed_seconds
    for number, row in enumerate(np.stack(np.broadcast_arrays(for_ada, for_ben), axis=1)):
        probe = SimpleNamespace(face=None, row=row.astype(float))
        image = Observation(number / OBSERVATIONS_A_SECOND, np.eye(3), (0, 0, 1, 1), probe)
        evidence.add(image, MODEL, THRESHOLD)
        if not evidence.holds:
            break
    return evidence


def test_a_name_takes_more_than_a_glimpse():
    assert pooled([9] * 2).name is None
    assert pooled([2] * 4).name == "Ada"


def test_many_frames_that_fall_short_do_not_add_up():
    evidence = pooled([1.9] * 200)
    assert (evidence.name, evidence.score) == (None, 1.9)


def test_lucky_frames_count_for_nothing_however_lucky():
    assert pooled([0, 0, 0, 1000] * 20).name is None


def test_the_bar_rises_with_the_chances_taken():
    minute = [0] * 60 * OBSERVATIONS_A_SECOND
    assert pooled([*minute, *[3.5] * 20]).name is None
    assert pooled([*minute, *[4] * 20]).name == "Ada"
    assert pooled([3.5] * 20, unnamed_seconds=60).name is None


def test_a_name_is_kept_on_less_than_earned_it_but_not_on_nothing():
    assert pooled([3] * 10 + [1] * 50).holds
    assert pooled([3] * 10 + [-5] * 3 + [3] * 10).holds
    lost = pooled([3] * 10 + [0] * 10)
    assert (lost.holds, lost.last_supported) == (False, 0.9)


def test_a_name_yields_to_a_better_one():
    assert not pooled([3] * 20, [0] * 10 + [5] * 10).holds
