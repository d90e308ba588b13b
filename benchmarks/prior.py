"""Measure the prior on which thresholds rest, and write it into the package.

    python -m benchmarks.prior [texture] [pixels] [deep]

Draws galleries of many sizes from the development part of each face set, records what evidence
the other people earn, and fits `TailPrior` to that. The margins are the smallest that keep every
set, at every size of gallery, within the false accept rate. `deep` needs `facelda download deep`.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product

import numpy as np
from scipy.optimize import linprog

from benchmarks.face_sets import development_part
from facelda.imaging.framing import Framing
from facelda.imaging.geometry import placement, sample
from facelda.recognition.calibration import PRIORS_FILE, Tail, TailPrior, size_terms
from facelda.recognition.intake import take_in
from facelda.recognition.matcher import Matcher
from facelda.recognition.photos import Photo, described, labels_of
from facelda.recognition.settings import DEFAULT_METHOD, Settings
from facelda.recognition.trials import Size, Trial, number_shots, run_trials
from facelda.subspace.neighbours import unit_rows

SETS = ("orl", "yale", "yaleb", "lfw")
PEOPLE = (1, 2, 3, 5, 8, 15, 30, 60)
SHOTS = (1, 2, 3, 5, 8)
DRAWS = 60  # galleries of one person from each set; fewer as they grow
LEAST_STRANGERS = 3
RATE = 0.01


@dataclass
class Observation:
    face_set: str
    size: Size
    trials: list[Trial]
    identify: np.ndarray  # the evidence that real strangers earned
    verify: np.ndarray  # and pairs of them

    def own_excesses(self, task: str, prior: TailPrior) -> np.ndarray:
        def evidence(trial):
            return trial.pair_evidence if task == "verify" else trial.evidence[trial.is_stranger]

        return np.concatenate(
            [[], *(prior.expected(t.size).excess(evidence(t)) for t in self.trials)]
        )


def photos_of(face_set: str, settings: Settings) -> list[Photo]:
    album = development_part(face_set)
    step = 2 if face_set == "yaleb" else 1
    pairs = [(name, path) for name, paths in album.items() for path in paths[::step]]
    return take_in(pairs, settings).photos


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
    people = labels_of(photos)
    fit = partial(Matcher.fit, method=DEFAULT_METHOD, descriptor=settings.descriptor)
    for count in (n for n in PEOPLE if n + LEAST_STRANGERS <= people.max() + 1):
        for draw in range(round(DRAWS / count**0.4)):
            chosen = rng.permutation(people.max() + 1)[:count]
            most = SHOTS[draw % len(SHOTS)]
            own = [rng.permutation(np.flatnonzero(people == person))[:most] for person in chosen]
            labels = np.repeat(np.arange(count), [len(each) for each in own])
            enrolled = descriptors[np.concatenate(own)]
            shots = number_shots(enrolled[:, 0], labels, burst)
            matcher = fit(enrolled, labels)
            strangers = rng.permutation(np.flatnonzero(~np.isin(people, chosen)))[:300]
            rows, few = descriptors[strangers, 0], people[strangers[:50]]
            closeness, evidence = matcher.compare(rows)
            yield Observation(
                face_set,
                Size.of(labels, shots),
                run_trials(enrolled, labels, shots, fit),
                evidence[np.arange(len(rows)), closeness.argmax(axis=1)],
                matcher.space.pair_evidence(rows[:50], rows[:50])[few[:, None] < few],
            )


def fit_prior(observations: list[Observation], task: str) -> TailPrior:
    """Regress the tail on the gallery's size; then search the inertias, and solve for margins."""
    terms = np.array([size_terms(each.size) for each in observations])
    evidence = [getattr(each, task) for each in observations]
    tails = [Tail.of(each) for each in evidence]
    in_set = np.array([[each.face_set == name for name in SETS] for each in observations], float)
    in_set = in_set[:, in_set.any(axis=0)]

    def regress(values):
        # Each set has its own intercept, so that the one with the largest galleries cannot pass
        # its level off as an effect of size.
        solution = np.linalg.lstsq(np.hstack([in_set, terms[:, 1:]]), values)[0]
        intercepts, slopes = np.split(solution, [in_set.shape[1]])
        return np.round([intercepts.mean(), *slopes], 4).tolist()

    bare = TailPrior(
        regress([t.level for t in tails]), regress(np.log([t.scale for t in tails])), 1, 1, 0, 0
    )
    excesses = [each.own_excesses(task, bare) for each in observations]
    options = [
        with_margins(
            replace(bare, level_inertia=level, scale_inertia=scale),
            observations,
            evidence,
            excesses,
        )
        for level, scale in product((0.5, 1, 2, 4, 8), (10, 30, 100))
    ]
    return min(options, key=lambda option: option[0])[1]


def with_margins(prior, observations, evidence, excesses) -> tuple[float, TailPrior]:
    """The margins that cost least while no set exceeds the rate at any size, and their cost."""
    shortfalls, thresholds = {}, {}
    for each, values, own in zip(observations, evidence, excesses, strict=True):
        tail, scale = prior.refined(each.size, own), prior.expected(each.size).scale
        threshold = tail.level + tail.scale * np.log(0.1 / RATE)
        group = each.face_set, each.size.people
        shortfalls.setdefault(group, []).append((values - threshold) / scale)
        thresholds.setdefault(group, []).append(threshold / scale)
    needed = np.array([np.quantile(np.concatenate(each), 1 - RATE) for each in shortfalls.values()])
    blindness = np.array(
        [prior.level_inertia / (n - 1 + prior.level_inertia) for _, n in shortfalls]
    )
    effects = np.stack([np.ones_like(blindness), blindness], axis=1)
    margins = linprog(effects.mean(axis=0), A_ub=-effects, b_ub=-needed).x
    cost = np.mean([np.mean(each) for each in thresholds.values()]) + (effects @ margins).mean()
    margin, blind_margin = margins.round(3).tolist()
    return cost, replace(prior, margin=margin, blind_margin=blind_margin)


def print_rates(observations: list[Observation], task: str, prior: TailPrior) -> None:
    named = {}
    for each in observations:
        scores = prior.refined(each.size, each.own_excesses(task, prior)).score(getattr(each, task))
        sizes = named.setdefault(each.face_set, {})
        sizes.setdefault(each.size.people, []).append(np.mean(scores >= -np.log10(RATE)))
    print(f"{task}: percent of strangers accepted, by people enrolled\n{prior}")
    for face_set, sizes in named.items():
        print(f"  {face_set:6}", *(f"{n}: {100 * np.mean(r):.2f} " for n, r in sizes.items()))


def measure(features: str) -> dict:
    rng = np.random.default_rng(0)
    settings = Settings(DEFAULT_METHOD, features, "haar")
    sets = {name: photos_of(name, settings) for name in SETS}
    cosines = [burst_cosine(sets[name], settings, rng) for name in ("orl", "lfw")]
    entry = {"burst_cosine": round(float(np.quantile(np.concatenate(cosines), 0.1)), 4)}
    observations = [
        observation
        for name, photos in sets.items()
        for observation in observe(name, photos, settings, entry["burst_cosine"], rng)
    ]
    for task in ("identify", "verify"):
        prior = fit_prior(observations, task)
        print_rates(observations, task, prior)
        entry[task] = asdict(prior)
    return entry


if __name__ == "__main__":
    for features in sys.argv[1:] or ("texture", "pixels", "deep"):
        print(features)
        entry = measure(features)
        priors = json.loads(PRIORS_FILE.read_text("utf-8")) | {features: entry}
        PRIORS_FILE.write_text(json.dumps(priors, indent=2) + "\n", "utf-8")
