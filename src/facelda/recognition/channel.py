"""One descriptor's comparison of faces with the people who are enrolled in it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from facelda.descriptors.descriptor import Descriptor
from facelda.parallel import map_shares
from facelda.recognition.calibration import ImpostorDistribution, photo_scores
from facelda.recognition.folds import Fold
from facelda.recognition.neighbours import Neighbours
from facelda.recognition.samples import Samples
from facelda.recognition.scorer import Scorer
from facelda.recognition.settings import DEFAULT_METHOD
from facelda.recognition.trust import FEW_PEOPLE, trust_in, typicality
from facelda.subspace.arrays import Floats, Integers

UNCALIBRATED = ImpostorDistribution(0, 1)  # it only ranks
FULL_TRUST = 0.99  # above it, photo scores change little and take a third of identify's time
SHORTLIST = 10  # only the nearest get photo scores: a third less time among 1,000 people


class Comparison(NamedTuple):
    """Faces against people, both (n, C). Closeness says who is nearest, and the score whether."""

    closeness: Floats
    scores: Floats


class _Measures(NamedTuple):
    """The same before the distribution is known. `closeness` is that of another method."""

    similarities: Floats
    photo_scores: Floats
    trust: Floats
    closeness: Floats | None

    def calibrated(self, distribution: ImpostorDistribution) -> Comparison:
        closeness = distribution.scores(self.similarities)
        scores = self.trust * closeness + (1 - self.trust) * self.photo_scores
        if self.closeness is not None:
            return Comparison(self.closeness, scores)
        # The scorer alone ranks, but its first takes its score, so that channels compare.
        each, nearest = np.arange(len(scores)), closeness.argmax(axis=1)
        closeness += (scores[each, nearest] - closeness[each, nearest])[:, None]
        return Comparison(closeness, scores)


@dataclass(frozen=True, eq=False)
class Answers:
    """A channel's answers to one fold's `photos`, with a column for each of `people`."""

    photos: Integers
    people: Integers
    comparison: Comparison


@dataclass(frozen=True, eq=False)
class Channel:
    """
    Attributes:
        people: (C,), the model's numbers for the channel's columns.
        distribution: the impostor distribution of the scorer's similarities.
        trust: (C,), the weight of that for each person. The rest goes to their photo score.
        exemplars: the photos of those for whom it is under 1.
        neighbours: for another method than the default.
    """

    descriptor: Descriptor
    people: Integers
    scorer: Scorer
    distribution: ImpostorDistribution
    trust: Floats
    exemplars: Samples
    neighbours: Neighbours | None = None

    @classmethod
    def fit(
        cls,
        samples: Samples,
        descriptor: Descriptor,
        method: str,
        folds: Sequence[Fold],
        alike: Collection[tuple[int, int]],
        peers: Integers,
    ) -> tuple["Channel", list[Answers | None]]:
        """The channel, calibrated on the folds, and its answers in each.

        The pairs of people in `alike` may be one person, so neither is a stranger to the other.
        `peers` (C,) counts the people who were enrolled from the same kind of picture as each.
        """
        tuning, count = descriptor.tuning, len(samples.people)
        trust = typicality(samples, tuning) * trust_in(peers, samples, descriptor)
        trust[trust > FULL_TRUST] = 1

        def uncalibrated(kept: Samples) -> "Channel":
            own = trust[np.searchsorted(samples.people, kept.people)]
            scorer, exemplars = Scorer.fit(kept, tuning, samples), kept.where(own[kept.classes] < 1)
            channel = cls(descriptor, kept.people, scorer, UNCALIBRATED, own, exemplars)
            return channel.ranked_by(method, kept)

        def run(fold: Fold) -> tuple["Channel", Samples, _Measures] | None:
            is_kept, probes = fold.kept[samples.photos], samples[fold.probes[samples.photos]]
            if not is_kept.any() or not (len(probes) or fold is whole):
                return None
            channel = uncalibrated(samples.where(is_kept))
            return channel, probes, channel._measure(probes.rows)

        # The final fit is a fold that keeps everything, so it shares the cores with the others.
        everything = np.ones(samples.photos.max() + 1, bool)
        whole = Fold(everything, ~everything)
        last, *runs = map_shares(lambda share: list(map(run, share)), [whole, *folds])
        assert last
        final = last[0]
        impostors = np.concatenate([[], *(_impostors(*each, alike) for each in runs if each)])
        genuine = np.concatenate([[], *(_genuine(*each) for each in runs if each)])
        if (distribution := ImpostorDistribution.fit(impostors, genuine, count)) is None:
            distribution, final = UNCALIBRATED, replace(final, trust=0 * trust, exemplars=samples)
        return replace(final, distribution=distribution), [
            each and Answers(each[1].photos, each[0].people, each[2].calibrated(distribution))
            for each in runs
        ]

    def ranked_by(self, method: str, samples: Samples) -> "Channel":
        """With that method, fitted to the channel's own samples, deciding who is nearest."""
        if method == DEFAULT_METHOD or not self.scorer.axes.shape[1]:  # or nobody to tell apart
            return self
        return replace(self, neighbours=Neighbours.fit(samples, method, self.descriptor.shape))

    def compare(self, rows: Floats, unseen: Floats | float = 0) -> Comparison:
        return self._measure(rows, unseen).calibrated(self.distribution)

    def _measure(self, rows: Floats, unseen: Floats | float = 0) -> _Measures:
        similarities = self.scorer.similarities(self.scorer.imputed(rows, unseen))
        # The far people keep their gallery score, if there is one.
        last = -min(SHORTLIST, len(self.people)) if self.trust.any() else 0
        is_near = similarities >= np.partition(similarities, last, axis=1)[:, last, None]
        trust = np.where(is_near, self.trust, np.float32(1))
        by_photo = np.zeros_like(similarities)
        is_asked = np.asarray((trust < 1).any(axis=0))
        if is_asked.any():
            exemplars = self.exemplars.where(is_asked[self.trust < 1][self.exemplars.classes])
            # The mean of a few people is too like each of them. Imputing names 5 points more.
            whole = self.scorer.imputed(rows, unseen * max(1 - FEW_PEOPLE / len(self.people), 0))
            rivals = is_near[:, is_asked]
            by_photo[:, is_asked] = photo_scores(whole, exemplars, self.descriptor, rivals)
        closeness = self.neighbours.closeness(rows) if self.neighbours else None
        return _Measures(similarities, by_photo, trust, closeness)


def _genuine(channel: Channel, probes: Samples, measures: _Measures) -> Floats:
    genuine: Floats = measures.similarities[probes.labels[:, None] == channel.people]
    return genuine


def _impostors(
    channel: Channel, probes: Samples, measures: _Measures, alike: Collection[tuple[int, int]]
) -> Floats:
    is_stranger = ~np.isin(probes.labels, channel.people)
    labels = probes.labels[is_stranger]
    is_impostor = np.tile(channel.trust > 0, (len(labels), 1))
    for one, other in alike:
        is_impostor[np.ix_(labels == one, channel.people == other)] = False
        is_impostor[np.ix_(labels == other, channel.people == one)] = False
    impostors: Floats = measures.similarities[is_stranger][is_impostor]
    return impostors
