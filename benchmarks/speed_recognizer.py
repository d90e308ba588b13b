"""The recogniser beside OpenCV's LBPH and `face_recognition`, from Python and as a command."""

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


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "weights").mkdir()
        for weights in (*peers.DLIB_MODELS.iterdir(), *(DATA / "models").iterdir()):
            (folder / "weights" / weights.name).symlink_to(weights.resolve())
        os.environ["FACELDA_MODELS"] = str(folder / "weights")
        yield from crop_rows()
        yield from photo_rows(folder)
        yield from change_rows(folder)


def crop_rows() -> Iterator[Row]:
    for title, face_set, step in (("ORL", "orl", 1), ("Yale B", "yaleb", 6)):
        paths, names = (each[::step][:400] for each in labelled(album(face_set)))
        crops = [read_image(path).pixels for path in paths]
        ours, lbph = Recognizer.train(crops, names, detector="haar"), peers.OPENCV["OpenCV LBPH"]()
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
    for title, size, count, each in (
        ("128 photos of 250 × 250", None, 32, 4),
        ("32 photos of 640 × 480", (640, 480), 8, 4),
        ("4 photos of 4000 × 3000", (4000, 3000), 2, 2),
    ):
        paths, names = labelled({name: people[name][:each] for name in list(people)[:count]})
        if size:
            paths = [enlarged(path, size, folder) for path in paths]
        peers.detect_and_encode(people[names[0]][0])
        peer = best_seconds(lambda: [peers.detect_and_encode(path) for path in paths], 1)  # noqa: B023
        for label, options in (
            ("Haar", {"detector": "haar"}),
            ("YuNet", {"detector": "yunet"}),
            ("deep, Haar", {"detector": "haar", "features": "deep"}),
        ):
            train = partial(Recognizer.train, paths, names, **options)
            recognizer = train()
            for work, run in (
                ("train", train),
                ("identify_many", partial(identify_all, recognizer, paths)),
                ("identify", partial(identify_each, recognizer, paths)),
            ):
                work = f"{work}, {title} ({label})"
                yield Row(work, "face_recognition", best_seconds(run, 3), peer, peak_mb(run))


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
    train = partial(Recognizer.train, detector="haar")
    recognizer = train(paths, names)
    yield compare(
        "enroll, 5 photos into 400",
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
        command, "train", DATA / "faces/orl", "-o", model, "--force", "--detector", "haar"
    )
    yield Row(
        "facelda enroll, the same", "facelda train", best_seconds(enroll), best_seconds(afresh), 0
    )

    train(*labelled(lfw_32()[0])).save(folder / "lfw")
    imports = partial(
        subprocess.run, [sys.executable, "-c", "import numpy, cv2, PIL.Image"], check=True
    )
    cold = partial(command, "identify", folder / "lfw", labelled(lfw_32()[1])[0][0])
    work = "facelda identify, one photo, cold"
    yield Row(
        work,
        "importing NumPy, OpenCV and Pillow",
        best_seconds(cold, 9),
        best_seconds(imports, 9),
        0,
    )


def command(*arguments: object) -> None:
    subprocess.run([*FACELDA, *map(str, arguments)], check=True, capture_output=True)
