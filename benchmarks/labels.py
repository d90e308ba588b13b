"""How often a wrong label is found, and how often a sound photo is doubted.

python -m benchmarks.labels
"""

import os
from dataclasses import replace

import numpy as np

from benchmarks.face_sets import DATA, album
from benchmarks.tables import print_markdown
from facelda.experiments.dataset import Dataset
from facelda.recognition.arguments import labelled_images
from facelda.recognition.diagnostics import check_labels
from facelda.recognition.gallery import Gallery
from facelda.recognition.settings import Settings
from tests.helpers import labelled

PEOPLE, PHOTOS, TRIES = 12, 5, 300


def diagnostics(albums: list[list], settings: Settings):
    photos = [replace(photo, name=str(n)) for n, own in enumerate(albums) for photo in own]
    gallery = Gallery.of(photos, settings.features)
    return check_labels(gallery, list(gallery.crop_sets().values()))[0]


def row(features: str, face_set: str) -> list[str]:
    people = [(name, own[:8]) for name, own in album(face_set).items() if len(own) >= 8][:60]
    settings = Settings.chosen(
        features=features, detector="yunet" if features == "deep" else "haar"
    )
    dataset = Dataset.read(labelled_images(*labelled(dict(people))), settings, None)
    everyone = [[photo for photo in dataset.photos if photo.name == name] for name, _ in people]
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(TRIES):
        stranger, *chosen = (
            rng.permutation(everyone[n]).tolist()
            for n in rng.permutation(len(people))[: PEOPLE + 1]
        )
        first, *others = sound = [own[:PHOTOS] for own in chosen]
        planted, misfiled = (
            [photo for photo, _ in diagnostics([[wrong, *first], *others], settings).suspects]
            for wrong in (stranger[0], chosen[1][-1])
        )
        twins = diagnostics([*sound, chosen[0][PHOTOS:]], settings).lookalikes
        accused = sum(photo != 0 for photo in planted) / (PEOPLE * PHOTOS)
        outcomes.append(
            [0 in planted, planted[:1] == [0], 0 in misfiled, (0, PEOPLE) in twins, accused]
        )
    return [f"{features}, {face_set}", *(f"{100 * each:.1f}" for each in np.mean(outcomes, axis=0))]


if __name__ == "__main__":
    os.environ["FACELDA_MODELS"] = str(DATA / "models")
    print_markdown(
        ["", "A stranger", "as the first doubt", "Someone enrolled", "Two names", "Sound photos"],
        (row(*case) for case in (("deep", "lfw-aj"), ("texture", "orl"))),
    )
