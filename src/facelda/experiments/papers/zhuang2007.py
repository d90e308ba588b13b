"""Zhuang, Zhang and Li 2007: Optimized LDA on the ORL and Yale faces."""

import numpy as np

from facelda.experiments.dataset import Dataset
from facelda.experiments.jobs import Jobs
from facelda.experiments.papers import zhuang_figures, zhuang_tables
from facelda.experiments.papers.faces import NO_ORL, FaceSet, Folder, bicubic, find_orl
from facelda.experiments.papers.findings import Reproduction
from facelda.faces.finder import Finder
from facelda.faces.geometry import Pixels, sample
from facelda.io.images.read import read_image
from facelda.parallel import Progress, map_shares
from facelda.recognition.arguments import labelled_images
from facelda.recognition.settings import DEFAULT_METHOD, Settings

TITLE = "Zhuang, Zhang and Li 2007: Optimized LDA"
ORL_SHAPE, YALE_SHAPE = (28, 23), (35, 35)
DETECTOR = "haar"  # whatever is downloaded, so that everyone gets the same figures


def reproduce(
    orl: Folder | None = None,
    yale: Folder | None = None,
    *,
    repeats: int = 30,
    seed: int = 0,
    recognizer: bool = True,
    n_jobs: int = -1,
    progress: Progress | None = None,
) -> Reproduction:
    """Rebuild the parts whose faces are at hand. `recognizer` adds a row for the default one."""
    found, jobs = Reproduction("zhuang2007", TITLE, repeats, seed), Jobs(n_jobs, progress)
    orl = find_orl(orl, is_needed=yale is None)
    orl_faces = None if orl is None else FaceSet.read(orl, 10)
    yale_faces = None if yale is None else FaceSet.read(yale, 11)

    def add_table(
        name: str, data: str, faces: FaceSet, images: Pixels, published: zhuang_tables.Published
    ) -> None:
        described = None
        if recognizer:
            settings = Settings.chosen(DEFAULT_METHOD, "texture", DETECTOR)
            described = Dataset.read(labelled_images(faces.pictures, faces.names), settings, None)
        sizes = zhuang_tables.sizes_in(published)
        outcomes = zhuang_tables.measure(
            images, faces.labels, sizes, repeats, seed, jobs, described
        )
        caption = f"{data} at {images.shape[1]}×{images.shape[2]}"
        found.tables.append(zhuang_tables.table(name, caption, published, outcomes))
        found.claims += zhuang_tables.claims(data, published, outcomes)
        found.notices += faces.notices + _copy_notices(data, images)

    if orl_faces:
        found.notices += orl_faces.size_notices("ORL", 40, 400)
        add_table("Table 1", "ORL", orl_faces, orl_faces.scaled(ORL_SHAPE), zhuang_tables.ORL)
        found.figures = zhuang_figures.figures(orl_faces, jobs)
        found.claims += zhuang_figures.claims(found.figures)
    else:
        found.notices.append(f"Table 1 and Figures 1 to 4 are left out: no ORL faces. {NO_ORL}")
    if yale_faces:
        crops, missed = face_crops(yale_faces.pictures)
        found.notices += yale_faces.size_notices("Yale", 15, 165)
        found.notices.append(
            "The paper does not give its crop of Yale; ours is the Haar detector's square"
            + (f", or the whole picture in the {missed} where it finds none." if missed else ".")
        )
        add_table("Table 2", "Yale", yale_faces, crops, zhuang_tables.YALE)
    else:
        found.notices.append("Table 2 is left out. Give the Yale Face Database with --yale.")
    return found


def face_crops(pictures: list[Pixels]) -> tuple[Pixels, int]:
    """The largest face of each picture, and how many showed none."""

    def crop(picture: Pixels) -> Pixels | None:
        faces = Finder(DETECTOR, needs_landmarks=False).faces(read_image(picture))
        if not faces or not faces[0].is_detected:
            return None
        return sample(faces[0].chip, faces[0].transform, 128)

    crops = map_shares(lambda share: [crop(picture) for picture in share], pictures)
    parts = (whole if part is None else part for whole, part in zip(pictures, crops, strict=True))
    return np.array([bicubic(part, YALE_SHAPE) for part in parts]), sum(c is None for c in crops)


def _copy_notices(data: str, images: Pixels) -> list[str]:
    if not (copies := len(images) - len(np.unique(images, axis=0))):
        return []
    return [
        f"In {data}, {copies} of {len(images)} images are copies of another. The paper's protocol "
        "lets them fall on both sides of a split, which flatters every method."
    ]
