"""Write and read format 2."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from itertools import pairwise

import numpy as np

from facelda.descriptors.descriptor import Descriptor
from facelda.descriptors.features import Features
from facelda.faces.crops import Crop
from facelda.io.names import clean_name
from facelda.recognition.calibration import ImpostorDistribution
from facelda.recognition.channel import Channel
from facelda.recognition.diagnostics import Diagnostics
from facelda.recognition.formats import checks
from facelda.recognition.formats.checks import Arrays, Contents, array, require
from facelda.recognition.gallery import labels_of
from facelda.recognition.matcher import CropChannel, Matcher
from facelda.recognition.model import Model
from facelda.recognition.neighbours import Neighbours
from facelda.recognition.photos import Description, Photo, SourceFile, samples_of
from facelda.recognition.scorer import Scorer
from facelda.recognition.settings import Settings, checked_rate
from facelda.subspace.arrays import Integers
from facelda.subspace.projection import Projection


def encode(model: Model) -> tuple[Contents, Arrays]:
    photos, matcher = model.photos, model.matcher
    contents = {
        "settings": asdict(model.settings),
        "false_accept_rate": model.false_accept_rate,
        "review": vars(model.diagnostics),
        "photos": [
            {
                "name": photo.name,
                "id": photo.id,
                "origin": photo.origin,
                "box": photo.box,
                "is_detected": photo.is_detected,
                "crop": photo.crop and vars(photo.crop),
                "file": photo.file and photo.file._asdict(),
            }
            for photo in photos
        ],
        "crop_channels": [{"size": c.size, "weight": c.weight} for c in matcher.crops]
        if matcher
        else [],
    }
    if matcher is None:
        return contents, {}
    arrays: Arrays = {
        "chips": np.frombuffer(b"".join(photo.chip for photo in photos), np.uint8),
        "chip_ends": np.cumsum([len(photo.chip) for photo in photos], dtype=np.int64),
        "transforms": np.array([photo.transform[:2] for photo in photos], np.float64),
    }
    for view in ("aligned", "whole"):
        if known := [each for photo in photos if (each := getattr(photo, view))]:
            arrays[f"{view}.vectors"] = np.array([each.vectors for each in known])
            arrays[f"{view}.levels"] = np.array([each.level for each in known])
    for number, channel in enumerate([matcher.aligned, *(each.channel for each in matcher.crops)]):
        arrays |= {f"channel{number}.{name}": each for name, each in _arrays(channel).items()}
    return contents, arrays


def _arrays(channel: Channel) -> Arrays:
    arrays: Arrays = vars(channel.scorer) | {
        "people": channel.people.astype(np.int64),
        "tail": np.array([channel.distribution.level, channel.distribution.decade], np.float64),
        "trust": channel.trust,
        "exemplars": channel.exemplars.photos.astype(np.int64),
    }
    if neighbours := channel.neighbours:
        arrays |= {f"method.{name}": each for name, each in neighbours.projection.arrays().items()}
        arrays["method.points"] = neighbours.points
        arrays["method.starts"] = neighbours.starts.astype(np.int64)
    return arrays


def decode(contents: Contents, arrays: Arrays) -> Model:
    chosen = contents["settings"]
    features = Features(**chosen["features"])
    settings = Settings(chosen["method"], features, chosen["detector"])
    rate = checked_rate(contents["false_accept_rate"])
    if not contents["photos"]:
        return Model(settings, rate)
    photos = _photos(contents["photos"], arrays, features)
    labels = labels_of([photo.name for photo in photos])
    is_unique = len({photo.key for photo in photos}) == len(photos)
    require(is_unique and (np.diff(labels) >= 0).all(), "order of photos")

    def channel(number: int, view: str) -> Channel:
        prefix = f"channel{number}."
        own = {
            name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)
        }
        descriptions = [getattr(photo, view) for photo in photos]
        length = arrays[f"{view}.vectors"].shape[2]
        return _channel(own, getattr(features, view), length, descriptions, labels)

    aligned, crops = channel(0, "aligned"), []
    require(len(aligned.people) == labels[-1] + 1, "people")
    for number, entry in enumerate(contents["crop_channels"], 1):
        require(0 < entry["weight"] <= 1, "weight")
        size, weight = checks.size(entry["size"]), float(entry["weight"])
        crops.append(CropChannel(size, weight, channel(number, "whole")))
    diagnostics = _diagnostics(contents["review"], len(photos), len(aligned.people))
    return Model(settings, rate, photos, diagnostics, Matcher(aligned, crops))


def _photos(entries: list[Contents], arrays: Arrays, features: Features) -> list[Photo]:
    count, crops = len(entries), sum(bool(entry["crop"]) for entry in entries)
    # A user's own network is known by its hash, so it need not be read to learn its length.
    aligned = _descriptions(arrays, "aligned", count, None if features.sha256 else features.aligned)
    whole = iter(_descriptions(arrays, "whole", crops, features.whole) if crops else [])
    chips = array(arrays, "chips", np.uint8, None)
    spans = pairwise([0, *array(arrays, "chip_ends", np.int64, count).tolist()])
    transforms = checks.transforms(array(arrays, "transforms", np.float64, count, 2, 3))
    photos = []
    for entry, (start, end), transform, description in zip(
        entries, spans, transforms, aligned, strict=True
    ):
        (x, y, width, height), crop = map(int, entry["box"]), entry["crop"]
        photos.append(
            Photo(
                clean_name(entry["name"]),
                str(entry["id"]),
                str(entry["origin"]),
                chips[start:end].tobytes(),
                transform,
                (x, y, width, height),
                bool(entry["is_detected"]),
                Crop(checks.size(crop["size"]), bool(crop["is_likely"])) if crop else None,
                description,
                next(whole) if crop else None,
                _source_file(entry["file"]) if entry.get("file") else None,
            )
        )
    return photos


def _source_file(entry: Contents) -> SourceFile:
    source, path, name = str(entry["source"]), str(entry["path"]), clean_name(entry["name"])
    return SourceFile(source, path, name, int(entry["size"]), int(entry["modified_ns"]))


def _descriptions(
    arrays: Arrays, view: str, count: int, descriptor: Descriptor | None
) -> list[Description]:
    length = descriptor.shape[0] * descriptor.shape[1] if descriptor else None
    levels = array(arrays, f"{view}.levels", np.float32, count)
    require((levels > 0.01).all(), "level")
    vectors = array(arrays, f"{view}.vectors", np.float16, count, 2, length)
    return list(map(Description, vectors, levels))


def _channel(
    arrays: Arrays,
    descriptor: Descriptor,
    length: int,
    descriptions: Sequence[Description | None],
    labels: Integers,
) -> Channel:
    people = _ascending(arrays, "people", int(labels[-1]) + 1)
    count, axes = len(people), arrays["axes"].shape[1]
    shapes = {
        "weights": (length,),
        "wccn": (None, length),
        "templates": (count, length),
        "axes": (length, axes),
        "middle": (length,),
        "directions": (count, axes),
    }
    scorer = Scorer(*(array(arrays, f.name, np.float32, *shapes[f.name]) for f in fields(Scorer)))
    distribution = ImpostorDistribution(*array(arrays, "tail", np.float64, 2).tolist())
    trust = array(arrays, "trust", np.float32, count)
    require(
        count and distribution.decade > 1e-6 and (np.abs(trust - 0.5) <= 0.5).all(), "calibration"
    )
    chosen = set(_ascending(arrays, "exemplars", len(labels)).tolist())
    exemplars = samples_of([d if n in chosen else None for n, d in enumerate(descriptions)], labels)
    require(np.array_equal(exemplars.people, people[trust < 1]), "exemplars")
    neighbours = _neighbours(arrays, length, count) if "method.points" in arrays else None
    return Channel(descriptor, people, scorer, distribution, trust, exemplars, neighbours)


def _neighbours(arrays: Arrays, length: int, people: int) -> Neighbours:
    names = "method.mean", "method.axes"
    projection = Projection(*(array(arrays, n, np.float32, *arrays[n].shape) for n in names))
    points = array(arrays, "method.points", np.float32, None, projection.n_outputs)
    starts = _ascending(arrays, "method.starts", len(points))
    require(projection.mean.size == length and len(starts) == people, "method")
    return Neighbours(projection, points, starts)


def _ascending(arrays: Arrays, name: str, limit: int) -> Integers:
    values = array(arrays, name, np.int64, None)
    require((np.diff(values, prepend=-1, append=limit) > 0).all(), name)
    return values


def _diagnostics(entry: Contents, photos: int, people: int) -> Diagnostics:
    number = checks.number
    return Diagnostics(
        int(entry["shots"]),
        [
            (number(n, photos), None if p is None else number(p, people))
            for n, p in entry["suspects"]
        ],
        [(number(n, photos), number(p, people)) for n, p in entry["repeats"]],
        [(number(one, people), number(other, people)) for one, other in entry["lookalikes"]],
        int(entry["held_out"]),
        [float(score) for score in entry["right_scores"]],
    )
