"""Tell which way a face is turned, for people never seen before, with weighted 2D-LDA.

    python examples/face_direction.py FOLDER

FOLDER holds Tom Mitchell's CMU face images, of one size, named as in an2i_left_happy_open_2.pgm.
The classes are the four directions, and not the people.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.metrics import recall_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from facelda import TwoDLDA, TwoDPCA, WeightedTwoDLDA

DIRECTIONS = ["left", "right", "straight", "up"]


def main(folder: Path) -> None:
    files = sorted(folder.rglob("*_2.pgm"))
    if not files:
        sys.exit(f"No images named like an2i_left_happy_open_2.pgm in {folder}.")
    images = np.array([np.asarray(Image.open(file), float) for file in files])
    people, truth = np.array([file.name.split("_")[:2] for file in files]).T

    print(f"{'% right':16}", *(f"{name:>9}" for name in ["all", *DIRECTIONS]))
    for model in WeightedTwoDLDA(), TwoDLDA(), TwoDPCA():
        # Each person in turn is tested on a model fitted on all the others.
        answers = cross_val_predict(model, images, truth, groups=people, cv=LeaveOneGroupOut())
        by_direction = recall_score(truth, answers, labels=DIRECTIONS, average=None)
        shares = [np.mean(answers == truth), *by_direction]
        print(f"{type(model).__name__:16}", *(f"{100 * share:9.1f}" for share in shares))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
