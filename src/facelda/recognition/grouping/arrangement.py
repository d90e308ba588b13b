"""Which group each crop belongs in. What the user has named or moved stays as they left it."""

from collections import Counter, defaultdict
from itertools import count

import numpy as np

from facelda.io.sources.grouped import group_for, group_of, number_of, person_of, unnamed
from facelda.parallel import Progress
from facelda.recognition.grouping.clustering import cluster
from facelda.recognition.grouping.crops import Crop
from facelda.recognition.grouping.naming import names_for
from facelda.recognition.model import Model
from facelda.subspace.arrays import blocks
from facelda.subspace.neighbours import unit_rows

SAME_FACE = 0.9  # a cosine that a face keeps when its photo is resized or saved again


def settled_groups(crops: list[Crop]) -> set[str]:
    """Those that have a name, and those that the user moved a crop into or out of."""
    groups = {crop.group for crop in crops}
    edited = {
        g for crop in crops if crop.is_moved for g in (crop.group, group_of(crop.face.placed))
    }
    return {group for group in groups if group and (person_of(group) or group in edited)}


def successors(orphans: list[Crop], new: list[Crop]) -> dict[Crop, Crop]:
    """For faces whose photos have changed or gone, the same faces in the photos just read."""
    if not orphans or not new:
        return {}
    old_rows, new_rows = (
        unit_rows(np.array([crop.face.embedding for crop in crops], np.float32))
        for crops in (orphans, new)
    )
    found, is_free = {}, np.ones(len(new), bool)
    for block in blocks(len(orphans), len(new), at_least=256):
        for orphan, cosines in zip(orphans[block], old_rows[block] @ new_rows.T, strict=True):
            best = int((cosines * is_free).argmax())
            if is_free[best] and cosines[best] >= SAME_FACE:
                found[orphan], is_free[best] = new[best], False
    return found


def arranged(
    crops: list[Crop], taken: set[str], model: Model | None, progress: Progress | None
) -> dict[Crop, str | None]:
    """The group of each crop, but for those that the user took out of all groups.

    `taken` holds the folders that exist.
    """
    settled = settled_groups(crops)
    loose = [crop for crop in crops if crop.group or not crop.is_moved]
    fixed = defaultdict(list)
    for number, crop in enumerate(loose):
        if (group := crop.group) in settled:
            fixed[group].append(number)
    rows, photos = [c.face.embedding for c in loose], [c.face.photo or c.face.id for c in loose]
    groups = [
        [loose[n] for n in each] for each in cluster(rows, photos, [*fixed.values()], progress)
    ]
    labels = [next((crop.group for crop in each if crop.group in settled), None) for each in groups]
    if model:
        _name(groups, labels, model)
    _number(groups, labels, taken | {crop.face.placed for crop in crops}, settled)
    return {crop: label for each, label in zip(groups, labels, strict=True) for crop in each}


def _name(groups: list[list[Crop]], labels: list[str | None], model: Model) -> None:
    """The surest first. A person's second group joins their first, unless they share a photo."""
    photos = [{crop.face.photo or crop.face.id for crop in each} for each in groups]
    people = [label and person_of(label) for label in labels]
    firsts = {person: number for number, person in enumerate(people) if person}
    nameless = [number for number, person in enumerate(people) if not person]
    namings = zip(names_for(model, [groups[number] for number in nameless]), nameless, strict=True)
    for (_, person), number in sorted(((n, number) for n, number in namings if n), reverse=True):
        first = firsts.setdefault(person, number)
        if first == number:
            labels[number] = group_for(person, firsts)
        elif labels[number] is None and photos[first].isdisjoint(photos[number]):
            labels[number] = labels[first]
            photos[first] |= photos[number]


def _number(
    groups: list[list[Crop]], labels: list[str | None], taken: set[str], settled: set[str]
) -> None:
    """A group keeps the folder that most of it is in. No number is used for a second person."""
    numbers = count(1 + max((number_of(folder) or 0 for folder in taken), default=0))
    claimed = {None, *settled}
    for number, crops in enumerate(groups):
        if labels[number] is None and len(crops) > 1:
            former = Counter(crop.group for crop in crops if crop.group not in claimed)
            labels[number] = former.most_common(1)[0][0] if former else unnamed(next(numbers))
            claimed.add(labels[number])
