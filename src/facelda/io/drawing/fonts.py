"""Render a line of text in any script for which the system has a font."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

_PLAIN = re.compile(r"sans|gothic|arial|segoe|yahei|msyh|malgun|nirmala|pingfang", re.IGNORECASE)
_STYLED = re.compile(r"bold|italic|oblique|light|thin|black|mono|condensed|unifont", re.IGNORECASE)
_PROBE_SIZE = 16
_NOT_A_CHARACTER = "\uffff"
_FREETYPE = threading.Lock()  # a loaded font must not be used by two threads at once


def render_text(text: str, size: int) -> Image.Image:
    """The text as a mask, `size` pixels to the em, with a margin that holds all its ink.

    A character that no font has is written as its code, so that two names never look the same.
    """
    with _FREETYPE:
        runs = [(run, _load(file, size)) for run, file in _runs(text)]
        boxes = [font.getbbox(run, anchor="ls") for run, font in runs]
        lengths = [font.getlength(run) for run, font in runs]
        margin = max(1, size // 8)
        ascent = round(max([0.85 * size, *(-box[1] for box in boxes)])) + margin
        descent = round(max([0.22 * size, *(box[3] for box in boxes)])) + margin
        mask = Image.new("L", (round(sum(lengths)) + 4 * margin, ascent + descent))
        left = 2.0 * margin
        for (run, font), length in zip(runs, lengths, strict=True):
            ImageDraw.Draw(mask).text((left, ascent), run, fill=255, font=font, anchor="ls")
            left += length
    return mask


def _runs(text: str) -> list[tuple[str, Path]]:
    """Split the text among fonts. One font for all is best, as letters join and reorder in it."""
    text = "".join(each if _font_for(each) else f"<{ord(each):X}>" for each in text)
    files = [_font_for(each) or _bundled_font() for each in text]
    for file in dict.fromkeys(files):
        if all(_has_glyph(file, each) for each in text):
            return [(text, file)]
    for index, each in enumerate(text[1:], 1):
        if not each.isalpha() and _has_glyph(files[index - 1], each):
            files[index] = files[index - 1]
    return [
        ("".join(each for each, _ in run), file)
        for file, run in groupby(zip(text, files, strict=True), key=lambda pair: pair[1])
    ]


@cache
def _font_for(character: str) -> Path | None:
    if _has_glyph(_bundled_font(), character):
        return _bundled_font()
    return next((file for file in _system_fonts() if _has_glyph(file, character)), None)


def _has_glyph(file: Path, character: str) -> bool:
    if character.isspace() or unicodedata.category(character) == "Cf":
        return True
    try:
        shape = _shape(file, character)
        return any(shape) and shape != _shape(file, _NOT_A_CHARACTER)
    except OSError:  # a damaged font, or one of fixed-size bitmaps
        return False


@lru_cache(maxsize=4096)
def _shape(file: Path, character: str) -> bytes:
    return bytes(_load(file, _PROBE_SIZE, ImageFont.Layout.BASIC).getmask(character))


@lru_cache(maxsize=32)
def _load(file: Path, size: int, layout: ImageFont.Layout | None = None) -> ImageFont.FreeTypeFont:
    return ImageFont.FreeTypeFont(file, size, layout_engine=layout)


@cache
def _bundled_font() -> Path:
    """Matplotlib's DejaVu Sans, found without the cost of importing Matplotlib."""
    package = find_spec("matplotlib")
    assert package
    assert package.origin
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"


@cache
def _system_fonts() -> list[Path]:
    """Font files, plain upright faces first."""
    from matplotlib.font_manager import findSystemFonts  # slow to import, and seldom needed

    files = [Path(file) for file in findSystemFonts() if "LastResort" not in file]
    return sorted(
        files,
        key=lambda file: (bool(_STYLED.search(file.name)), not _PLAIN.search(file.name), file),
    )
