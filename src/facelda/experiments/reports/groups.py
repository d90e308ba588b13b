"""The page that shows the groups of `facelda group`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from facelda.errors import ImageError
from facelda.experiments.reports.page import write_page
from facelda.faces.geometry import Pixels
from facelda.io.images.read import read_image
from facelda.io.sources.grouped import PAGE, UNGROUPED
from facelda.recognition.grouping.crops import SIDE, Crop

MOST_IN_A_GROUP, MOST_IN_ALL = 24, 4000  # pictures, of about 5 kB each


def write_groups(root: Path, groups: dict[str, list[Crop]], ungrouped: list[Crop]) -> None:
    most = min(MOST_IN_A_GROUP, max(1, MOST_IN_ALL // max(1, len(groups))))
    shown = groups | ({UNGROUPED: ungrouped} if ungrouped else {})
    sections = [(name, len(each), _pictures(root, each, most)) for name, each in shown.items()]
    write_page(root / PAGE, "groups.html", sections=sections, most=most)


def _pictures(root: Path, crops: list[Crop], most: int) -> Iterator[tuple[str, Pixels]]:
    """Spread evenly over the group, each with its photo's name."""
    count = min(most, len(crops))
    for crop in (crops[n * len(crops) // count] for n in range(count)):
        with suppress(ImageError):
            picture = read_image(root / str(crop.path), color=None, max_side=SIDE // 2)
            yield Path(str(crop.face.photo)).name, picture.pixels
