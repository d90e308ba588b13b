"""Read format 1. Its people, photos and findings are kept; its vectors are made anew."""

from dataclasses import replace

import numpy as np

from facelda.descriptors.features import Features
from facelda.faces.crops import Crop
from facelda.faces.face import Face
from facelda.faces.geometry import Pixels, box_region, resized, width_of
from facelda.io.names import clean_name
from facelda.recognition.diagnostics import Diagnostics
from facelda.recognition.formats import checks
from facelda.recognition.formats.checks import Arrays, Contents
from facelda.recognition.model import Model
from facelda.recognition.photos import Photo
from facelda.recognition.settings import Settings, checked_rate

CHIP_SIDE = 128
ASSUMED = [[1.05, 0, 0], [0, 0.88, 0.04]]  # the transform of a crop with no detection


def decode(contents: Contents, arrays: Arrays) -> Model:
    method, features, detector = map(contents["settings"].get, ("method", "features", "detector"))
    if (features, detector) == ("deep", "haar"):  # the network comes with YuNet, and needs it
        detector = "yunet"
    settings = Settings(method, Features(features), detector)
    rate, entries = checked_rate(contents["false_accept_rate"]), contents["photos"]
    if not entries:
        return Model(settings, rate)
    shape = (len(entries), CHIP_SIDE, CHIP_SIDE, 3)[: 3 + (features == "deep")]
    photos = list(map(_photo, entries, checks.array(arrays, "chips", np.uint8, *shape)))
    keys = [photo.key for photo in photos]
    checks.require(keys == sorted(set(keys)), "order of photos")
    return Model(settings, rate, photos, _diagnostics(contents["review"], keys))


def _photo(entry: Contents, chip: Pixels) -> Photo:
    size, (x, y, width, height) = checks.size(entry["size"]), map(int, entry["box"])
    [in_unit_square] = checks.transforms(entry["pose"] or ASSUMED)
    crop = None
    if entry["is_whole"]:  # the picture was squeezed square
        scale = min(1, 4 * CHIP_SIDE / max(size), 2 * CHIP_SIDE / min(size))
        chip = resized(chip, *(max(1, round(scale * side)) for side in size))
        crop = Crop.of(size, width_of(in_unit_square) * size[0] if entry["pose"] else None)
    transform = box_region(0, 0, *chip.shape[1::-1]) @ in_unit_square
    face = Face(chip, transform, (x, y, width, height), bool(entry["pose"]), crop)
    photo = Photo.of(clean_name(entry["name"]), str(entry["origin"]), face)
    return replace(photo, id=str(entry["id"]))


def _diagnostics(entry: Contents, keys: list[tuple[str, str]]) -> Diagnostics:
    people = list(dict.fromkeys(name for name, _ in keys))
    suspects, repeats = [], []
    for doubt in entry["doubts"]:
        photo, other = keys.index((doubt["name"], doubt["photo"])), doubt["resembles"]
        if doubt["reason"].startswith("is also filed"):
            repeats.append((photo, people.index(other)))
        else:
            suspects.append((photo, None if other is None else people.index(other)))
    return Diagnostics(
        int(entry["shots"]),
        suspects,
        repeats,
        [(people.index(one), people.index(other)) for one, other in entry["lookalikes"]],
        int(entry["held_out"]),
        [float(score) for score in entry["right_scores"]],
    )
