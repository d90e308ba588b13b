"""Two programs change one file: the outcome is one change after the other, or a refusal."""

import shutil
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from facelda import FaceldaError, ModelFileError, Recognizer
from facelda.cli.app import app
from facelda.web.served import ServedModel
from tests.helpers import drawn, drawn_albums, labelled

OLD, ANY = st.sampled_from(["Ada", "Ben"]), st.sampled_from(["Ada", "Ben", "Eve", "Zed"])
CHANGES = st.one_of(
    st.tuples(st.just("enroll"), ANY, st.integers(5, 6)),
    st.tuples(st.just("remove"), OLD),
    st.tuples(st.sampled_from(["rename", "merge"]), OLD, ANY),
)


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("races")
    albums = drawn_albums(("Ada", "Ben"), photos=2)
    Recognizer.train(*labelled(albums), features="pixels", detector="none").save(folder / "model")
    for person in (5, 6):
        Image.fromarray(drawn(person, 0)).save(folder / f"{person}.png")
    return folder / "model"


def apply(recognizer, kind, name, other=None):
    if kind == "enroll":
        recognizer.enroll(name, drawn(other, 0))
    elif kind == "remove":
        recognizer.remove(name)
    else:
        recognizer.rename(name, other, merge=kind == "merge")


def by_python(path, folder, change):
    recognizer = Recognizer.load(path)
    apply(recognizer, *change)
    recognizer.save(path)


def by_command(path, folder, change):
    kind, name, *rest = change
    rest = [folder / f"{rest[0]}.png"] if kind == "enroll" else rest
    words = (
        ["rename", path, name, *rest, "--merge"] if kind == "merge" else [kind, path, name, *rest]
    )
    app.main(list(map(str, words)), standalone_mode=False)


def by_server(path, folder, change):
    ServedModel(path).change(lambda recognizer: apply(recognizer, *change))


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(CHANGES, CHANGES, st.sampled_from([by_python, by_command, by_server]), st.booleans())
def test_racing_changes_come_one_after_the_other(start, tmp_path, first, second, way, is_served):
    path, in_turn = shutil.copy(start, tmp_path / "model"), Recognizer.load(start)
    interruptions, is_saved = [first], False

    def interrupted(recognizer):
        try:
            apply(recognizer, *second)
        finally:
            with suppress(FaceldaError):
                for change in [interruptions.pop()] if interruptions else []:
                    way(path, start.parent, change)

    with suppress(FaceldaError):
        if is_served:
            ServedModel(path).change(interrupted)
        else:
            interrupted(late := Recognizer.load(path))
            late.save(path)
        is_saved = True
    for change in [first, second] if is_saved else [first]:
        with suppress(FaceldaError):
            apply(in_turn, *change)
    assert Recognizer.load(path).model.keys == in_turn.model.keys
    if first[0] == second[0] == "enroll":
        assert is_saved


@pytest.mark.parametrize(
    ("first", "second", "people"),
    [
        (("remove", "Ada"), ("rename", "Ada", "Eve"), ["Ben"]),
        (("rename", "Ada", "Eve"), ("remove", "Ada"), ["Ben", "Eve"]),
        (("rename", "Ada", "Eve"), ("rename", "Ben", "Eve"), ["Ben", "Eve"]),
        (("rename", "Ada", "Eve"), ("merge", "Ben", "Eve"), ["Ben", "Eve"]),
        (("rename", "Ada", "Eve"), ("rename", "Ada", "Zed"), ["Ben", "Eve"]),
        (("enroll", "Eve", 5), ("enroll", "EVE", 6), ["Ada", "Ben", "Eve"]),
    ],
)
def test_a_change_that_lost_its_meaning_is_refused(start, tmp_path, first, second, people):
    path = shutil.copy(start, tmp_path / "model")
    late = Recognizer.load(path)
    apply(late, *second)
    by_python(path, start.parent, first)
    with pytest.raises(ModelFileError, match="changed meanwhile"):
        late.save(path)
    assert Recognizer.load(path).people == people
