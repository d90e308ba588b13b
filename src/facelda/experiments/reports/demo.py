"""The page of `facelda demo`."""

from os import PathLike

from facelda.experiments.demo import Demo
from facelda.experiments.reports.page import write_page
from facelda.experiments.reports.pictures import basis_images
from facelda.io.images.read import read_image


def write_report(demo: Demo, path: str | PathLike[str]) -> None:
    gallery = demo.recognizer.gallery
    matcher, features = gallery.matcher, gallery.settings.features
    write_page(
        path,
        "demo.html",
        demo=demo,
        basis=basis_images(matcher, gallery.photos, features) if matcher else [],
        read=lambda file: read_image(file).pixels,
    )
