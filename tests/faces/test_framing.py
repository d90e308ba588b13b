import numpy as np
import pytest

from facelda.faces.faces import ALIGNED_POSE, Face
from facelda.faces.framing import WHOLE_CHIP, Framing
from facelda.faces.geometry import placement

CHIP = np.zeros((128, 128), np.uint8)


def whole(size, width=None, x=0):
    """A picture kept whole, with a face of this share of its width, or none found."""
    pose = None if width is None else placement(x, 0.05, width, width * size[0] / size[1])
    return Face(CHIP, pose, True, size, (0, 0, *size))


def aligned(size):
    return Face(CHIP, ALIGNED_POSE, False, size, (0, 0, 90, 90))


@pytest.mark.parametrize(
    ("faces", "follows_crops"),
    [
        pytest.param([whole((92, 112), 1)] * 9 + [whole((92, 112))], True, id="careful crops"),
        pytest.param([whole((84, 96))] * 4, True, id="crops too dark to detect"),
        pytest.param([whole((64, 60), 0.4)] * 4, True, id="faces too small to align"),
        pytest.param([whole((128, 120), 0.4)] * 6 + [whole((128, 120))] * 4, True, id="turned"),
        pytest.param([whole((130 + n, 140 + n), 0.9) for n in range(9)], False, id="cut by hand"),
        pytest.param([whole((150, 150), 0.8, x) for x in (-0.2, 0.2) * 3], False, id="off centre"),
        pytest.param([whole((125, 125), 0.5)] * 5, False, id="small photos"),
        pytest.param([aligned((640, 480))] * 5 + [whole((92, 112), 1)] * 2, False, id="few crops"),
    ],
)
def test_only_careful_or_unalignable_crops_are_followed(faces, follows_crops):
    framing = Framing.of(faces, "haar")
    assert framing.follows_crops == follows_crops
    assert (framing.view(faces[0]) is WHOLE_CHIP) == follows_crops
    assert all(map(framing.admits, faces))


@pytest.mark.parametrize("size", [(250, 250), (100, 120), (320, 240)])
def test_a_faceless_picture_among_photos_is_not_taken_for_a_crop(size):
    assert not Framing.of([aligned((250, 250))] * 5 + [whole(size)], "haar").admits(whole(size))
