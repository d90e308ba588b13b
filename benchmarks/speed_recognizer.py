"""The recogniser beside its peers, from Python and as a command."""

import copy
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from benchmarks import peers
from benchmarks.face_sets import DATA, album, lfw_32
from benchmarks.timing import Row, best_seconds, compare, peak_mb
from facelda import Recognizer
from facelda.io.images.read import read_image
from tests.helpers import labelled

FACELDA = sys.executable, "-m", "facelda"
RECIPE = "the usual recipe"
TEXTURE = {"features": "texture", "detector": "haar"}


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["FACELDA_MODELS"] = str(DATA / "models")
        yield from crop_rows()
        yield from photo_rows(folder)
        yield from change_rows(folder)


def crop_rows() -> Iterator[Row]:
    for title, face_set, step in (("ORL", "orl", 1), ("Yale B", "yaleb", 6)):
        paths, names = (each[::step][:400] for each in labelled(album(face_set)))
        crops = [read_image(path).pixels for path in paths]
        ours, lbph = Recognizer.train(crops, names, **TEXTURE), peers.OPENCV["OpenCV LBPH"]()
        lbph.train(crops, np.unique(names, return_inverse=True)[1])
        peer_seconds = best_seconds(lambda: [lbph.predict(crop) for crop in crops])  # noqa: B023
        for work, identify in (
            ("identify_many", partial(identify_all, ours, crops)),
            ("identify, one at a time", partial(identify_each, ours, crops)),
        ):
            work = f"{work}, 400 {title} crops"
            yield Row(
                work, "OpenCV LBPH", best_seconds(identify, 9), peer_seconds, peak_mb(identify)
            )


def identify_all(recognizer: Recognizer, images: list) -> list:
    return list(recognizer.identify_many(images))


def identify_each(recognizer: Recognizer, images: list) -> list:
    return [recognizer.identify(image) for image in images]


def photo_rows(folder: Path) -> Iterator[Row]:
    people = lfw_32()[0]
    paths, names = labelled({name: own[:4] for name, own in people.items()})
    models = {
        "deep": Recognizer.train(paths, names),
        "texture, YuNet": Recognizer.train(paths, names, features="texture"),
        "texture, Haar": Recognizer.train(paths, names, **TEXTURE),
    }
    for title, photos in {
        "64 LFW photos": paths[::2],
        "16 photos of 640 × 480": [enlarged(p, (640, 480), folder) for p in paths[::8]],
        "2 photos of 4000 × 3000": [enlarged(p, (4000, 3000), folder) for p in paths[:2]],
        "8 crowds": sorted((DATA / "faces/wider").glob("*.jpg"))[::15],
    }.items():
        seconds = {}
        for peer, run in (
            ("face_recognition", peers.detect_and_encode),
            (RECIPE, peers.usual_recipe),
        ):
            run(paths[0])
            seconds[peer] = best_seconds(lambda: list(map(run, photos)), 3)  # noqa: B023
        for label, recognizer in models.items():
            for work, identify in (("identify_many", identify_all), ("identify", identify_each)):
                if label == "deep" or work == "identify_many":
                    run = partial(identify, recognizer, photos)
                    ours, peak = best_seconds(run, 4), peak_mb(run)
                    for peer in seconds if label == "deep" else ["face_recognition"]:
                        yield Row(f"{work}, {title} ({label})", peer, ours, seconds[peer], peak)


def enlarged(path: Path, size: tuple[int, int], folder: Path) -> Path:
    """The photo in the middle of a larger one, on a backdrop of its own mirror images."""
    height = size[1] * 2 // 3
    photo = np.array(Image.open(path).resize((height, height), Image.Resampling.BICUBIC))
    down, across = (size[1] - height) // 2, (size[0] - height) // 2
    edge = height // 4  # short of the face, so that it is not repeated
    padded = photo
    while padded.shape[1] < size[0] or padded.shape[0] < size[1]:
        padded = cv2.copyMakeBorder(padded, edge, edge, edge, edge, cv2.BORDER_REFLECT)
    top, left = ((have - height) // 2 for have in padded.shape[:2])
    target = folder / f"{size[0]}-{path.name}"
    Image.fromarray(padded[top - down :, left - across :][: size[1], : size[0]]).save(
        target, quality=90
    )
    return target


def change_rows(folder: Path) -> Iterator[Row]:
    paths, names = labelled(album("orl"))
    newcomer = album("yaleb")["yaleB01"][:5]
    train = partial(Recognizer.train, **TEXTURE)
    recognizer = train(paths, names)
    yield compare(
        "enroll, 5 crops into 400 (texture)",
        lambda: copy.copy(recognizer).enroll("new", newcomer),
        "training afresh",
        partial(train, paths + newcomer, names + ["new"] * 5),
    )
    model = folder / "model"

    def enroll() -> None:
        shutil.copy(folder / "orl", model)
        command("enroll", model, "new", *newcomer)

    recognizer.save(folder / "orl")
    afresh = partial(
        command,
        "train",
        DATA / "faces/orl",
        "-o",
        model,
        "--force",
        *(f"--{k}={v}" for k, v in TEXTURE.items()),
    )
    yield Row(
        "facelda enroll, the same", "facelda train", best_seconds(enroll), best_seconds(afresh), 0
    )

    imports = partial(
        subprocess.run, [sys.executable, "-c", "import numpy, cv2, PIL.Image"], check=True
    )
    learnt = labelled({name: own[:4] for name, own in lfw_32()[0].items()})
    for label, options in (("deep", {}), ("texture, Haar", TEXTURE)):
        Recognizer.train(*learnt, **options).save(folder / "lfw")
        cold = partial(command, "identify", folder / "lfw", labelled(lfw_32()[1])[0][0])
        work, peer = f"facelda identify, cold ({label})", "importing NumPy, OpenCV and Pillow"
        yield Row(work, peer, best_seconds(cold, 9), best_seconds(imports, 9), 0)


def large_model_rows() -> Iterator[Row]:
    """Changes to a model of 5,000 LFW photos, as commands."""
    os.environ["FACELDA_MODELS"] = str(DATA / "models")
    with TemporaryDirectory() as name:
        model, newcomer = Path(name, "model"), lfw_32()[0].popitem()[1][:5]
        training = best_seconds(partial(command, "train", DATA / "faces/lfw-more", "-o", model), 1)
        for work in (("enroll", model, "New", *newcomer), ("rename", model, "New", "Newer")):
            seconds = best_seconds(partial(command, *work), 1)
            yield Row(
                f"facelda {work[0]}, 5,000 photos (deep)", "facelda train", seconds, training, 0
            )


def command(*arguments: object) -> None:
    subprocess.run([*FACELDA, *map(str, arguments)], check=True, capture_output=True)
