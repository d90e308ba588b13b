"""Name a group after the enrolled person whom most of its faces pass for."""

import math
from collections.abc import Sequence

import numpy as np

from facelda.recognition import pipeline
from facelda.recognition.calibration import threshold_for
from facelda.recognition.grouping.crops import Crop
from facelda.recognition.grouping.reading import network_settings
from facelda.recognition.matches import is_accepted
from facelda.recognition.model import Model
from facelda.recognition.probes import Probe

MOST_PROBES = 10  # faces of a group
CHANCES_WEIGHT = 0.5  # of 5,571 strangers' faces in LFW, it names none in place of 5

Naming = tuple[float, str]  # a score, and the person


def names_for(model: Model, groups: Sequence[list[Crop]]) -> list[Naming | None]:
    if not model.people:
        return [None] * len(groups)
    # Refitting only in memory costs less than describing the collection's faces a second time.
    settings = network_settings()
    model = (
        model.ready() if model.settings.features == settings.features else model.refitted(settings)
    )
    descriptor = settings.features.aligned
    # Each group is another chance for a stranger to get into somebody's folder.
    chances = CHANCES_WEIGHT * math.log10(max(1, len(groups)))
    threshold = threshold_for(model.false_accept_rate) + chances

    def name(group: list[Crop]) -> Naming | None:
        sampled = group[:: len(group) // MOST_PROBES + 1]
        probes = [
            Probe(None, None, {descriptor: c.face.embedding.astype(np.float32)}) for c in sampled
        ]
        closeness, scores = pipeline.compare(model, probes)
        person = int(np.median(closeness, axis=0).argmax())
        score = float(np.median(scores[:, person]))
        return (score, model.people[person]) if is_accepted(score, threshold) else None

    return list(map(name, groups))
