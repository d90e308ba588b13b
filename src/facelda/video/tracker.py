"""Decide which face continues which track, and join tracks into visits.

Position alone never carries a name: a face continues a track only if it looks all but identical.
Any other starts a track of its own and must earn a name. Tracks that prove to show one person are
joined afterwards, so that caution does not split a visit.
"""

from dataclasses import dataclass

import numpy as np

from facelda.faces.detector import is_clear
from facelda.faces.geometry import Box, Pixels, separation
from facelda.io.images.read import ImageLike, Picture
from facelda.recognition import pipeline
from facelda.recognition.calibration import threshold_for
from facelda.recognition.model import Model
from facelda.video.observer import Observation, Observer
from facelda.video.track import Track, pair_scores
from facelda.video.visits import Visit

# Scores, as `verify` gives them.
SAME_FACE = 4.0
SAME_STRANGER = 1.5

# Seconds.
OBSERVE_EVERY = 0.12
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
        self._observer = Observer(smallest_face)
        self._tracks: list[Track] = []
        self._ended: list[Visit] = []
        self._time = -np.inf
        self._setting: object = None

    def update(self, model: Model, time: float, image: ImageLike) -> list[Sighting]:
        """Take in a frame, and return its faces, largest first."""
        model, picture = model.ready(), pipeline.read(image)
        threshold = threshold_for(model.false_accept_rate)
        setting = model.settings, picture.size
        if setting != self._setting or time < self._time:  # nothing earlier can be compared
            self.finish()
        self._setting, self._model = setting, model
        pixels, open_tracks = picture.pixels, [t for t in self._tracks if not t.is_closed]
        in_view = [track for track in open_tracks if track.last_seen == self._time]
        followed = {
            t: transform for t in in_view if (transform := t.followed(time, pixels)) is not None
        }
        fresh = {
            t: transform
            for t, transform in followed.items()
            if time - t.observation.time < OBSERVE_EVERY
        }
        waiting = [track for track in open_tracks if track not in fresh]
        sought = [t for t in waiting if t in in_view or time - t.last_seen < SEARCH_FOR]
        guesses = [followed.get(track, track.expected(time)) for track in sought]
        guesses += [
            track.transform for track in sought if track not in followed
        ]  # it may have stopped
        observations = self._observer.observe(model, picture, time, guesses, list(fresh.values()))

        owners = _owners(model, observations, waiting)
        seen = [self._take(x, owners.get(x), model, threshold, pixels) for x in observations]
        for track, transform in followed.items():
            if track not in owners.values() and is_clear(
                transform, [other.transform for other in seen]
            ):
                track.transform, track.last_seen = transform, time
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
        self,
        observation: Observation,
        track: Track | None,
        model: Model,
        threshold: float,
        pixels: Pixels,
    ) -> Track:
        if track is None:
            track = Track(observation)
            self._tracks.append(track)
        if track.last_seen != self._time:
            track.pooled.exposure = max(track.pooled.exposure, self._exposure_at(observation))
            if observation.time - track.last_seen > SEARCH_FOR:
                track.pooled.interrupt()
        track.pooled.add(observation, model, threshold)
        if not track.pooled.holds:  # by small steps, the face may have become another's
            track.is_closed, track.last_seen = True, track.pooled.supported
            return self._take(observation, None, model, threshold, pixels)
        track.see(observation, pixels)
        return track

    def _exposure_at(self, observation: Observation) -> float:
        """A stranger whose track breaks does not win back the chances already used."""
        here = [
            t
            for t in self._tracks
            if t.name is None and separation(t.transform, observation.transform) < 1
        ]
        return min(max((t.pooled.exposure for t in here), default=0.0), MOST_INHERITED)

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
            pair_scores(self._model, track.memory, [later.first, *later.memory]).max()
            >= SAME_STRANGER
        )


def _owners(
    model: Model, observations: list[Observation], tracks: list[Track]
) -> dict[Observation, Track]:
    """The track that each observation continues, if any; the most alike are paired first."""
    owners: dict[Observation, Track] = {}
    # The latest observation settles nearly every case, and spares comparing with the others.
    for recall in (lambda track: [track.observation], lambda track: track.memory):
        pairs = []
        for track in tracks:
            free = [
                observation
                for observation in observations
                if observation not in owners and track.can_reach(observation)
            ]
            if free and track not in owners.values():
                scores = pair_scores(model, free, recall(track)).max(axis=1)
                pairs += [
                    (s, observation, track) for s, observation in zip(scores, free, strict=True)
                ]
        pairs.sort(key=lambda pair: (-pair[0], separation(pair[1].transform, pair[2].transform)))
        for score, observation, track in pairs:
            if score >= SAME_FACE and observation not in owners and track not in owners.values():
                owners[observation] = track
    return owners


def _visit(track: Track) -> Visit | None:
    is_brief = track.last_seen - track.first_seen < SHORTEST_STRANGER
    if track.name is None and (is_brief or np.isinf(track.pooled.score)):
        return None
    return Visit(track.name, track.first_seen, track.last_seen, track.pooled.score)


def _box(track: Track, picture: Picture) -> Box:
    """The last observation's box, moved with the face."""
    x, y, width, height = track.observation.box
    right, down = (
        (track.transform - track.observation.transform)[:2, 2]
        * picture.size[0]
        / picture.pixels.shape[1]
    )
    x = min(max(0, round(x + right)), picture.size[0] - width)
    y = min(max(0, round(y + down)), picture.size[1] - height)
    return x, y, width, height
