"""Follow a face between observations by template matching, which costs far less than detection."""

import cv2

from facelda.faces.geometry import Pixels, Transform, affine, grey, sample

SIDE, MARGIN = 40, 10
LEAST_CORRELATION = 0.95  # so high that another face in the same spot falls short

_AROUND = affine(0, 0, 1 + 2 * MARGIN / SIDE, 1 + 2 * MARGIN / SIDE)
_INNER_FACE = affine(0, 0, 0.8, 0.8)


def cut(pixels: Pixels, transform: Transform) -> Pixels:
    return _surroundings(pixels, transform)[MARGIN:-MARGIN, MARGIN:-MARGIN]


def find(template: Pixels, pixels: Pixels, transform: Transform) -> Transform | None:
    """The transform near this one at which the frame shows the template all but unchanged."""
    fit = cv2.matchTemplate(_surroundings(pixels, transform), template, cv2.TM_CCOEFF_NORMED)
    _, correlation, _, (x, y) = cv2.minMaxLoc(fit)
    if correlation < LEAST_CORRELATION:
        return None
    step = _INNER_FACE[0, 0] / SIDE
    return transform @ affine((x - MARGIN) * step, (y - MARGIN) * step, 1, 1)


def _surroundings(pixels: Pixels, transform: Transform) -> Pixels:
    return grey(sample(pixels, transform @ _INNER_FACE @ _AROUND, SIDE + 2 * MARGIN))
