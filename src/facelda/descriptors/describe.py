"""The descriptors by name, and how a face becomes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from facelda.descriptors import deep, texture
from facelda.errors import ParameterError
from facelda.faces.faces import CHIP_REGION, CHIP_SIDE, Face
from facelda.faces.framing import Framing
from facelda.faces.geometry import Placement, placement, resized, sample
from facelda.subspace.arrays import Floats, Integers

PIXELS_SIDE = 48
WIDER = placement(0, 0, 1.08, 1.08)


@dataclass(frozen=True, eq=False)
class Descriptor:
    """
    Attributes:
        compute: from uint8 views (n, side, side), RGB if `color`, to rows (n, length).
        shape: a row as the matrix that the 2-D methods work on.
        cell_sizes: the lengths of the runs of features that describe one spot of the face.
        ridge: what to add to the within-person scatter, in mean variances of a feature.
        agreement_weight: how much the discriminant axes count beside plain likeness.
        variants: the changes of view under which a training face is described, the first none.
            They show even one photo's person varying.
        least_width: faces narrower than this, in pixels, begin to look alike to it.
        window: the part of the face plane that it needs; None leaves that to the model's framing.
    """

    compute: Callable[[NDArray[np.uint8]], Floats]
    side: int
    shape: tuple[int, int]
    cell_sizes: Integers
    ridge: float
    agreement_weight: float = 4
    variants: tuple[Placement, ...] = (np.eye(3), WIDER)
    color: bool = False
    least_width: float = 0
    window: Placement | None = None

    @property
    def length(self) -> int:
        return self.shape[0] * self.shape[1]

    def region(self, face: Face, framing: Framing) -> Placement:
        """The part of the face's chip that this descriptor looks at."""
        return framing.view(face) if self.window is None else framing.pose(face) @ self.window

    def describe(self, faces: Sequence[Face], regions: Sequence[Placement]) -> Floats:
        """Rows (n, length), float32."""
        if not faces:
            return np.empty((0, self.length), np.float32)
        pairs = zip(faces, regions, strict=True)
        return self.compute(np.stack([view(face, region, self.side) for face, region in pairs]))


_CHIP = placement(CHIP_SIDE / 2, CHIP_SIDE / 2, CHIP_SIDE, CHIP_SIDE)


def view(face: Face, region: Placement, side: int) -> NDArray[np.uint8]:
    """A region of a face's chip, in side × side pixels."""
    is_all = (region == np.eye(3)).all()
    return resized(
        face.chip if is_all else sample(face.chip, _CHIP @ region, CHIP_SIDE), side, side
    )


def pixels(views: NDArray[np.uint8]) -> Floats:
    """Grey levels, with each view's brightness and contrast evened out."""
    rows = np.sqrt(views.reshape(len(views), -1), dtype=np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= rows.std(axis=1, keepdims=True) + 1e-3
    return rows


DESCRIPTORS = {
    "texture": Descriptor(
        texture.texture,
        side=texture.SIDE,
        shape=(int(texture.CELL_SIZES.sum()) // texture.ORIENTATIONS, texture.ORIENTATIONS),
        cell_sizes=texture.CELL_SIZES,
        ridge=0.7,
    ),
    "pixels": Descriptor(
        pixels,
        side=PIXELS_SIDE,
        shape=(PIXELS_SIDE, PIXELS_SIDE),
        cell_sizes=np.full(PIXELS_SIDE**2 // 4, 4),
        ridge=2,
    ),
    "deep": Descriptor(
        deep.deep,
        side=CHIP_SIDE,
        shape=(8, 16),
        cell_sizes=np.array([128]),
        ridge=10,
        agreement_weight=2,
        variants=(np.eye(3),),
        color=True,
        least_width=36,
        window=CHIP_REGION,
    ),
}


def descriptor_named(name: str) -> Descriptor:
    if not isinstance(name, str) or name not in DESCRIPTORS:
        raise ParameterError(f"features={name!r} must be 'texture', 'pixels' or 'deep'.")
    return DESCRIPTORS[name]
