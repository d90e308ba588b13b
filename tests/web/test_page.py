"""The page in Chromium, whose camera shows an enrolled person beside a stranger."""

import re
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from facelda import Recognizer

QUIET = "gpu", "quic", "background-networking", "component-update", "sync"
MARKUP = "<img src=x onerror=alert(1)>/.. 张伟"
MOODS = "happy", "sad", "sleepy", "wink", "surprised"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def scene(faces, tmp_path_factory):
    picture = Image.new("RGB", (640, 360), "white")
    for left, subject in (0, "01"), (320, "05"):
        picture.paste(Image.open(faces / f"yale/subject{subject}.normal"), (left, 80))
    path = tmp_path_factory.mktemp("camera") / "scene.mjpeg"
    picture.save(path, "JPEG", quality=92)
    return path


@pytest.fixture(scope="module")
def scene_model(faces, scene):
    people = {"Ada": "01", "Ben": "02", "Cy": "03"}
    pairs = [
        (faces / f"yale/subject{n}.{mood}", name) for name, n in people.items() for mood in MOODS
    ]
    Recognizer.train(*zip(*pairs, strict=True)).save(scene.with_name("scene.facelda"))
    return scene.with_name("scene.facelda")


@pytest.fixture(scope="module")
def browser(require, scene):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "no Chromium on PATH")
    flags = [f"--disable-{what}" for what in QUIET]
    flags += ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={scene}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser, serve):
    """Fails the test for a script's error, a breach of the CSP, or a request to anywhere else."""
    faults, requests = [], []
    with browser.new_context(permissions=["camera"]) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert not faults
    assert all(re.match(r"(blob:)?http://127\.0\.0\.1:|data:", url) for url in requests)


def go(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def pgm(photo, name="face.pgm"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": photo}


def fits_a_narrow_screen(page):
    page.set_viewport_size({"width": 320, "height": 640})
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_token_unlocks_the_page_and_leaves_the_address(page, client):
    page.goto(str(client.base_url))
    page.get_by_label("Token").fill("wrøng 令")
    page.keyboard.press("Enter")
    expect(page.locator("#unlock-status")).to_contain_text("refused")
    page.goto(client.link)
    expect(page.locator("#size")).to_have_text("3 people · 15 photos")
    assert "token" not in page.url
    page.reload()
    expect(page.get_by_role("heading", name="Who is in this photo?")).to_be_visible()

    page.route("**/api/**", lambda route: route.abort())
    go(page, "People")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/api/**")
    press(page, "Try again")
    expect(page.locator("#trouble")).to_be_hidden()


def test_a_dropped_photo_gets_boxes_and_names(page, serve, scene_model, scene):
    page.goto(serve(scene_model).link)
    expect(page.locator("#photo-view")).to_be_visible()
    page.set_input_files("#photo-file", pgm(b"hello", "notes.txt"))
    expect(page.locator("#photo-status")).to_contain_text("not a photo")

    dropped = page.evaluate_handle(
        """bytes => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes.split(","))], "scene.jpg"));
            return data;
        }""",
        ",".join(map(str, scene.read_bytes())),
    )
    page.dispatch_event("#photo-well", "drop", {"dataTransfer": dropped})
    expect(page.locator("#photo-faces strong")).to_have_text(["Ada", "Not recognised"])
    expect(page.locator("#photo-stage img")).to_have_js_property("naturalWidth", 640)
    (ada,) = (m for m in Recognizer.load(scene_model).identify(scene) if m.name)
    stage, box = (page.locator(s).first.bounding_box() for s in ("#photo-stage", ".box"))
    drawn = box["x"] - stage["x"], box["y"] - stage["y"], box["width"], box["height"]
    assert [640 * n / stage["width"] for n in drawn] == pytest.approx(ada.box, abs=2)
    assert fits_a_narrow_screen(page)


def test_live_names_are_mirrored_with_the_picture_and_the_camera_stops(page, serve, scene_model):
    page.goto(serve(scene_model).link)
    go(page, "Live")
    press(page, "Start the camera")
    expect(page.locator("#live-faces strong")).to_have_text(["Not recognised", "Ada"])
    box = page.locator(".box").last.element_handle()
    expect(page.locator("#live-status")).to_contain_text(re.compile("Ada.*1 face not recognised"))
    assert box.evaluate("box => box.isConnected")
    assert fits_a_narrow_screen(page)

    track = page.evaluate_handle("document.querySelector('video').srcObject.getTracks()[0]")
    go(page, "People")
    expect(page.locator("#people-view")).to_be_visible()
    assert track.evaluate("track => track.readyState") == "ended"

    page.context.grant_permissions([])
    page.context.clear_permissions()
    go(page, "Live")
    press(page, "Start the camera")
    expect(page.locator("#live-status")).to_contain_text("The camera is blocked")


def test_a_first_model_is_made_from_files_and_the_camera(page, serve, faces, tmp_path):
    path = tmp_path / "new.facelda"
    page.goto(serve(path, upload_limit=100_000).link)  # so that the photos take several uploads
    go(page, "Enrol the first person")
    expect(page.locator("#enrol-view")).to_contain_text("only with their consent")
    files = [pgm((faces / f"yale/subject01.{mood}").read_bytes(), mood) for mood in MOODS[:3]]
    page.set_input_files("#enrol-file", [*files, pgm(b"hello", "notes.txt")])
    expect(page.locator("#enrol-tray")).to_contain_text("Unreadable")
    press(page, "Start the camera")
    expect(page.locator("#enrol-pose")).to_contain_text("Look straight")
    press(page, "Take a photo")
    expect(page.locator("#enrol-pose")).to_contain_text("Turn a little")
    expect(page.locator("#enrol-tray")).to_contain_text("2 faces")
    assert fits_a_narrow_screen(page)
    press(page, "Stop the camera")
    page.locator("#enrol-name").fill(MARKUP)
    assert not page.evaluate("document.forms['enrol-form'].checkValidity()")
    page.get_by_role("checkbox").press("Space")
    press(page, "Enrol")
    expect(page.locator("#enrol-status")).to_contain_text("Enrolled 4 new photos")
    expect(page.locator("#enrol-status")).to_contain_text("Skipped notes.txt")
    assert Recognizer.load(path).people == [MARKUP]
    go(page, "People")
    expect(page.locator("#people-list bdi")).to_have_text([MARKUP])
    assert fits_a_narrow_screen(page)


def test_people_are_found_renamed_merged_and_removed_by_keyboard(page, client, model):
    def rename(old, new):
        page.locator(f"#people-list button[value='{old}']").press("Enter")
        page.locator("#person-new-name").fill(new)
        page.keyboard.press("Enter")

    page.goto(client.link)
    go(page, "People")
    names = page.locator("#people-list bdi")
    expect(page.locator("#people-list img").first).to_have_js_property("naturalHeight", 112)
    page.get_by_label("Find a name").fill("BÉ")
    expect(names).to_have_text(["Ben"])
    page.get_by_label("Find a name").fill("")

    rename("males/1", "..")
    expect(names).to_have_text(["..", "Ada", "Ben"])
    rename("Ben", "Ada")
    press(page, "Merge")
    expect(names).to_have_text(["..", "Ada"])
    expect(page.locator("#people-status")).to_contain_text("Merged")

    page.locator("#people-list button").first.press("Enter")
    press(page, "Remove photo 1")
    press(page, "Remove")
    expect(page.locator("#person-photos li")).to_have_count(4)
    expect(page.locator("#person-status")).to_contain_text("Removed")
    press(page, "Remove this person")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Escape")
    # A dialog's close event comes a frame late, and must not answer the next question.
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    assert Recognizer.load(model).people == ["..", "Ada"]
    press(page, "Remove this person")
    press(page, "Remove")
    expect(names).to_have_text(["Ada"])
    expect(page.get_by_role("heading", name="People")).to_be_focused()
    assert Recognizer.load(model).people == ["Ada"]


def test_a_doubtful_photo_is_shown_and_removed(page, client, model, orl):
    (photo,) = client.post("/api/people/Ada", content=orl(2, 1)).json()["added"]
    page.goto(client.link)
    go(page, "Accuracy")
    expect(page.locator("#figures")).to_contain_text("Of 15 photos")
    assert fits_a_narrow_screen(page)
    page.locator("#doubts li", has_text="filed under Ben").get_by_role("button").click()
    press(page, "Remove")
    expect(page.locator("#doubts li", has_text="filed under")).to_have_count(0)
    assert ("Ada", photo) not in Recognizer.load(model).model.keys


def test_two_names_for_one_person_are_shown_and_merged(page, client, model, orl):
    client.post("/api/people/Benny", files={str(n): orl(2, n) for n in range(6, 11)})
    page.goto(client.link)
    go(page, "Accuracy")
    page.locator("#doubts li", has_text="like one person").get_by_role("button").click()
    page.get_by_role("alertdialog").get_by_role("button", name="Merge").click()
    expect(page.locator("#size")).to_have_text("3 people · 20 photos")
    assert Recognizer.load(model).people == ["Ada", "Ben", "males/1"]


def test_the_api_documentation_works_offline(page, client):
    page.goto(client.link.replace("#", "docs#"))
    page.get_by_text("List People").click()
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text("males/1")
