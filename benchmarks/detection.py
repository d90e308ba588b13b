"""The faces that are found, beside plain YuNet at full size and a confidence of 0.7.

python -m benchmarks.detection
"""

import csv
import os
from collections import defaultdict

import cv2
import numpy as np
from PIL import Image

from benchmarks.face_sets import DATA, lfw_32
from benchmarks.tables import print_markdown
from facelda import Recognizer, find_faces
from facelda.io.weights import YUNET
from tests.helpers import labelled

WIDER = DATA / "faces" / "wider"
LEAST_OVERLAP = 0.3  # intersection over union


def ours(path):
    return [face.box for face in find_faces(path, features="pixels", detector="yunet")]


def plain_yunet(path):
    pixels = cv2.imread(str(path))
    detector = cv2.FaceDetectorYN.create(
        str(DATA / "models" / YUNET.name), "", pixels.shape[1::-1], 0.7
    )
    rows = detector.detect(pixels)[1]
    return [] if rows is None else rows[:, :4]


def wider(detect) -> tuple[float, float, int]:
    """The shares found of faces from 36 pixels wide and of 20 to 35, and the false finds."""
    truth = defaultdict(list)
    for name, *box in list(csv.reader((WIDER / "boxes.csv").read_text().splitlines()))[1:]:
        truth[name].append(list(map(float, box)))
    widths, are_found, false = [], [], 0
    for name, boxes in truth.items():
        a, b = np.array(boxes)[:, None], np.reshape(detect(WIDER / name), (1, -1, 4))
        ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
        shared = np.maximum(ends - np.maximum(a[..., :2], b[..., :2]), 0).prod(axis=2)
        hits = shared / (a[..., 2:].prod(axis=2) + b[..., 2:].prod(axis=2) - shared) > LEAST_OVERLAP
        widths += a[:, 0, 2].tolist()
        are_found += hits.any(axis=1).tolist()
        false += int((~hits.any(axis=0)).sum())
    widths, are_found = np.array(widths), np.array(are_found)
    return are_found[widths >= 36].mean(), are_found[(widths >= 20) & (widths < 36)].mean(), false


def class_photo(paths) -> Image.Image:
    """Up to 40 photos at 170 pixels, on 6000 × 4000."""
    photo = Image.new("RGB", (6000, 4000), "grey")
    for number, path in enumerate(paths):
        photo.paste(
            Image.open(path).resize((170, 170)), (300 + number % 8 * 700, 300 + number // 8 * 700)
        )
    return photo


def main() -> None:
    os.environ["FACELDA_MODELS"] = str(DATA / "models")
    found = {"facelda": wider(ours), "Plain YuNet": wider(plain_yunet)}
    print_markdown(
        ["WIDER", "From 36 px", "20 to 35 px", "False finds"],
        ([n, f"{100 * a:.1f}", f"{100 * b:.1f}", str(false)] for n, (a, b, false) in found.items()),
    )
    people = lfw_32()[0]
    recognizer = Recognizer.train(*labelled({name: own[:4] for name, own in people.items()}))
    paths, names = labelled({name: own[4:] for name, own in people.items()})
    forms = {f"Turned by {a}°": lambda p, a=a: Image.open(p).rotate(a) for a in (0, 90, 180, 270)}
    forms["Close-up"] = lambda p: Image.open(p).crop((75, 70, 175, 185)).resize((600, 690))
    rows = []
    for title, form in forms.items():
        answers = recognizer.identify_many(map(form, paths))
        right = [name in [m.name for m in each] for each, name in zip(answers, names, strict=True)]
        rows.append([title, f"{100 * np.mean(right):.1f}"])
    named = {
        (m.box[0] // 700, m.box[1] // 700, m.name)
        for m in recognizer.identify(class_photo(paths[::4][:40]))
    }
    right = [(n % 8, n // 8, name) in named for n, name in enumerate(names[::4][:40])]
    print()
    print_markdown(
        ["LFW-32", "Named rightly"], [*rows, ["40 on 6000 × 4000", f"{100 * np.mean(right):.1f}"]]
    )


if __name__ == "__main__":
    main()
