"""The page of `facelda demo`."""

from os import PathLike

from facelda.experiments.demo import Demo
from facelda.experiments.reports.page import write_page
from facelda.experiments.reports.pictures import basis_images
from facelda.io.images.read import read_image


def write_report(demo: Demo, path: str | PathLike[str]) -> None:
    write_page(
        path,
        "demo.html",
        demo=demo,
        basis=basis_images(demo.recognizer.model),
        read=lambda file: read_image(file).pixels,
    )
