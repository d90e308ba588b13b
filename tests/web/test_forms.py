import asyncio
from itertools import pairwise

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.exceptions import HTTPException

from facelda.web.forms import MOST_PARTS, Part, read_form

KIND = "multipart/form-data; boundary=edge"
NEARLY_BOUNDARIES = st.lists(st.sampled_from([b"\r\n", b"--", b"\r\n--edg", b"\xff\x00", b"\r"]))


def form(files, **fields):
    headers = {"Content-Type": KIND}
    return httpx.Request("POST", "/", data=fields, files=files, headers=headers).read()


def read(*chunks):
    async def arriving():
        for chunk in chunks:
            yield chunk

    return asyncio.run(read_form(KIND, arriving()))


@given(NEARLY_BOUNDARIES.map(b"".join), st.sets(st.integers(1, 400)))
def test_a_form_is_the_same_wherever_the_network_cuts_it(content, cuts):
    body = form([("photo", ("张 伟;.jpg", content)), ("photo", ("b", b"two"))], name="Zoë")
    chunks = [body[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    assert read(*chunks) == [
        Part("name", None, "Zoë".encode()),
        Part("photo", "张 伟;.jpg", content),
        Part("photo", "b", b"two"),
    ]


def test_a_form_cut_short_is_refused_whole():
    body = form({"a": b"one", "b": b"two"})
    for length in range(len(body) - len(b"-\r\n")):
        with pytest.raises(HTTPException, match="cut short"):
            read(body[:length])


def test_too_many_parts_are_refused():
    with pytest.raises(HTTPException, match="parts"):
        read(form([("a", b"")] * (MOST_PARTS + 1)))
