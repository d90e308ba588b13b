"""Decide which face continues which track, and join tracks into visits.

Position alone never carries a name: a face continues a track only if it looks all but identical.
Any other starts a track of its own and must earn a name. Tracks that prove to show one person are
joined afterwards, so that caution does not split a visit.
"""

from dataclasses import dataclass

import numpy as np

from facelda.faces.geometry import Box, Pixels, separation
from facelda.io.images.read import Picture
from facelda.recognition.gallery import Gallery
from facelda.video.finder import Finder, Look, is_clear
from facelda.video.track import Track, likeness
from facelda.video.visits import Visit

# Scores, as `verify` gives them.
SAME_FACE = 4.0
SAME_STRANGER = 1.5

# Seconds.
LOOK_EVERY = 0.12
SEARCH_FOR = 0.3  # a lost face is sought where it was, and then left to the scans
LONGEST_ABSENCE = 3.0  # from last sight to the end of a visit
SHORTEST_STRANGER = 0.4  # anything briefer is usually a false detection
MOST_INHERITED = 60.0


@dataclass(frozen=True)
class Sighting:
    """One face in one frame.

    Attributes:
        name: the person; None for a stranger, and for anyone in their first moments.
        box: (x, y, width, height) in the upright frame.
    """

    name: str | None
    box: Box


class Tracker:
    def __init__(self, smallest_face: float | None = None) -> None:
        self._finder = Finder(smallest_face)
        self._tracks: list[Track] = []
        self._ended: list[Visit] = []
        self._time = -np.inf
        self._setting: object = None

    def update(
        self, gallery: Gallery, threshold: float, time: float, picture: Picture
    ) -> list[Sighting]:
        """Take in a frame, and return its faces, largest first."""
        setting = gallery.settings, picture.size
        if setting != self._setting or time < self._time:  # nothing earlier can be compared
            self.finish()
        self._setting, self._gallery = setting, gallery
        pixels, open_tracks = picture.pixels, [t for t in self._tracks if not t.is_closed]
        in_view = [track for track in open_tracks if track.last_seen == self._time]
        followed = {t: pose for t in in_view if (pose := t.followed(time, pixels)) is not None}
        fresh = {t: pose for t, pose in followed.items() if time - t.look.time < LOOK_EVERY}
        waiting = [track for track in open_tracks if track not in fresh]
        sought = [t for t in waiting if t in in_view or time - t.last_seen < SEARCH_FOR]
        guesses = [followed.get(track, track.expected(time)) for track in sought]
        guesses += [track.pose for track in sought if track not in followed]  # it may have stopped
        looks = self._finder.looks(gallery, picture, time, guesses, list(fresh.values()))

        owners = _owners(gallery, looks, waiting)
        seen = [self._take(x, owners.get(x), gallery, threshold, pixels) for x in looks]
        for track, pose in followed.items():
            if track not in owners.values() and is_clear(pose, [other.pose for other in seen]):
                track.pose, track.last_seen = pose, time
                seen.append(track)
        for track in seen:
            track.company.update(seen)
        self._time = time
        self._end([t for t in self._tracks if time - t.last_seen > LONGEST_ABSENCE])
        sightings = [Sighting(track.name, _box(track, picture)) for track in seen]
        return sorted(sightings, key=lambda each: -each.box[2] * each.box[3])

    def finish(self) -> None:
        """End every visit."""
        self._end(self._tracks)

    def take_ended(self) -> list[Visit]:
        """The visits that have ended since this was last asked."""
        ended, self._ended = self._ended, []
        return ended

    def _take(
        self, look: Look, track: Track | None, gallery: Gallery, threshold: float, pixels: Pixels
    ) -> Track:
        if track is None:
            track = Track(look)
            self._tracks.append(track)
        if track.last_seen != self._time:
            track.evidence.exposure = max(track.evidence.exposure, self._exposure_at(look))
            if look.time - track.last_seen > SEARCH_FOR:
                track.evidence.interrupt()
        track.evidence.add(look, gallery, threshold)
        if not track.evidence.holds:  # by small steps, the face may have become another's
            track.is_closed, track.last_seen = True, track.evidence.supported
            return self._take(look, None, gallery, threshold, pixels)
        track.see(look, pixels)
        return track

    def _exposure_at(self, look: Look) -> float:
        """A stranger whose track breaks does not win back the chances already used."""
        here = [t for t in self._tracks if t.name is None and separation(t.pose, look.pose) < 1]
        return min(max((t.evidence.exposure for t in here), default=0.0), MOST_INHERITED)

    def _end(self, tracks: list[Track]) -> None:
        for track in sorted(tracks, key=lambda track: track.last_seen):
            others = [other for other in self._tracks if other is not track]
            if heir := next((t for t in others if self._is_one_visit(track, t)), None):
                heir.absorb(track)
            elif visit := _visit(track):
                self._ended.append(visit)
            self._tracks = others
            for other in others:
                other.company.discard(track)

    def _is_one_visit(self, track: Track, later: Track) -> bool:
        if track.name != later.name or later in track.company:
            return False
        if later.first_seen - track.last_seen > LONGEST_ABSENCE:
            return False
        return track.name is not None or bool(
            likeness(self._gallery, track.memory, [later.first, *later.memory]).max()
            >= SAME_STRANGER
        )


def _owners(gallery: Gallery, looks: list[Look], tracks: list[Track]) -> dict[Look, Track]:
    """The track that each look continues, if any; the most alike are paired first."""
    owners: dict[Look, Track] = {}
    # The latest look settles nearly every case, and spares comparing with the others.
    for recall in (lambda track: [track.look], lambda track: track.memory):
        pairs = []
        for track in tracks:
            free = [look for look in looks if look not in owners and track.can_reach(look)]
            if free and track not in owners.values():
                scores = likeness(gallery, free, recall(track)).max(axis=1)
                pairs += [(s, look, track) for s, look in zip(scores, free, strict=True)]
        pairs.sort(key=lambda pair: (-pair[0], separation(pair[1].pose, pair[2].pose)))
        for score, look, track in pairs:
            if score >= SAME_FACE and look not in owners and track not in owners.values():
                owners[look] = track
    return owners


def _visit(track: Track) -> Visit | None:
    is_brief = track.last_seen - track.first_seen < SHORTEST_STRANGER
    if track.name is None and (is_brief or np.isinf(track.evidence.score)):
        return None
    return Visit(track.name, track.first_seen, track.last_seen, track.evidence.score)


def _box(track: Track, picture: Picture) -> Box:
    """The last look's box, moved with the face."""
    x, y, width, height = track.look.box
    right, down = (track.pose - track.look.pose)[:2, 2] * picture.size[0] / picture.pixels.shape[1]
    x = min(max(0, round(x + right)), picture.size[0] - width)
    y = min(max(0, round(y + down)), picture.size[1] - height)
    return x, y, width, height
