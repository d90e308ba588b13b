import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelda.faces.geometry import affine, area_of, box_region, placement, sample, turn


def test_sampling_a_box_at_its_own_size_copies_it():
    pixels = np.random.default_rng(0).integers(0, 256, (40, 50), np.uint8)
    np.testing.assert_array_equal(sample(pixels, box_region(7, 3, 16, 16), 16), pixels[3:19, 7:23])


@given(st.floats(20, 240), st.floats(-3, 3), st.floats(190, 210))
def test_a_sample_shows_the_point_that_its_placement_names(width, angle, x):
    rows, columns = np.mgrid[:400, :400] + 0.5
    region = affine(x, 200, width, width, angle)
    point = region @ [5.5 / 16 - 0.5, 12.5 / 16 - 0.5, 1]
    seen = [sample(ramp.astype(np.float32), region, 16)[12, 5] for ramp in (columns, rows)]
    assert seen == pytest.approx(point[:2], abs=0.3)


def test_shrinking_averages_fine_detail_away():
    stripes = np.tile(np.uint8([0, 255]), (400, 200))
    assert np.ptp(sample(stripes, box_region(33, 33, 320, 320), 40)) < 10


@pytest.mark.parametrize("seed", range(5))
def test_a_placement_undoes_the_least_squares_fit_to_the_template(seed):
    rng = np.random.default_rng(seed)
    template, points = rng.normal(size=(2, 5, 2)) * [[[1]], [[40]]]
    design = [row for x, y in points for row in ([x, -y, 1, 0], [y, x, 0, 1])]
    a, b, x, y = np.linalg.lstsq(np.array(design), template.ravel())[0]
    found = placement((template @ [1, 1j]).tolist(), (points @ [1, 1j]).tolist())
    assert found @ [[a, -b, x], [b, a, y], [0, 0, 1]] == pytest.approx(np.eye(3), abs=1e-9)


@given(st.floats(-7, 7), st.floats(-3.1, 3.1))
def test_a_turn_is_the_short_way_round_and_keeps_the_area(angle, more):
    turned = affine(5, 6, 3, 4, angle + more)
    assert turn(affine(1, 2, 9, 9, angle), turned) == pytest.approx(more, abs=1e-9)
    assert area_of(turned) == pytest.approx(12)
