"""Follow a face by its pixels for a few frames, at a fraction of the cost of a new look."""

import cv2

from facelda.faces.geometry import Pixels, Placement, grey, placement, sample

SIDE, MARGIN = 40, 10
LEAST_CORRELATION = 0.95  # so high that another face in the same spot falls short

_AROUND = placement(0, 0, 1 + 2 * MARGIN / SIDE, 1 + 2 * MARGIN / SIDE)
_INNER_FACE = placement(0, 0, 0.8, 0.8)


def cut(pixels: Pixels, pose: Placement) -> Pixels:
    return _surroundings(pixels, pose)[MARGIN:-MARGIN, MARGIN:-MARGIN]


def find(patch: Pixels, pixels: Pixels, pose: Placement) -> Placement | None:
    """The pose near this one at which the frame shows the patch all but unchanged."""
    fit = cv2.matchTemplate(_surroundings(pixels, pose), patch, cv2.TM_CCOEFF_NORMED)
    _, correlation, _, (x, y) = cv2.minMaxLoc(fit)
    if correlation < LEAST_CORRELATION:
        return None
    step = _INNER_FACE[0, 0] / SIDE
    return pose @ placement((x - MARGIN) * step, (y - MARGIN) * step, 1, 1)


def _surroundings(pixels: Pixels, pose: Placement) -> Pixels:
    return grey(sample(pixels, pose @ _INNER_FACE @ _AROUND, SIDE + 2 * MARGIN))
