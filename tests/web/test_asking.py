import io
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from facelda import Recognizer


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def test_every_way_of_sending_a_photo_gives_the_answer_of_python(client, model, orl):
    photo = orl(2, 7)
    (expected,) = Recognizer.load(model).identify(photo, top=2)
    ways = [
        {"files": {"photo": photo}},
        {"files": {"any name": ("ü.pgm", photo)}},
        {"content": photo},
        {"content": photo, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        {"content": photo, "headers": {"Connection": "Upgrade", "Upgrade": "h2c"}},
        {"content": iter([photo[:999], photo[999:]])},
    ]
    for way in ways:
        (face,) = client.post("/api/identify?top=2", **way).json()["faces"]
        assert face.keys() == expected.to_json().keys()
        assert (face["name"], face["box"], len(face["candidates"])) == ("Ben", [0, 0, 92, 112], 2)
        assert face["score"] == pytest.approx(expected.score, abs=1e-3)


def test_a_stranger_gets_no_name_and_a_blank_no_face(client, orl):
    (face,) = client.post("/api/identify", content=orl(10, 1)).json()["faces"]
    assert face["name"] is None
    blank = encoded(Image.new("L", (92, 112)), "PNG")
    assert client.post("/api/identify", content=blank).json()["faces"] == []


def test_verify(client, orl):
    def same(photo, other):
        return client.post("/api/verify", files={"a": photo, "b": other}).json()["same"]

    assert same(orl(2, 1), orl(2, 3)) is True
    assert same(orl(2, 6), orl(1, 7)) is False


def test_bad_requests_are_told_their_fault(client, orl):
    photo, form = orl(1, 1), "multipart/form-data"
    cases = [
        ("identify", {}, 422, "got 0"),
        ("identify", {"files": {"photo": (None, "a.jpg")}}, 422, "-F photo=@FILE"),
        ("identify", {"files": {"a": photo, "b": photo}}, 422, "got 2"),
        ("identify", {"content": b"hello"}, 422, "not a photo"),
        ("identify", {"content": photo[:500]}, 422, "cut short"),
        ("identify?top=0", {"content": photo}, 422, "top"),
        ("identify", {"content": photo, "headers": {"Content-Type": form}}, 400, "boundary"),
        (
            "identify",
            {"content": photo, "headers": {"Content-Type": f"{form}; boundary=x"}},
            400,
            "form",
        ),
        ("verify", {"content": photo}, 422, "takes 2 photos"),
        ("track/door?time=nan", {"content": photo}, 422, "time"),
        ("people", {"files": {"photo": photo}}, 422, "no name"),
        ("people", {"files": {"name": (None, b"Zo\xeb"), "photo": photo}}, 422, "UTF-8"),
        ("people/Cy", {}, 422, "no photo"),
        ("people/%20", {"content": photo}, 422, "empty"),
        ("people/Cy", {"content": b"hello"}, 422, "Nothing usable"),
    ]
    for path, request, status, words in cases:
        response = client.post(f"/api/{path}", **request)
        assert response.status_code == status, path
        assert words in response.json()["detail"]


def test_a_preview_is_upright_and_tells_the_size_that_boxes_refer_to(client):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = encoded(Image.new("RGB", (800, 400)), "WEBP", exif=exif)
    response = client.post("/api/preview?side=100", content=photo)
    assert response.headers["Photo-Size"] == "400x800"
    assert Image.open(io.BytesIO(response.content)).size == (50, 100)


def test_a_stream_names_nobody_from_one_frame_and_keeps_to_itself(client, orl):
    def name(stream, time, photo):
        (face,) = client.post(f"/api/track/{stream}?time={time}", content=photo).json()["faces"]
        return face["name"]

    names = [name("door", step / 10, orl(2, 7)) for step in range(8)]
    assert (names[0], names[-1]) == (None, "Ben")
    assert name("desk", 0.8, orl(2, 7)) is None
    assert name("door", 1.0, orl(10, 1)) is None


def test_a_face_keeps_the_id_of_its_visit(client, orl):
    def visit(time, photo):
        return client.post(f"/api/track/hall?time={time}", content=photo).json()["faces"][0][
            "visit"
        ]

    (first,) = {visit(step / 10, orl(2, 7)) for step in range(6)}
    assert visit(0.6, orl(10, 1)) != first


def test_an_idle_stream_is_forgotten(client, orl, monkeypatch):
    monkeypatch.setattr("facelda.web.tracking.IDLE_SECONDS", 0)
    for step in range(8):
        response = client.post(f"/api/track/door?time={step / 10}", content=orl(2, 7))
        assert response.json()["faces"][0]["name"] is None


def test_a_large_form_never_touches_the_disk(client, orl, monkeypatch):
    spooled = []
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda f: spooled.append(f))
    response = client.post("/api/identify", files={"photo": orl(2, 7) + os.urandom(3_000_000)})
    assert response.json()["faces"][0]["name"] == "Ben"
    assert not spooled


@pytest.mark.parametrize(("method", "path"), [("identify", "identify"), ("enroll", "people/Cy")])
def test_others_are_answered_while_one_request_works(client, orl, monkeypatch, method, path):
    began, may_end, real = threading.Event(), threading.Event(), getattr(Recognizer, method)

    def slow(*arguments, **options):
        began.set()
        assert may_end.wait(30)
        return real(*arguments, **options)

    monkeypatch.setattr(Recognizer, method, slow)
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(client.post, f"/api/{path}", content=orl(3, 1))
        assert began.wait(30)
        assert client.get("/api/health").json() == {"status": "ok"}
        assert len(client.get("/api/people").json()["people"]) == 3
        may_end.set()
        assert working.result().status_code == 200
