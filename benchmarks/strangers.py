"""The promise about strangers, over a grid of features, gallery sizes and conditions.

    python -m benchmarks.strangers [texture] [deep] [FILE.onnx] [OPTIONS]

Each set is read once, as `evaluate` reads it, and each gallery is fitted as `train` fits it. A
condition is drawn on the enrolled photos and on the strangers' alike. Under "one lamp", the k
photos of a person come from the k nearest lamps of Yale B, and so do the strangers'. Of the 300
people, some have only three photos.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.conditions import CONDITIONS
from benchmarks.face_sets import DATA, album
from benchmarks.memo import remembering
from benchmarks.tables import print_markdown
from facelda.experiments.dataset import Dataset
from facelda.faces.crops import are_alike
from facelda.faces.finder import Finder
from facelda.faces.geometry import affine, separation
from facelda.io.images.read import read_image
from facelda.parallel import map_shares
from facelda.recognition.arguments import labelled_images
from facelda.recognition.calibration import pair_scores
from facelda.recognition.gallery import Gallery
from facelda.recognition.matcher import Matcher
from facelda.recognition.settings import DEFAULT_METHOD, Settings

PEOPLE, PHOTOS = (1, 2, 3, 5, 10, 30, 300), (1, 3, 5)
DRAWS = {1: 40, 2: 40, 3: 30, 5: 24, 10: 20, 30: 12, 300: 1}
LEAST_STRANGERS, MOST_PROBES = 5, 200  # people; photos, for up to 30 enrolled
LAMPS = ((0, 0), (35, 15), (-70, 0), (0, 90), (-130, 20))  # azimuth, elevation


@dataclass(frozen=True)
class Cell:
    """`scores` are the strangers', with `people` 0 for `verify`."""

    condition: str
    people: int
    photos: int
    scores: np.ndarray
    named: float

    def rate(self, score: float) -> float:
        return 100 * np.mean(self.scores >= score)


def direction(azimuth: float, elevation: float) -> np.ndarray:
    a, e = np.radians([azimuth, elevation])
    return np.array([np.sin(a) * np.cos(e), np.cos(a) * np.cos(e), np.sin(e)])


def lamp_of(origin: str) -> np.ndarray:
    return direction(int(origin[-12:-8]), int(origin[-7:-4]))


@cache
def lamps_near(lamp: tuple[int, int], count: int) -> set[str]:
    lamps = {path.name[-12:] for own in album("yaleb").values() for path in own}
    return set(sorted(sorted(lamps), key=lambda each: -lamp_of(each) @ direction(*lamp))[:count])


def degraded(path, condition):
    pixels = read_image(path, color=True).pixels
    detector, middle = (
        Finder("yunet", False).detector,
        affine(*np.divide(pixels.shape[1::-1], 2), 1, 1),
    )
    faces = [each.transform for each in detector.find(pixels, 20)]
    return condition(pixels, min(faces, key=lambda each: separation(middle, each)))


def sources(only: list[str] | None) -> Iterator[tuple[str, list, list]]:
    lfw = album("lfw-aj")
    some = dict([(name, own[:6]) for name, own in lfw.items() if len(own) >= 6][:50])
    many = {name: own[:6] for name, own in lfw.items() if len(own) >= 3}
    many = dict(sorted(many.items(), key=lambda item: -len(item[1]))[:300])
    many |= dict([(name, own) for name, own in lfw.items() if len(own) == 1][:600])
    lit = set().union(*(lamps_near(lamp, 5) for lamp in LAMPS))
    sets = {"ORL": album("orl"), "Yale": album("yale"), "India": album("india"), "LFW": many}
    sets["CMU"] = {name: own[::2] for name, own in album("cmu").items()}
    sets["CFP"] = {name: own[4:12] for name, own in list(album("cfp").items())[:50]}
    sets["Yale B"] = {
        n: [p for p in own if p.name[-12:] in lit] for n, own in album("yaleb").items()
    }
    for title, people in sets.items():
        if only and title not in only:
            continue
        distinct = {p.read_bytes(): (p, name) for name, own in people.items() for p in own}
        yield title, *map(list, zip(*distinct.values(), strict=True))
    for title, people in (("ORL", {n: own[:7] for n, own in sets["ORL"].items()}), ("LFW", some)):
        paths, names = zip(*((p, name) for name, own in people.items() for p in own), strict=True)
        for name, condition in CONDITIONS.items():
            if only and f"{title}, {name}" not in only:
                continue
            images = map_shares(lambda share, c=condition: [degraded(p, c) for p in share], paths)
            yield f"{title}, {name}", images, list(names)


def identify_cell(
    title: str, gallery: Gallery, pool: np.ndarray, people: int, k: int
) -> Cell | None:
    labels = gallery.aligned.labels
    counts = np.bincount(labels[pool])
    eligible = np.flatnonzero(counts >= min(k, 3 if people == 300 else k))
    if (
        not DRAWS[people]
        or len(eligible) < people
        or np.count_nonzero(counts) < people + LEAST_STRANGERS
    ):
        return None
    rng, scores, named = np.random.default_rng(people), [], []
    for draw in range(DRAWS[people]):
        if draw * people % len(eligible) < people:
            eligible = rng.permutation(eligible)
        chosen = np.roll(eligible, -draw * people)[:people]
        own = [rng.permutation(pool[labels[pool] == person]) for person in chosen]
        learnt, order = gallery.selected(np.concatenate([each[:k] for each in own]))
        tests = np.concatenate([each[k : k + 5] for each in own])
        strangers = rng.permutation(pool[~np.isin(labels[pool], chosen)])[
            : MOST_PROBES + 2 * people
        ]
        matcher, _ = Matcher.fit(learnt, DEFAULT_METHOD)
        closeness, found = matcher.compare(gallery.probes(np.r_[tests, strangers]))
        nearest = closeness.argmax(axis=1)
        found = found[np.arange(len(found)), nearest]
        is_right = labels[order[learnt.aligned.starts]][nearest[: len(tests)]] == labels[tests]
        named += (is_right & (found[: len(tests)] >= 2)).tolist()
        scores += found[len(tests) :].tolist()
    return Cell(title, people, k, np.array(scores), 100 * np.mean(named) if named else np.nan)


def verify_cell(title: str, gallery: Gallery, pool: np.ndarray) -> Cell:
    pool = np.sort(np.random.default_rng(0).permutation(pool)[:400])
    crops, labels = [gallery.crops[n] for n in pool], gallery.aligned.labels[pool]
    are_crops = np.array(
        [[gallery.whole_replaces and are_alike(a, b) for b in crops] for a in crops]
    )
    scores = np.zeros(are_crops.shape)
    for samples, descriptor, is_used in zip(
        (gallery.aligned, gallery.whole), gallery.descriptors, (~are_crops, are_crops), strict=True
    ):
        if is_used.any():
            samples = samples[np.isin(samples.photos, pool)]
            one_way, cells = (
                pair_scores(samples.rows, samples, descriptor),
                np.isin(pool, samples.photos),
            )
            cells = np.ix_(cells, cells)
            scores[cells] = np.where(is_used[cells], (one_way + one_way.T) / 2, scores[cells])
    same = scores[(labels[:, None] == labels) & (pool[:, None] < pool)]
    named = 100 * np.mean(same >= 2) if len(same) else np.nan
    return Cell(title, 0, 1, scores[labels[:, None] < labels], named)


def cells_of(features: str, only: list[str] | None) -> Iterator[Cell]:
    settings = Settings.chosen(features=features)
    for title, images, names in sources(only):
        dataset = Dataset.read(labelled_images(images, names), settings, None)
        gallery, everything = dataset.gallery, np.arange(len(dataset.photos))
        pools = {title: dict.fromkeys(PHOTOS, everything)}
        for lamp in LAMPS if title == "Yale B" else ():
            lit = [photo.origin[-12:] for photo in dataset.photos]
            pools[f"one lamp {lamp}"] = {
                k: everything[np.isin(lit, list(lamps_near(lamp, k)))] for k in PHOTOS
            }
        for condition, pool in pools.items():
            yield verify_cell(condition, gallery, pool[1])
            cells = (
                identify_cell(condition, gallery, pool[k], n, k) for n in PEOPLE for k in PHOTOS
            )
            yield from filter(None, cells)


def summary(features: str, cells: list[Cell]) -> Iterator[list[str]]:
    sizes = defaultdict(list)
    for cell in cells:
        sizes[cell.people].append(cell)
    for people, own in sorted(sizes.items()):
        worst = max(own, key=lambda cell: cell.rate(2))
        rates = [[cell.rate(score) for cell in own] for score in (2, 3)]
        yield [
            features,
            str(people or "`verify`"),
            str(len(own)),
            *(f"{np.mean(each):.2f} / {max(each):.2f}" for each in rates),
            worst.condition + (f", k = {worst.photos}" if people else ""),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "features", nargs="*", default=["texture", "deep", str(DATA / "networks/mfn.onnx")]
    )
    parser.add_argument("--cells", action="store_true", help="also print every cell")
    parser.add_argument("--only", action="append", help="a set, such as ORL or 'LFW, blur'")
    parser.add_argument("--people", action="append", type=int, choices=PEOPLE)
    parser.add_argument("--times", type=int, default=1, help="draw so many times the galleries")
    options, rows = parser.parse_args(), []
    os.environ["FACELDA_MODELS"] = str(DATA / "models")
    DRAWS.update({n: options.times * DRAWS[n] * (n in (options.people or PEOPLE)) for n in PEOPLE})
    for features in options.features:
        cells, name = [], os.path.basename(features)  # noqa: PTH119
        with remembering():
            for cell in cells_of(features, options.only):
                cells.append(cell)
                if options.cells:
                    figures = f"{cell.named:.1f} {cell.rate(2):.2f} {cell.rate(3):.2f}"
                    print(
                        name,
                        cell.condition,
                        cell.people,
                        cell.photos,
                        figures,
                        sep=" | ",
                        flush=True,
                    )
        rows += summary(name, cells)
    header = "Features", "People", "Cells", "At 1%: mean / worst", "At 0.1%", "The worst at 1%"
    print_markdown(header, rows)


if __name__ == "__main__":
    main()
