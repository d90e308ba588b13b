import json
import os
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facelda import FaceldaError, ModelFileError, Recognizer
from facelda.recognition import model_file
from facelda.recognition.model import Gallery
from tests.helpers import drawn, drawn_albums, labelled

DATA = Path(__file__).parents[1] / "data"
FORMAT_1 = DATA / "format-1.facelda"
shares_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def test_format_1_opens_and_gives_its_recorded_answers():
    recorded = json.loads((DATA / "format-1.json").read_text("utf-8"))
    recognizer = Recognizer.load(FORMAT_1)
    assert recognizer.people == recorded["people"]
    assert recognizer.false_accept_rate == recorded["false_accept_rate"]
    for answer in recorded["answers"]:
        [match] = recognizer.identify(drawn(*answer["drawn"]))
        assert (match.name, match.nearest) == (answer["name"], answer["nearest"])
        assert match.score == pytest.approx(answer["score"], abs=0.1)
    recognizer.enroll("Dee", [drawn(4, n) for n in range(2)])
    assert recognizer.identify(drawn(1, 0))[0].name == "Ada"


def test_loading_refits_nothing(monkeypatch):
    fit = Gallery.fit
    fitted = []
    monkeypatch.setattr(Gallery, "fit", lambda photos, s: fitted.extend(photos) or fit(photos, s))
    assert len(Recognizer.load(FORMAT_1).model.photos) == 6
    assert fitted == []


@pytest.mark.parametrize("method", ["pca", "2d-lda"])
def test_the_size_is_within_its_bound_in_the_worst_case(tmp_path, method):
    """One photo a person, as many people as the axes grow to, and a second projection."""
    albums = drawn_albums([f"p{n}" for n in range(520)], photos=1)
    Recognizer.train(*labelled(albums), method=method, detector="none").save(tmp_path / "m")
    assert (tmp_path / "m").stat().st_size <= 16e6 + 64e3 * 520


def rewritten(path, change_contents=None, change_arrays=None, **header):
    """A copy of the sample, altered as by someone who also mends the checksum."""
    arrays = safetensors.numpy.load_file(FORMAT_1)
    if change_contents:
        contents = json.loads(arrays["contents"].tobytes())
        change_contents(contents)
        arrays["contents"] = np.frombuffer(json.dumps(contents).encode(), np.uint8)
    if change_arrays:
        change_arrays(arrays)
    header = {"format": "facelda", "version": "1", "crc32": model_file.checksum(arrays)} | header
    safetensors.numpy.save_file(arrays, path, header)
    return path


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with pytest.raises(ModelFileError, match=r"format 2.*Upgrade"):
        Recognizer.load(rewritten(tmp_path / "m", version="2"))


@pytest.mark.parametrize(
    "content", [b"", b"hello", b"PK\3\4" + bytes(99), b"\x80\x04K\x01.", b"\xff" * 64]
)
def test_a_foreign_file_is_named_as_such(tmp_path, content):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(ModelFileError, match="not a facelda model"):
        Recognizer.load(tmp_path / "m")


def test_what_is_not_a_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "absent", tmp_path, tmp_path / "pipe", "a\0b", None):
        with pytest.raises(FaceldaError):
            Recognizer.load(path)


def test_claimed_sizes_are_checked_before_anything_is_allocated(tmp_path):
    entry = {"dtype": "U8", "shape": [2**40], "data_offsets": [0, 2**40]}
    header = json.dumps({"chips": entry, "__metadata__": {"format": "facelda", "version": "1"}})
    (tmp_path / "m").write_bytes(len(header).to_bytes(8, "little") + header.encode())
    with pytest.raises(ModelFileError, match="cut short"):
        Recognizer.load(tmp_path / "m")
    os.truncate(tmp_path / "m", model_file.MAX_BYTES + 1)
    with pytest.raises(ModelFileError, match="at most 4 GB"):
        Recognizer.load(tmp_path / "m")


@shares_tmp_path
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_a_cut_or_altered_file_is_refused(tmp_path, place, flip, cut):
    data = bytearray(FORMAT_1.read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    index = start + int(place * (len(data) - start))
    data[index] ^= flip
    (tmp_path / "m").write_bytes(data[:index] if cut else data)
    with pytest.raises(ModelFileError):
        Recognizer.load(tmp_path / "m")


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


def use(path):
    try:
        recognizer = Recognizer.load(path)
        json.dumps([match.to_json() for match in recognizer.identify(drawn(1, 5))], allow_nan=False)
        recognizer.report()
        recognizer.enroll("Dee", drawn(4, 0))
        recognizer.save(path)
    except FaceldaError as error:
        return error
    return recognizer


@shares_tmp_path
@given(st.data())
def test_any_contents_give_a_model_or_a_clear_error(tmp_path, data):
    def change(node):
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5)):
            change(node[key])
        else:
            node[key] = data.draw(JSON_VALUES)

    assert isinstance(use(rewritten(tmp_path / "m", change)), Recognizer | FaceldaError)


@shares_tmp_path
@given(st.data())
def test_any_arrays_give_a_model_or_a_clear_error(tmp_path, data):
    def change(arrays):
        name = data.draw(st.sampled_from(sorted(arrays)))
        array = arrays.pop(name)
        forms = [array[:1], array[:0], array.ravel(), array[None], 0 * array, array.astype(float)]
        if array.dtype.kind == "f":
            forms += [np.full_like(array, value) for value in (np.nan, np.inf, 6e4, -1)]
        if (form := data.draw(st.integers(0, len(forms)))) < len(forms):
            arrays[name] = np.ascontiguousarray(forms[form])

    assert isinstance(use(rewritten(tmp_path / "m", None, change)), Recognizer | FaceldaError)
