"""What training learns of a gallery: how well it is recognised, and what looks wrong in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from facelda.descriptors.descriptor import Descriptor
from facelda.recognition.gallery import Gallery
from facelda.recognition.labels import LabelCheck, Suspect
from facelda.recognition.matches import is_accepted
from facelda.recognition.samples import Samples
from facelda.subspace.arrays import Integers


@dataclass(frozen=True)
class Diagnostics:
    """People and photos are given by their numbers in the model, so renaming changes nothing.

    Attributes:
        shots: the number of photos, counting a burst of near-duplicates as one.
        suspects: probably mislabelled photos, the likeliest first. They are not learnt from.
        repeats: photos filed under more than one name, each with another of its people.
        lookalikes: pairs of people who look like one.
        held_out: how many photos were tried on a model fitted without them.
        right_scores: the scores of those whose nearest person was the right one.
    """

    shots: int = 0
    suspects: list[tuple[int, int | None]] = field(default_factory=list)
    repeats: list[tuple[int, int]] = field(default_factory=list)
    lookalikes: list[tuple[int, int]] = field(default_factory=list)
    held_out: int = 0
    right_scores: list[float] = field(default_factory=list)

    @property
    def accuracy(self) -> float | None:
        """The share of held-out photos whose nearest person was right; None if none was spare."""
        return len(self.right_scores) / self.held_out if self.held_out else None

    def named_rightly(self, threshold: float) -> float | None:
        """As `accuracy`, counting only those that also reached the threshold."""
        named = sum(is_accepted(score, threshold) for score in self.right_scores)
        return named / self.held_out if self.held_out else None


def check_labels(gallery: Gallery, crop_sets: Sequence[Samples]) -> tuple[Diagnostics, Integers]:
    """The findings that need no fit, and each photo's shot.

    A photo is judged in the descriptor that it is mainly compared in.
    """
    aligned, whole = gallery.descriptors
    groups: list[tuple[Samples, Descriptor]] = [
        (each, whole) for each in crop_sets if gallery.whole_replaces
    ]
    if sum(len(samples) for samples, _ in groups) < len(gallery.aligned):
        groups.insert(0, (gallery.aligned, aligned))
    labels = gallery.aligned.labels
    shots, suspects, lookalikes = np.zeros(len(labels), int), list[Suspect](), []
    for samples, descriptor in groups:
        shots[samples.photos] = own = samples.shots(descriptor.tuning.burst_cosine)
        check = LabelCheck(samples, own, descriptor)
        suspects = [each for each in suspects if each.photo not in samples.photos]
        suspects += check.suspects()
        lookalikes += [pair for pair in check.lookalikes() if pair not in lookalikes]

    # Between two names for one person, no photo is misfiled. Nor can all of someone's be.
    twins = {*lookalikes, *(pair[::-1] for pair in lookalikes)}
    suspects = [each for each in suspects if (labels[each.photo], each.resembles) not in twins]
    sound = np.bincount(np.delete(labels, [each.photo for each in suspects]), None, labels[-1] + 1)
    suspects = sorted((s for s in suspects if sound[labels[s.photo]]), key=lambda s: -s.strength)
    diagnostics = Diagnostics(
        np.unique(np.stack([labels, shots]), axis=1).shape[1],
        [(each.photo, each.resembles) for each in suspects],
        _repeats(gallery.ids, labels.tolist()),
        lookalikes,
    )
    return diagnostics, shots


def _repeats(ids: list[str], labels: list[int]) -> list[tuple[int, int]]:
    places = defaultdict(list)
    for photo, digest in enumerate(ids):
        places[digest].append(photo)
    return [
        (photo, labels[same[turn - 1]])
        for same in places.values()
        for turn, photo in enumerate(same)
        if labels[same[turn - 1]] != labels[photo]
    ]
