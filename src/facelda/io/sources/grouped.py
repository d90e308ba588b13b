"""The folder that `facelda group` writes, and what the user's renaming and dragging in it mean."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from facelda.io.files import folder_name
from facelda.io.sources.listing import Listing
from facelda.io.sources.litter import GROUP_STATE

TABLE, PAGE, UNGROUPED = "faces.csv", "index.html", "ungrouped"

_UNNAMED = re.compile(r"unnamed-([0-9]{3,9})")


def unnamed(number: int) -> str:
    return f"unnamed-{number:03}"


def number_of(group: str) -> int | None:
    """None for a group that has a name."""
    match = _UNNAMED.fullmatch(group)
    return int(match[1]) if match else None


def group_of(folder: str) -> str | None:
    """The group of the crops in a folder, both as paths from the top; None for no group.

    An unnamed folder that was dragged into another folder has joined it.
    """
    parts = PurePosixPath(folder).parts
    if not parts or parts[0] == GROUP_STATE or UNGROUPED in parts:
        return None
    return "/".join(part for part in parts if number_of(part) is None) or parts[0]


def group_for(person: str, people: Iterable[str] = ()) -> str:
    is_ours = person.lower() in (TABLE, PAGE, UNGROUPED) or number_of(person.lower()) is not None
    return folder_name(person, people, is_reserved=is_ours)


def person_of(group: str) -> str | None:
    return unicodedata.normalize("NFC", unquote(group)) if number_of(group) is None else None


def is_grouped(root: Path, listing: Listing) -> bool:
    """Also true of a copy that lacks the hidden files."""
    tops = {folder.name for folder in listing.folders if folder.parent == root}
    has_table = UNGROUPED in tops and (root / TABLE).is_file()
    return has_table or (root / GROUP_STATE).is_dir() or any(number_of(top) for top in tops)
