"""From faces to their scores for each person: the channels of a model, and their fusion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from facelda.faces.crops import Crop, is_thumbnail
from facelda.faces.geometry import Size
from facelda.parallel import single_threaded_blas
from facelda.recognition.calibration import LEVEL_SCORE
from facelda.recognition.channel import Answers, Channel, Comparison
from facelda.recognition.diagnostics import Diagnostics, check_labels
from facelda.recognition.folds import folds_of
from facelda.recognition.gallery import Gallery
from facelda.recognition.probes import Probe, rows_of, unseen_of
from facelda.recognition.samples import Samples
from facelda.recognition.settings import DEFAULT_METHOD
from facelda.subspace.arrays import Integers

WEIGHTS = (0, 0.25, 0.5, 0.75)  # that texture may get beside a network


class CropChannel(NamedTuple):
    """For crops of one size. Its comparison takes `weight` from the aligned one's."""

    size: Size
    weight: float
    channel: Channel


@dataclass(frozen=True, eq=False)
class Matcher:
    """Everyone is compared by their aligned faces, and people enrolled from crops also whole."""

    aligned: Channel
    crops: list[CropChannel]

    @classmethod
    @single_threaded_blas()
    def fit(cls, gallery: Gallery, method: str) -> tuple["Matcher", Diagnostics]:
        labels, crop_sets = gallery.aligned.labels, gallery.crop_sets()
        diagnostics, shots = check_labels(gallery, list(crop_sets.values()))
        folds = list(folds_of(labels, shots))
        confused = [(int(labels[n]), other) for n, other in diagnostics.repeats]
        confused += diagnostics.lookalikes
        with_crops = [person for each in crop_sets.values() for person in each.people]
        aligned_samples, crop_sets = _learnt(gallery, crop_sets, diagnostics, method)

        # Crops and photos come from different cameras, so each kind is its own evidence.
        has_crops = np.isin(aligned_samples.people, with_crops)
        peers = np.where(has_crops, has_crops.sum(), (~has_crops).sum())
        aligned, results = Channel.fit(
            aligned_samples, gallery.descriptors[0], method, folds, confused, peers
        )
        tried = _with([[] for _ in folds], results, 1)
        crops = []
        for size, samples in crop_sets.items():
            peers = np.full(len(samples.people), len(samples.people))
            channel, results = Channel.fit(
                samples, gallery.descriptors[1], method, folds, confused, peers
            )
            weight = 1.0 if gallery.whole_replaces else _best_weight(tried, results, labels)
            if weight:
                crops.append(CropChannel(size, weight, channel))
                tried = _with(tried, results, weight)

        truth, (closeness, scores) = _held_out(tried, labels)
        is_right = closeness.argmax(axis=1) == truth
        right_scores = scores[is_right, truth[is_right]].astype(float).round(3).tolist()
        diagnostics = replace(diagnostics, held_out=len(truth), right_scores=right_scores)
        return cls(aligned, crops), diagnostics

    def ranked_by(self, method: str, gallery: Gallery, diagnostics: Diagnostics) -> "Matcher":
        """What `fit` gives for another method, from what it gave for the default."""
        aligned, crop_sets = _learnt(gallery, gallery.crop_sets(), diagnostics, method)
        crops = [
            each._replace(channel=each.channel.ranked_by(method, crop_sets[each.size]))
            for each in self.crops
            if each.size in crop_sets
        ]
        return Matcher(self.aligned.ranked_by(method, aligned), crops)

    def compare(self, probes: Sequence[Probe]) -> Comparison:
        """Against everyone: both (n, C)."""

        def part(weight: float, channel: Channel, chosen: list[int]) -> tuple[float, Answers]:
            own, descriptor = [probes[n] for n in chosen], channel.descriptor
            comparison = channel.compare(rows_of(own, descriptor), unseen_of(own, descriptor))
            return weight, Answers(np.array(chosen), channel.people, comparison)

        parts, waiting = [], set(range(len(probes)))
        for each in self.crops:
            if fitting := [n for n, p in enumerate(probes) if p.crop and p.crop.fits(each.size)]:
                parts.append(part(each.weight, each.channel, fitting))
                waiting -= set(fitting) if self._serves_all(each) else set()
        if waiting:
            parts.insert(0, part(1, self.aligned, sorted(waiting)))
        return _fused(parts, np.arange(len(probes)), len(self.aligned.people))

    def needs_no_detection(self, size: Size) -> bool:
        """Whether a picture of this size is only ever compared whole."""
        return is_thumbnail(size) and any(
            c.size == size and self._serves_all(c) for c in self.crops
        )

    def has_crops_like(self, crop: Crop) -> bool:
        return any(crop.fits(each.size) for each in self.crops)

    def _serves_all(self, crops: CropChannel) -> bool:
        return crops.weight == 1 and len(crops.channel.people) == len(self.aligned.people)


def _learnt(
    gallery: Gallery, crop_sets: dict[Size, Samples], diagnostics: Diagnostics, method: str
) -> tuple[Samples, dict[Size, Samples]]:
    """Without the doubted photos, whose faces would otherwise pass for their person."""
    doubted = [photo for photo, _ in diagnostics.suspects]

    def sound(samples: Samples) -> Samples:
        return samples.where(~np.isin(samples.photos, doubted))

    are_used = gallery.whole_replaces or method == DEFAULT_METHOD
    crops = {size: sound(samples) for size, samples in crop_sets.items() if are_used}
    return sound(gallery.aligned), {size: each for size, each in crops.items() if len(each)}


Parts = list[tuple[float, Answers]]


def _fused(parts: Iterable[tuple[float, Answers]], photos: Integers, people: int) -> Comparison:
    """Each part takes its weight from what went before. A mean of scores is as safe as each."""
    fused = np.full((2, len(photos), people), -np.inf, np.float32)
    for weight, part in parts:
        cells = np.s_[:, photos.searchsorted(part.photos)[:, None], part.people]
        values = np.array(part.comparison)
        fused[cells] = values if weight == 1 else (1 - weight) * fused[cells] + weight * values
    return Comparison(*fused)


def _with(tried: list[Parts], results: Sequence[Answers | None], weight: float) -> list[Parts]:
    pairs = zip(tried, results, strict=True)
    return [[*parts, (weight, result)] if result else parts for parts, result in pairs]


def _held_out(tried: list[Parts], labels: Integers) -> tuple[Integers, Comparison]:
    """The people in the photos that were tried while they were enrolled, and the answers."""
    people = int(labels[-1]) + 1
    truths, answers = [np.empty(0, int)], [np.empty((2, 0, people), np.float32)]
    for parts in filter(None, tried):
        photos = np.unique(np.concatenate([result.photos for _, result in parts]))
        fused = np.array(_fused(parts, photos, people))
        is_enrolled = np.isfinite(fused[1, np.arange(len(photos)), labels[photos]])
        truths.append(labels[photos[is_enrolled]])
        answers.append(fused[:, is_enrolled])
    return np.concatenate(truths), Comparison(*np.concatenate(answers, axis=1))


def _best_weight(tried: list[Parts], results: Sequence[Answers | None], labels: Integers) -> float:
    """The weight at which held-out photos best beat both the other people and the threshold."""

    def loss(weight: float) -> float:
        truth, (closeness, scores) = _held_out(_with(tried, results, weight), labels)
        own = np.arange(len(truth)), truth
        leads = np.c_[closeness - closeness[own][:, None], LEVEL_SCORE - scores[own]]
        odds = (10 ** np.minimum(leads, 2)).sum(axis=1)
        return float(np.log10(odds).sum() / max(len(truth), 1))

    return min(WEIGHTS, key=loss)
