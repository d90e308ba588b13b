import pytest

from facelda.io.drawing import fonts
from facelda.io.drawing.fonts import render_text


@pytest.fixture
def system_fonts(monkeypatch):
    def use(files):
        monkeypatch.setattr(fonts, "_system_fonts", lambda: files)
        fonts._font_for.cache_clear()

    yield use
    fonts._font_for.cache_clear()


@pytest.mark.parametrize(
    ("one", "other"), [("Оля", "Аня"), ("庄哲", "民阿"), ("이현", "구김"), ("علي", "عمر")]
)
def test_names_in_other_scripts_look_different(one, other):
    assert render_text(one, 20) != render_text(other, 20)


def test_another_font_supplies_what_the_first_lacks(system_fonts, tmp_path):
    (tmp_path / "broken.ttf").write_bytes(b"not a font")
    stix = fonts._bundled_font().with_name("STIXGeneral.ttf")
    system_fonts([tmp_path / "broken.ttf", stix])
    assert fonts._runs("\U0001d49c da") == [("\U0001d49c da", stix)]
    assert fonts._runs("\U0001d49c Բ") == [("\U0001d49c ", stix), ("Բ", fonts._bundled_font())]


def test_a_character_without_a_font_is_written_as_its_code(system_fonts):
    system_fonts([])
    assert render_text("A庄", 20) == render_text("A<5E84>", 20)
