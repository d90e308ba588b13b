"""facelda beside its peers, on the same splits of the public face sets.

    python -m benchmarks.accuracy [--repeats 10] [--only TOOL]... [--table TABLE]...

facelda runs through its public interface, from the files. Identical files count once. A photo in
which it finds no face is an error. In a photo with several faces the most central is judged.
"""

import argparse
import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks import peers
from benchmarks.face_sets import DATA, Album, album, lfw_32, with_five
from benchmarks.memo import remembering
from benchmarks.tables import print_markdown
from facelda import Recognizer, find_faces
from facelda.faces.geometry import box_region, sample
from facelda.io.images.read import read_image

CROP_SETS = ("orl", "yaleb", "india", "cmu")
CLOSED = (
    *((face_set, k) for face_set in ("orl", "yale", "yaleb") for k in (2, 5)),
    *(("india", 2), ("cmu", 2), ("lfw", 4)),
)
OPEN = (("orl", 20, 5), *((s, n, 5) for s in ("orl", "yale") for n in (1, 2, 3)), ("lfw", 32, 4))
MOST_TESTED = 12  # photos of one person in one split
TITLES = {"orl": "ORL", "yale": "Yale", "yaleb": "Yale B", "india": "India", "cmu": "CMU"}
TITLES["lfw"] = "LFW-32"
PLAIN_THRESHOLD = 0.35

Labelled = list[tuple[str, Path]]
# For each probe: the nearest person, and whether the tool would give that name.
Answers = list[tuple[str | None, bool]]
Tool = Callable[[Labelled, list[Path]], Answers]


@cache
def people_of(face_set: str) -> tuple[Album, list[Path]]:
    """Those who may be enrolled, and the photos of those who never are."""
    people, others = lfw_32() if face_set == "lfw" else (album(face_set), {})
    distinct = {n: list({p.read_bytes(): p for p in paths}.values()) for n, paths in people.items()}
    return distinct, [path for paths in others.values() for path in paths]


def splits(face_set: str, count: int | None, k: int, repeats: int) -> Iterator[tuple]:
    """Training photos, the same people's other photos, and strangers' photos."""
    people, outsiders = people_of(face_set)
    rng = np.random.default_rng(2027)
    for _ in range(repeats):
        chosen = rng.permutation(list(people))[:count].tolist()
        shuffled = {name: rng.permutation(people[name]) for name in chosen}
        train, test = (
            [(name, path) for name in chosen for path in shuffled[name][part]]
            for part in (slice(k), slice(k, k + MOST_TESTED))
        )
        others = [path for name in people if name not in chosen for path in people[name]]
        others = rng.permutation(others).tolist()[: 40 * (count or 0) + 60]
        yield train, test, others + outsiders if count else []


def off_centre(box, size) -> float:
    return np.hypot(box[0] + (box[2] - size[0]) / 2, box[1] + (box[3] - size[1]) / 2)


def central(faces: list, path: Path):
    size = _size(path)
    return min(faces, key=lambda face: off_centre(face.box, size), default=None)


@cache
def _size(path: Path) -> tuple[int, int]:
    return read_image(path).size


def facelda(train: Labelled, probes: list[Path], weights: Path, **options) -> Answers:
    os.environ["FACELDA_MODELS"] = str(weights)
    names, paths = zip(*train, strict=True)
    with remembering():
        recognizer = Recognizer.train(paths, names, **options)
        matches = map(central, recognizer.identify_many(probes), probes)
        return [(m.nearest, m.name is not None) if m else (None, False) for m in matches]


@cache
def embedding(path: Path) -> np.ndarray:
    with remembering():
        face = central(find_faces(path), path)
    return face.embedding if face else np.zeros(512)


def plain_network(train: Labelled, probes: list[Path]) -> Answers:
    """The cosine to each person's mean, on facelda's own alignment."""
    os.environ["FACELDA_MODELS"] = str(DATA / "models")
    names, labels = np.unique([name for name, _ in train], return_inverse=True)
    means = np.zeros((len(names), 512))
    np.add.at(means, labels, [embedding(path) for _, path in train])
    means /= np.linalg.norm(means, axis=1, keepdims=True) + 1e-9
    cosines = np.array([embedding(path) for path in probes]) @ means.T
    return [(names[row.argmax()], row.max() >= PLAIN_THRESHOLD) for row in cosines]


@cache
def crop(path: Path) -> np.ndarray:
    """For the peers that find no faces themselves: a crop as it is, or Haar's box at 100 × 100."""
    picture = read_image(path)
    if path.parents[1].name in CROP_SETS:
        return picture.pixels
    face = central(find_faces(path, features="texture", detector="haar"), path)
    return sample(picture.pixels, box_region(*(face.box if face else (0, 0, *picture.size))), 100)


def opencv(train: Labelled, probes: list[Path], create) -> Answers:
    names, labels = np.unique([name for name, _ in train], return_inverse=True)
    model = create()
    model.train([crop(path) for _, path in train], labels)
    return [(names[model.predict(crop(path))[0]], True) for path in probes]


def scikit_learn(train: Labelled, probes: list[Path]) -> Answers:
    rows = np.array([crop(path).ravel() for path in (*(p for _, p in train), *probes)], float)
    model = LinearDiscriminantAnalysis().fit(rows[: len(train)], [name for name, _ in train])
    return [(name, True) for name in model.predict(rows[len(train) :])]


_encodings = {}


def face_recognition(train: Labelled, probes: list[Path]) -> Answers:
    paths = [*(path for _, path in train), *probes]
    new = [path for path in paths if path not in _encodings]
    encoded = Parallel(-1)(delayed(peers.detect_and_encode)(path, every_face=False) for path in new)
    _encodings.update(zip(new, encoded, strict=True))
    known, unknown = np.split(np.array([_encodings[path][0] for path in paths]), [len(train)])
    distances = np.linalg.norm(unknown[:, None] - known, axis=2)
    return [(train[row.argmin()][0], row.min() <= peers.TOLERANCE) for row in distances]


REJECTING: dict[str, Tool] = {
    "deep": partial(facelda, weights=DATA / "models"),
    "plain network": plain_network,
    "texture, Haar": partial(facelda, weights=DATA / "no-weights"),
    "texture, YuNet": partial(facelda, weights=DATA / "models", features="texture"),
    "face_recognition": face_recognition,
}
TOOLS = REJECTING | {name: partial(opencv, create=create) for name, create in peers.OPENCV.items()}
TOOLS["scikit-learn LDA"] = scikit_learn


def closed_set(tool: Tool, face_set: str, k: int, repeats: int) -> str:
    right = [
        nearest == name
        for train, test, _ in splits(face_set, None, k, repeats)
        for (nearest, _), (name, _) in zip(tool(train, [p for _, p in test]), test, strict=True)
    ]
    return f"{100 * np.mean(right):.1f}"


def open_set(tool: Tool, face_set: str, count: int, k: int, repeats: int) -> str:
    right, wrong = [], []
    # A small gallery has few photos to test, so it is drawn more often.
    for train, test, strangers in splits(face_set, count, k, repeats * (3 if count < 5 else 1)):
        answers = tool(train, [path for _, path in test] + strangers)
        right += [answer == (name, True) for answer, (name, _) in zip(answers, test, strict=False)]
        wrong += [is_named for _, is_named in answers[len(test) :]]
    return f"{100 * np.mean(right):.1f} / {100 * np.mean(wrong):.1f}"


def everyday(tool: Tool, face_set: str, k: int) -> str:
    """Enrol from the first k photos. On CFP, the frontal and the profile photos count apart."""
    if face_set == "cfp":
        everyone = list(album("cfp").items())
        people, others = dict(everyone[:75]), dict(everyone[75:])
    else:
        people, others = with_five(face_set)
    train = [(name, path) for name, paths in people.items() for path in paths[:k]]
    test = [(name, path) for name, paths in people.items() for path in paths[k:]]
    strangers = [path for paths in others.values() for path in paths]
    answers = tool(train, [path for _, path in test] + strangers)
    right = np.array([a == (name, True) for a, (name, _) in zip(answers, test, strict=False)])
    wrong = np.mean([is_named for _, is_named in answers[len(test) :]])
    is_profile = np.array([path.parent.name == "profile" for _, path in test])
    parts = [part for part in (right[~is_profile], right[is_profile]) if len(part)]
    return f"{', '.join(f'{100 * part.mean():.1f}' for part in parts)} / {100 * wrong:.1f}"


def print_everyday(tools: dict[str, Tool], repeats: int) -> None:
    print("\nPercent of the enrolled named rightly / of strangers named\n")
    tools = {name: tool for name, tool in tools.items() if name in REJECTING}
    cases = {"LFW A–J, k = 3": ("lfw-aj", 3), "LFW A–J, k = 1": ("lfw-aj", 1)}
    cases["CFP, k = 3: frontal, profile"] = "cfp", 3
    print_markdown(
        ["", *cases],
        ([name, *(everyday(tool, *c) for c in cases.values())] for name, tool in tools.items()),
    )


def print_nearest(tools: dict[str, Tool], repeats: int) -> None:
    print("\nPercent of photos whose nearest person is right, with k training photos per person\n")
    print_markdown(
        ["", *(f"{TITLES[face_set]}, k = {k}" for face_set, k in CLOSED)],
        (
            [name, *(closed_set(tool, *case, repeats) for case in CLOSED)]
            for name, tool in tools.items()
        ),
    )


def print_strangers(tools: dict[str, Tool], repeats: int) -> None:
    print(
        "\nPercent of the enrolled named rightly / of strangers named, at each tool's threshold\n"
    )
    tools = {name: tool for name, tool in tools.items() if name in REJECTING}
    print_markdown(
        ["Enrolled", *tools],
        (
            [f"{TITLES[s]}, {n} {'people' if n > 1 else 'person'}, k = {k}"]
            + [open_set(tool, s, n, k, repeats) for tool in tools.values()]
            for s, n, k in OPEN
        ),
    )


def main() -> None:
    tables = {"everyday": print_everyday, "nearest": print_nearest, "strangers": print_strangers}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--only", action="append", choices=TOOLS)
    parser.add_argument("--table", action="append", choices=tables)
    options = parser.parse_args()
    for table in options.table or tables:
        tables[table]({name: TOOLS[name] for name in options.only or TOOLS}, options.repeats)


if __name__ == "__main__":
    main()
