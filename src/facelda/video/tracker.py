"""Decide which face continues which track, and join tracks into visits.

Position alone never carries a name: a face continues a track only if it scores as the same face.
Any other starts a track of its own and must earn a name. Tracks that prove to show one person are
joined before their arrival is reported, so that a broken track does not split a visit.
"""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from facelda.faces.detector import is_clear
from facelda.faces.face import Face
from facelda.faces.geometry import Box, Pixels, separation
from facelda.io.images.read import ImageLike, Picture
from facelda.recognition import pipeline
from facelda.recognition.calibration import threshold_for
from facelda.recognition.model import Model
from facelda.video.observer import Observation, observe
from facelda.video.scanner import Scanner
from facelda.video.track import Track, pair_scores, quality
from facelda.video.visits import Event, Kind

# Scores, as `verify` gives them.
SAME_FACE = 4.0
SAME_STRANGER = 1.5

# Seconds.
OBSERVE_EVERY = 0.12  # following by template in between halves the network's runs
SEARCH_FOR = 0.3  # for a lost face, where it was: with Haar, 63 frames of a real clip and not 53
LONGEST_ABSENCE = 3.0  # from last sight to the end of a visit
SHORTEST_STRANGER = 0.4  # anything briefer is usually a false detection
TIME_FOR_A_NAME = 1.0  # a face that has earned none by then arrives as a stranger
MOST_INHERITED = 60.0


@dataclass(frozen=True)
class Sighting:
    """One face in one frame.

    Attributes:
        name: the person; None for a stranger, and for anyone in their first moments.
        box: (x, y, width, height) in the upright frame.
        visit: its visit's id. A face that proves to continue an open visit takes that one's.
    """

    name: str | None
    box: Box
    visit: str = field(default="", compare=False)


class Tracker:
    def __init__(self, smallest_face: float | None = None) -> None:
        self._scanner = Scanner(smallest_face)
        self._tracks: list[Track] = []
        self._events: list[tuple[Event, Face]] = []
        self._time = -np.inf
        self._conditions: object = None

    def update(self, model: Model, time: float, image: ImageLike) -> list[Sighting]:
        """Take in a frame, and return its faces, largest first."""
        model, picture = model.ready(), pipeline.read(image)
        threshold = threshold_for(model.false_accept_rate)
        conditions = model.settings, picture.size
        if conditions != self._conditions or time < self._time:  # nothing earlier can be compared
            self.finish()
        self._conditions, self._model = conditions, model
        pixels, open_tracks = picture.pixels, [t for t in self._tracks if not t.is_closed]
        in_view = [track for track in open_tracks if track.last_seen == self._time]
        recent = [t for t in in_view if time - t.observation.time < OBSERVE_EVERY]
        followed = {t: at for t in recent if (at := t.followed(time, pixels)) is not None}
        waiting = [track for track in open_tracks if track not in followed]
        sought = [t for t in waiting if t in in_view or time - t.last_seen < SEARCH_FOR]
        # Trying where it last was keeps a runner who stops in 22 of 22 frames, and not in 20.
        guesses = [t.predicted(time) for t in sought] + [t.transform for t in sought]
        observations = observe(model, picture, time, guesses, [*followed.values()], self._scanner)

        matches = _associate(model, observations, waiting)
        seen = [self._extend(x, matches.get(x), model, threshold, pixels) for x in observations]
        for track, transform in followed.items():
            if is_clear(transform, [t.transform for t in seen]):
                track.transform, track.last_seen = transform, time
                seen.append(track)
        for track in seen:
            track.concurrent.update(seen)
        self._time = time
        for track in seen:
            self._announce(track)
        self._end([t for t in self._tracks if time - t.last_seen > LONGEST_ABSENCE])
        sightings = [Sighting(track.name, _box(track, picture), track.visit) for track in seen]
        return sorted(sightings, key=lambda each: -each.box[2] * each.box[3])

    def finish(self) -> None:
        """End every visit."""
        self._end(self._tracks)

    def take_events(self) -> list[tuple[Event, Face]]:
        """Those since this was last asked, each with the best face of its visit so far."""
        events, self._events = self._events, []
        return events

    def _extend(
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
            inherited = self._unnamed_seconds_at(observation)
            track.pooled.unnamed_seconds = max(track.pooled.unnamed_seconds, inherited)
            if observation.time - track.last_seen > SEARCH_FOR:
                track.pooled.interrupt()
        track.pooled.add(observation, model, threshold)
        if not track.pooled.holds:  # by small steps, the face may have become another's
            track.is_closed, track.last_seen = True, track.pooled.last_supported
            return self._extend(observation, None, model, threshold, pixels)
        track.see(observation, pixels)
        track.best = max(track.best, observation, key=partial(quality, model))
        return track

    def _unnamed_seconds_at(self, observation: Observation) -> float:
        """A new track inherits the penalty of an unnamed one in the same place."""
        here = [
            t
            for t in self._tracks
            if t.name is None and separation(t.transform, observation.transform) < 1
        ]
        return min(max((t.pooled.unnamed_seconds for t in here), default=0.0), MOST_INHERITED)

    def _announce(self, track: Track) -> None:
        """Report a track in view that has earned a name, or has had its time to."""
        if track.reported == ("name" if track.name else "stranger"):
            return
        is_due = self._time - track.first_seen >= TIME_FOR_A_NAME and _is_visitor(track)
        if not track.name and not is_due:
            return
        for earlier in [t for t in self._tracks if t.last_seen < self._time]:
            if self._is_one_visit(earlier, track):
                track.merge(earlier, self._model)
                self._forget(earlier)
        # Someone who has just turned away is given until their visit ends to be named again.
        if track.name or not any(t.name and self._may_be(t, track) for t in self._tracks):
            self._emit_arrival(track)

    def _end(self, tracks: list[Track]) -> None:
        for track in sorted(tracks, key=lambda track: track.last_seen):
            self._forget(track)
            if successor := next((t for t in self._tracks if self._is_one_visit(track, t)), None):
                successor.merge(track, self._model)
            elif track.reported != "nothing" or _is_visitor(track):
                self._emit_arrival(track)
                self._emit("left", track)

    def _forget(self, track: Track) -> None:
        self._tracks = [other for other in self._tracks if other is not track]
        for other in self._tracks:
            other.concurrent.discard(track)

    def _emit_arrival(self, track: Track) -> None:
        if track.reported == "nothing":
            self._emit("arrived", track)
        elif track.reported == "stranger" and track.name:
            self._emit("named", track)
        track.reported = "name" if track.name else "stranger"

    def _emit(self, kind: Kind, track: Track) -> None:
        score, times = float(track.pooled.score), (self._time, track.first_seen, track.last_seen)
        assert track.best.probe.face
        event = Event(kind, track.visit, track.name, score, *times)
        self._events.append((event, track.best.probe.face))

    def _is_one_visit(self, track: Track, later: Track) -> bool:
        # Each arrival must get its own departure.
        if "nothing" not in (track.reported, later.reported):
            return False
        if track.name and later.name:
            return track.name == later.name and _may_follow(track, later)
        return track.name == later.name and self._may_be(track, later)

    def _may_be(self, track: Track, later: Track) -> bool:
        """Whether a later track resembles this one, and could be its continuation."""
        return _may_follow(track, later) and bool(
            pair_scores(self._model, track.memory, [later.first, *later.memory]).max()
            >= SAME_STRANGER
        )


def _may_follow(track: Track, later: Track) -> bool:
    return later not in track.concurrent and later.first_seen - track.last_seen <= LONGEST_ABSENCE


def _is_visitor(track: Track) -> bool:
    is_brief = track.last_seen - track.first_seen < SHORTEST_STRANGER
    return track.name is not None or not (is_brief or np.isinf(track.pooled.score))


def _associate(
    model: Model, observations: list[Observation], tracks: list[Track]
) -> dict[Observation, Track]:
    """The track that each observation continues, if any; the most alike are paired first."""
    if not observations or not tracks:
        return {}
    scores = pair_scores(model, observations, [track.observation for track in tracks])
    pairs = [(score, observations[i], tracks[j]) for (i, j), score in np.ndenumerate(scores)]
    pairs.sort(key=lambda pair: (-pair[0], separation(pair[1].transform, pair[2].transform)))
    matches: dict[Observation, Track] = {}
    for score, observation, track in pairs:
        if score >= SAME_FACE and observation not in matches and track not in matches.values():
            matches[observation] = track
    return matches


def _box(track: Track, picture: Picture) -> Box:
    """The last observation's box, moved with the face."""
    x, y, width, height = track.observation.box
    scale = picture.size[0] / picture.pixels.shape[1]
    right, down = scale * (track.transform - track.observation.transform)[:2, 2]
    x = min(max(0, round(x + right)), picture.size[0] - width)
    y = min(max(0, round(y + down)), picture.size[1] - height)
    return x, y, width, height
