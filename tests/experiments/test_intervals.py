import numpy as np
import pytest
from scipy import stats

from facelda.experiments import intervals

PEOPLE = np.repeat(np.arange(30), 10)


def draw(generator):
    """People of unequal difficulty, whose accuracy averages 0.8."""
    return generator.random(300) < generator.beta(4, 1, 30)[PEOPLE]


def test_the_interval_covers_the_truth_although_people_differ():
    generator = np.random.default_rng(0)
    estimates = [intervals.accuracy(draw(generator), PEOPLE, 300) for _ in range(500)]
    assert 0.93 <= np.mean([each.low <= 0.8 <= each.high for each in estimates]) <= 0.99


def test_testing_the_same_photos_again_does_not_narrow_it():
    is_right = draw(np.random.default_rng(0))
    once = intervals.accuracy(is_right, PEOPLE, 300)
    again = intervals.accuracy(np.tile(is_right, 20), np.tile(PEOPLE, 20), 300)
    assert vars(again) == pytest.approx(vars(once))


@pytest.mark.parametrize("right", [0, 50])
def test_one_photo_each_gives_the_exact_binomial_interval_at_the_ends(right):
    estimate = intervals.accuracy(np.arange(50) < right, np.arange(50), 50)
    assert (estimate.low, estimate.high) == pytest.approx(
        stats.binomtest(right, 50).proportion_ci()
    )


def test_a_paired_difference_is_a_t_interval_over_people():
    generator = np.random.default_rng(0)
    one, other = draw(generator), draw(generator)
    by_person = (each.reshape(30, 10).mean(axis=1) for each in (one, other))
    estimate = intervals.paired_difference(one, other, PEOPLE)
    assert estimate.mean == pytest.approx(one.mean() - other.mean())
    expected = stats.ttest_rel(*by_person).confidence_interval()
    assert (estimate.low, estimate.high) == pytest.approx(expected)


def test_one_person_says_nothing_of_others():
    is_right, people = np.array([True, False]), np.zeros(2, int)
    assert intervals.accuracy(is_right, people, 2) == intervals.Estimate(0.5, 0, 1)
    assert intervals.paired_difference(is_right, ~is_right, people) == intervals.Estimate(0, -1, 1)
