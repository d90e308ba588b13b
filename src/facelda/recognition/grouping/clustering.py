"""Average-linkage clustering of the built-in network's embeddings, on a graph of near neighbours.

Two clusters are as alike as the mean cosine between their faces, so one stray face cannot chain
two people together. That mean is the product of the clusters' mean vectors, so no matrix of all
pairs is ever held. An embedding's length tells the face's quality, and is its weight.
"""

import heapq
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from facelda.parallel import Progress
from facelda.recognition.samples import Mask
from facelda.subspace.arrays import Floats, Integers, blocks, squared_norms

LINK = 0.33  # a mean cosine; a tenth less costs 0.15 of precision on LFW, and more 0.5 of recall
CHANCE = 0.05  # more between two single faces: recall on 60 people of CFP from 82.0 to 85.4
GOOD_LENGTH, PENALTY = 7.5, 0.5  # more between poor faces: precision on India from 83.0 to 94.6
POOR_LENGTH = 6.0  # a shorter embedding never links two groups: recall on India from 59.9 to 60.8
# A face also joins a cluster that beats the mean of the next ones, its cohort, by a margin.
MARGIN, COHORT_FLOOR = 0.16, 0.07  # recall on 60 people of CFP from 72.8 to 85.4
NEIGHBOURS = 8


def cluster(
    embeddings: Sequence[Floats] | Floats,
    photos: Sequence[Hashable],
    fixed: Sequence[Sequence[int]] = (),
    progress: Progress | None = None,
) -> list[list[int]]:
    """Divide faces (n, d) into people: lists of row numbers, the longest first.

    Faces with one value in `photos` stay apart. Each list in `fixed` stays together, and apart
    from the other lists. A face that joins nobody is a list of its own.
    """
    if not len(photos):
        return []
    clusters = _Clusters(embeddings, photos)
    is_poor = clusters.weights < POOR_LENGTH
    for faces in fixed:
        first, *others = sorted(faces, key=lambda face: is_poor[face])
        clusters.is_fixed[first] = True
        for face in others:
            (clusters.attach if is_poor[face] > is_poor[first] else clusters.merge)(first, face)
        is_poor[first] = False

    clusters.link(clusters.among(~is_poor), progress)
    clusters.join(clusters.among(is_poor), clusters.among(~is_poor))
    clusters.link(clusters.among(is_poor))  # people with no good face: recall on CMU 14.0 to 15.6
    # Joining the faces that are still alone: recall on 60 people of CFP from 77.6 to 85.4.
    is_lone = (clusters.sizes == 1) & ~clusters.is_fixed
    clusters.join(clusters.among(is_lone), clusters.among(~is_lone))

    members: dict[int, list[int]] = {}
    for face in range(len(embeddings)):
        members.setdefault(clusters.root(face), []).append(face)
    return sorted(members.values(), key=len, reverse=True)


class _Clusters:
    """Disjoint sets of faces. A cluster's values stand at the number of its root face."""

    def __init__(self, embeddings: Sequence[Floats] | Floats, photos: Sequence[Hashable]) -> None:
        self.means = np.array(embeddings, np.float32)
        self.weights = np.sqrt(squared_norms(self.means)).clip(1e-6)
        self.means /= self.weights[:, None]
        self.penalties = PENALTY * np.maximum(GOOD_LENGTH / self.weights - 1, 0)
        self.counts = np.ones(len(photos), np.float32)  # of the faces in the mean
        self.sizes = np.ones(len(photos), int)
        self.is_fixed = np.zeros(len(photos), bool)
        self._photos = [{photo} for photo in photos]
        self._parents = list(range(len(photos)))

    def root(self, face: int) -> int:
        parents = self._parents
        while parents[face] != face:
            parents[face] = parents[parents[face]]
            face = parents[face]
        return face

    def among(self, mask: Mask) -> Integers:
        """The clusters whose roots are in a mask."""
        return np.flatnonzero(mask & (self._parents == np.arange(len(mask))))

    def attach(self, one: int, other: int) -> None:
        """Put `other` into `one`, without changing whom `one` resembles."""
        self._parents[other] = one
        self.sizes[one] += self.sizes[other]
        self.is_fixed[one] |= self.is_fixed[other]
        fewer, more = sorted((self._photos[one], self._photos[other]), key=len)
        more |= fewer
        self._photos[one], self._photos[other] = more, set()

    def merge(self, one: int, other: int) -> None:
        self.attach(one, other)
        self.weights[one] += self.weights[other]
        self.counts[one] += self.counts[other]
        share = self.weights[other] / self.weights[one]
        for values in (self.means, self.penalties):
            values[one] += share * (values[other] - values[one])

    def link(self, roots: Integers, progress: Progress | None = None) -> None:
        """Merge these clusters, the most similar first, until no two are alike."""
        fresh, searched = roots, roots[:0]
        while len(fresh):
            roots, edges = np.r_[searched, fresh], []
            found = self._neighbours(fresh, searched, LINK, is_mutual=True)
            for done, (root, nearest, linkages) in enumerate(found, 1):
                edges += [(-v, n, root) for n, v in zip(nearest, linkages, strict=True)]
                if progress:
                    progress(done, len(fresh))
            before = self.counts[roots]
            self._agglomerate(edges)
            # A burst fills its faces' lists of neighbours, so grown clusters are searched again.
            remains = np.array(self._parents)[roots] == roots
            has_grown = self.counts[roots] > before
            fresh, searched = roots[remains & has_grown], roots[remains & ~has_grown]
            progress = None

    def join(self, faces: Integers, groups: Integers) -> None:
        """Attach each single face to a cluster that it resembles, or that stands out for it."""
        edges = []
        for face, nearest, linkages in self._neighbours(faces, groups, COHORT_FLOOR):
            cohort = [*linkages[1:], *[COHORT_FLOOR] * NEIGHBOURS][: NEIGHBOURS - 1]
            least = min(LINK, sum(cohort) / len(cohort) + MARGIN)
            edges += [(-v, n, face) for n, v in zip(nearest, linkages, strict=True) if v >= least]
        for _, group, face in sorted(edges):
            if self._parents[face] == face and self._may_merge(group, face):
                self.attach(group, face)

    def _agglomerate(self, edges: list[tuple[float, int, int]]) -> None:
        heapq.heapify(edges)
        requeued: set[tuple[int, int]] = set()
        while edges:
            cost, one, other = heapq.heappop(edges)
            requeued.discard((one, other))
            one, other = pair = tuple(sorted((self.root(one), self.root(other))))
            if one == other or pair in requeued:
                continue
            linkage = float(self.means[one] @ self.means[other] - self._penalty(one, other))
            if linkage < LINK or not self._may_merge(one, other):
                continue
            if linkage < -cost - 1e-4:  # one of them has grown since the edge was queued
                requeued.add((one, other))
                heapq.heappush(edges, (-linkage, one, other))
            else:
                self.merge(one, other)

    def _neighbours(
        self, queries: Integers, others: Integers, least: float, *, is_mutual: bool = False
    ) -> Iterator[tuple[int, list[int], list[float]]]:
        """Each of `queries`, its nearest `others` and their linkages, the highest first.

        If `is_mutual`, the queries before it count among the others.
        """
        roots, start = np.r_[others, queries], len(others)
        means = self.means[roots]
        for block in blocks(len(queries), len(roots), at_least=256):
            first, last = start + block.start, start + block.stop
            cosines = means[first:last] @ means[: last if is_mutual else start].T
            for place, row in enumerate(cosines, first):
                root, close = int(roots[place]), np.flatnonzero(row[:place] >= least)
                linkages = row[close] - self._penalty(roots[close], root)
                best = np.flatnonzero(linkages >= least)
                if len(best) > NEIGHBOURS:
                    best = np.argpartition(linkages, -NEIGHBOURS)[-NEIGHBOURS:]
                best = best[np.argsort(-linkages[best])]
                yield root, roots[close[best]].tolist(), linkages[best].tolist()

    def _penalty(self, ones: Integers | int, other: int) -> Floats:
        """Strangers look alike where both faces are poor, and by chance where faces are few."""
        for_quality = np.minimum(self.penalties[ones], self.penalties[other])
        penalty: Floats = for_quality + CHANCE / (self.counts[ones] * self.counts[other])
        return penalty

    def _may_merge(self, one: int, other: int) -> bool:
        are_fixed = self.is_fixed[one] and self.is_fixed[other]
        return not are_fixed and self._photos[one].isdisjoint(self._photos[other])
