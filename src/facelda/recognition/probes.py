"""Faces to be named. Each is described only in the descriptors that it is compared in, and once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from facelda.descriptors.descriptor import Descriptor
from facelda.faces.crops import Crop
from facelda.faces.face import Face
from facelda.recognition.photos import Description, descriptions, samples_of
from facelda.recognition.samples import Samples
from facelda.subspace.arrays import Floats


@dataclass(frozen=True, eq=False)
class Probe:
    """One that comes with all its rows, and what is unseen in them, needs no face."""

    face: Face | None
    crop: Crop | None
    rows: dict[Descriptor, Floats] = field(default_factory=dict)
    unseen: dict[Descriptor, Floats | None] = field(default_factory=dict)
    descriptions: dict[Descriptor, Description] = field(default_factory=dict)

    @classmethod
    def of(cls, face: Face) -> "Probe":
        return cls(face, face.crop)


def rows_of(probes: Sequence[Probe], descriptor: Descriptor) -> Floats:
    """(n, d), for at least one probe."""
    if waiting := [probe for probe in probes if descriptor not in probe.rows]:
        rows = descriptor.describe([probe.face for probe in waiting if probe.face])
        for probe, row in zip(waiting, rows, strict=True):
            probe.rows[descriptor] = row
    return np.array([probe.rows[descriptor] for probe in probes])


def as_enrolled(probes: Sequence[Probe], descriptor: Descriptor) -> Samples:
    """As a gallery, in which each is a person with one photo."""
    if waiting := [probe for probe in probes if descriptor not in probe.descriptions]:
        faces = [probe.face for probe in waiting if probe.face]
        described = descriptions(faces, rows_of(waiting, descriptor), descriptor)
        for probe, description in zip(waiting, described, strict=True):
            probe.descriptions[descriptor] = description
    return samples_of([probe.descriptions[descriptor] for probe in probes], np.arange(len(probes)))


def unseen_of(probes: Sequence[Probe], descriptor: Descriptor) -> Floats | float:
    """(n, d), or 0 where every face lies within its picture."""
    shares = [
        descriptor.unseen(probe.face) if probe.face else probe.unseen.get(descriptor)
        for probe in probes
    ]
    if all(each is None for each in shares):
        return 0
    return np.array(np.broadcast_arrays(*(0 if each is None else each for each in shares)), "f4")
