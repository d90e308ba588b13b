"""Measure the prior on which thresholds rest, and write it into the package.

    python -m benchmarks.prior [texture] [pixels] [deep]

Draws galleries of many sizes from the development part of each face set, records what evidence
the other people earn, and fits `TailPrior` to that. The margins are the smallest that keep every
set, in every band of gallery sizes, near or under the false accept rate.

`deep` needs `facelda download deep`.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import groupby, product

import numpy as np

from benchmarks.face_sets import development_part
from facelda.faces.framing import Framing
from facelda.faces.geometry import placement, sample
from facelda.recognition.calibration import PRIORS_FILE, TAIL_SHARE, Tail, TailPrior, size_terms
from facelda.recognition.intake import take_in
from facelda.recognition.matcher import Matcher
from facelda.recognition.photos import Photo, described, labels_of
from facelda.recognition.settings import DEFAULT_METHOD, Settings
from facelda.recognition.trials import Size, Trial, number_shots, run_trials
from facelda.subspace.neighbours import unit_rows

SETS = ("orl", "yale", "yaleb", "cmu", "lfw")
PEOPLE = (1, 2, 3, 5, 8, 15, 30, 60)
BANDS = (1, 3, 8, 15, 60)  # the largest size in each; one for each of MARGIN_SIZES
SHOTS = (1, 2, 3, 5, 8)
DRAWS = 120  # galleries of one person from each set; fewer as they grow
LEAST_STRANGERS = 3
RATE = 0.01
# What the worst set may reach in each band. Larger galleries leave few people to be strangers, and
# one pair of lookalikes then decides the rate, so they are held lower.
LIMITS = (0.014, 0.014, 0.014, 0.006, 0.008)


@dataclass
class Observation:
    """A gallery's trials on itself, and the evidence that unseen photos then earned, by task."""

    face_set: str
    size: Size
    trials: list[Trial]
    strangers: dict[str, np.ndarray]
    enrolled: dict[str, np.ndarray]

    def excesses(self, prior: TailPrior, evidence_of) -> np.ndarray:
        each = [prior.expected(trial.size).excess(evidence_of(trial)) for trial in self.trials]
        return np.concatenate([[], *each])

    @property
    def group(self) -> tuple[str, int]:
        return self.face_set, BANDS[np.searchsorted(BANDS, self.size.people)]


def photos_of(face_set: str, settings: Settings) -> list[Photo]:
    album = development_part(face_set)
    step = 2 if face_set == "yaleb" else 1
    pairs = [(name, path) for name, paths in album.items() for path in paths[::step]]
    photos = take_in(pairs, settings).photos
    counts = Counter(photo.name for photo in photos)
    return [photo for photo in photos if counts[photo.name] > 1]


def burst_cosine(photos: list[Photo], settings: Settings, rng: np.random.Generator) -> np.ndarray:
    """The cosines between faces and their next frames: moved a little, with sensor noise."""
    frames = []
    for photo in photos:
        side = len(photo.face.chip)
        x, y = rng.normal(side / 2, 0.004 * side, 2)
        chip = sample(photo.face.chip, placement(x, y, side, side), side)
        chip = np.clip(chip + rng.normal(0, 1.5, chip.shape), 0, 255).astype(np.uint8)
        frames.append(Photo.of(photo.name, "", replace(photo.face, chip=chip)))
    framing = Framing.of([photo.face for photo in photos], settings.detector)
    frames = described(frames, settings.descriptor, framing)
    one, other = (
        unit_rows(np.array([photo.descriptors[0] for photo in each], np.float32))
        for each in (photos, frames)
    )
    return (one * other).sum(axis=1)


def observe(face_set, photos, settings, burst, rng) -> Iterator[Observation]:
    descriptors = np.array([photo.descriptors for photo in photos], np.float32)
    rows, people = descriptors[:, 0], labels_of(photos)
    fit = partial(Matcher.fit, method=DEFAULT_METHOD, descriptor=settings.descriptor)
    for count in (n for n in PEOPLE if n + LEAST_STRANGERS <= people.max() + 1):
        for draw in range(round(DRAWS / count**0.4)):
            chosen = rng.permutation(people.max() + 1)[:count]
            own = [rng.permutation(np.flatnonzero(people == person)) for person in chosen]
            probes = [each[0] for each in own]
            own = [each[1 : 1 + SHOTS[draw % len(SHOTS)]] for each in own]
            labels = np.repeat(np.arange(count), [len(each) for each in own])
            enrolled = descriptors[np.concatenate(own)]
            shots = number_shots(enrolled[:, 0], labels, burst)
            matcher = fit(enrolled, labels)

            strangers = rng.permutation(np.flatnonzero(~np.isin(people, chosen)))[:300]
            closeness, evidence = matcher.compare(rows[strangers])
            few = strangers[:60]
            pairs = matcher.space.pair_evidence(rows[few], rows[few])
            yield Observation(
                face_set,
                Size.of(labels, shots),
                run_trials(enrolled, labels, shots, fit),
                strangers={
                    "identify": evidence[np.arange(len(evidence)), closeness.argmax(axis=1)],
                    "verify": pairs[people[few, None] < people[few]],
                },
                enrolled={
                    "identify": np.diag(matcher.compare(rows[probes])[1]),
                    "verify": pairs[(people[few, None] == people[few]) & (few[:, None] < few)],
                },
            )


def regressed(observations: list[Observation], task: str) -> TailPrior:
    """The tail as a function of the gallery's size, with no margins yet."""
    terms = np.array([size_terms(each.size)[1:] for each in observations])
    # Each set has its own intercept, so that the one with the largest galleries cannot pass its
    # level off as an effect of size.
    names = sorted({each.face_set for each in observations})
    in_set = np.array([[each.face_set == name for name in names] for each in observations])
    tails = [Tail.of(each.strangers[task]) for each in observations]
    targets = [(tail.level, np.log(tail.scale)) for tail in tails]
    intercepts, slopes = np.split(
        np.linalg.lstsq(np.hstack([in_set, terms]), targets)[0], [len(names)]
    )
    level, log_scale = np.vstack([intercepts.mean(axis=0), slopes]).T.round(4).tolist()
    return TailPrior(level, log_scale, 1, [0] * len(BANDS), 0)


class Search:
    """For one task, the inertia and margins that accept the most of the right people."""

    def __init__(self, observations: list[Observation], task: str, identify: TailPrior) -> None:
        self.task, self.bare = task, regressed(observations, task)
        self.groups = defaultdict(list)
        for each in observations:
            own = each.excesses(
                self.bare,
                lambda t: t.pair_evidence if task == "verify" else t.evidence[t.is_stranger],
            )
            genuine = each.excesses(identify, lambda t: t.own_evidence[~t.is_stranger])
            self.groups[each.group].append((each, own[:: len(own) // 1000 + 1], genuine))

    def surpluses(self, prior: TailPrior) -> dict:
        """By group: how many scales above the threshold strangers were, and the right people."""
        found = {}
        for group, members in self.groups.items():
            strangers, enrolled = [], []
            for each, own, genuine in members:
                tail, scale = (
                    prior.refined(each.size, own, genuine),
                    prior.expected(each.size).scale,
                )
                threshold = tail.level + tail.scale * np.log(TAIL_SHARE / RATE)
                strangers.append((each.strangers[self.task] - threshold) / scale)
                enrolled.append((each.enrolled[self.task] - threshold) / scale)
            found[group] = np.concatenate(strangers), np.concatenate(enrolled)
        return found

    def with_margins(self, prior: TailPrior) -> TailPrior:
        """In each band of sizes, the least margin that keeps the worst set within its limit."""
        for _ in range(3):  # a margin reaches into the bands beside its own
            surpluses, margins = self.surpluses(prior), []
            for band, limit, margin in zip(BANDS, LIMITS, prior.margins, strict=True):
                sets = [strangers for (_, b), (strangers, _) in surpluses.items() if b == band]
                margins.append(
                    round(margin + float(max(np.quantile(s, 1 - limit) for s in sets)), 3)
                )
            prior = replace(prior, margins=margins)
        return prior

    def best(self) -> TailPrior:
        priors = [
            self.with_margins(replace(self.bare, inertia=inertia, ease_margin=ease))
            for inertia, ease in product((4, 8, 16), (0, 0.1, 0.2, 0.3, 0.4))
        ]
        return max(priors, key=self.share_accepted)

    def share_accepted(self, prior: TailPrior) -> float:
        return np.mean([np.mean(enrolled >= 0) for _, enrolled in self.surpluses(prior).values()])

    def print_rates(self, prior: TailPrior) -> None:
        print(f"{self.task}: percent accepted of strangers / of the right people, by gallery size")
        for face_set, groups in groupby(self.surpluses(prior).items(), lambda item: item[0][0]):
            cells = [
                f"to {g[1]}: {np.mean(s >= 0):.1%} / {np.mean(e >= 0):.0%}" for g, (s, e) in groups
            ]
            print(f"  {face_set:6}", " | ".join(cells))


def measure(features: str) -> dict:
    rng = np.random.default_rng(0)
    settings = Settings(DEFAULT_METHOD, features, "haar")
    # CMU's faces are too small for the network, and get a discount of their own.
    sets = {n: photos_of(n, settings) for n in SETS if (n, features) != ("cmu", "deep")}
    cosines = [burst_cosine(sets[name], settings, rng) for name in ("orl", "lfw")]
    entry = {"burst_cosine": round(float(np.quantile(np.concatenate(cosines), 0.1)), 4)}
    observations = [
        observation
        for name, photos in sets.items()
        for observation in observe(name, photos, settings, entry["burst_cosine"], rng)
    ]
    for task in ("identify", "verify"):
        search = Search(observations, task, regressed(observations, "identify"))
        prior = search.best()
        search.print_rates(prior)
        entry[task] = asdict(prior)
    return entry


if __name__ == "__main__":
    for features in sys.argv[1:] or ("texture", "pixels", "deep"):
        print(features)
        entry = measure(features)
        priors = json.loads(PRIORS_FILE.read_text("utf-8")) | {features: entry}
        PRIORS_FILE.write_text(json.dumps(priors, indent=2) + "\n", "utf-8")
