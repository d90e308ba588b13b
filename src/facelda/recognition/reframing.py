"""Nudge a face's view until it fits the gallery best.

A detector cannot tell exactly how someone would have cropped a face, and a few pixels matter.
"""

from facelda.descriptors.describe import Descriptor
from facelda.faces.faces import Face
from facelda.faces.geometry import Placement, placement
from facelda.recognition.space import Space

STEPS = (0.06, 0.04)  # in widths of the view
SEARCH_LUCK = 0.6  # the score that a stranger gains from so many tries


def reframed(face: Face, region: Placement, descriptor: Descriptor, space: Space) -> Placement:
    """The region after each step's best moves across, down and in size."""
    for step in STEPS:
        moves = [placement(0, 0, 1, 1)]
        for signed in (step, -step):
            zoom = 1 + 1.6 * signed
            moves += [
                placement(signed, 0, 1, 1),
                placement(0, signed, 1, 1),
                placement(0, 0, zoom, zoom),
            ]
        rows = descriptor.describe([face] * len(moves), [region @ move for move in moves])
        merits = space.evidence(rows).max(axis=1)
        for choices in ((0, 1, 4), (0, 2, 5), (0, 3, 6)):
            region = region @ moves[max(choices, key=merits.__getitem__)]
    return region
