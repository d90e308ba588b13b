import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelda.errors import ParameterError
from facelda.io.names import clean_name, printable, spreadsheet_safe

ANY_TEXT = st.text(st.characters(exclude_categories=()))


def test_spellings_of_a_name_become_one():
    assert clean_name("\ufeff Zoe\u0308\u00a0\n") == "Zoë"
    assert clean_name("Ada\u00a0 King\tLovelace\0") == "Ada King Lovelace"
    assert clean_name(unicodedata.normalize("NFD", "이현구")) == "이현구"


@pytest.mark.parametrize("name", ["", " \t\u200b", None, 3, b"Ada", "a" * 256])
def test_impossible_names(name):
    with pytest.raises(ParameterError):
        clean_name(name)


def test_undecodable_bytes_stay_distinct():
    assert [clean_name("Ren\udce9"), clean_name("Ren\udce8")] == [r"Ren\xe9", r"Ren\xe8"]


@given(ANY_TEXT)
def test_a_clean_name_stays_so_and_can_be_written(text):
    name = clean_name(f"{text[:40]}x")
    assert clean_name(name) == name
    assert json.loads(json.dumps(name, ensure_ascii=False).encode()) == name


def test_terminal_codes_become_visible():
    assert printable("a\x1b[2J\n\x9b\u202eb") == r"a\x1b[2J\n\x9b\u202eb"
    assert printable("علی\u200cرضا 庄") == "علی\u200cرضا 庄"


@given(ANY_TEXT)
def test_printable_text_has_no_control_codes(text):
    assert not {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, printable(text)))


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\tx", "\rx", "＝1"])
def test_formulas_are_disarmed(cell):
    assert spreadsheet_safe(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "Mary-Jane", "a=b", "photos/1.jpg"])
def test_other_cells_are_unchanged(cell):
    assert spreadsheet_safe(cell) == cell
