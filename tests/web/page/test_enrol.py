"""What is stored is the face that was shown, under the name that was meant."""

import re
import shutil

from playwright.sync_api import expect


def test_waiting_photos_and_consent_do_not_pass_to_another_person(user, lfw):
    page = user.open("Enrol")
    user.choose("#enrol-file", *lfw("Ben", 2, 3))
    page.locator("#enrol-name").fill("Be")
    page.locator("#enrol-consent").check()
    page.locator("#enrol-name").fill("Ben")
    expect(page.locator("#enrol-consent")).not_to_be_checked()
    page.locator("#enrol-consent").check()

    user.go("People")
    user.visit("Ann")
    user.press("Add photos")
    user.sees(".question", "Discard 2 photos of Ben?")
    user.answer("Cancel")
    expect(page.locator("#enrol-name")).to_have_value("Ben")
    user.press("Add photos")
    user.answer("Discard")
    user.sees("#enrol-title", "Add photos of Ann")
    expect(page.locator("#enrol-tray li")).to_have_count(0)
    expect(page.locator("#enrol-consent")).not_to_be_checked()
    user.choose("#enrol-file", *lfw("Ann", 5))
    user.enrol()
    user.sees("#enrol-status", "Enrolled 1 new photo of Ann.")
    assert user.named(*lfw("Ben", 2)) is None


def test_faces_that_do_not_fit_the_name_are_asked_about(user, lfw, scene):
    page = user.open("Enrol")
    user.choose("#enrol-file", ben=scene(("Ben", 2)))
    user.enrol("Ann")
    user.sees(".question", "Is this face Ann?")
    user.answer("Cancel")

    user.choose("#enrol-file", ann=scene(("Ann", 5)), ari=scene(("Ari", 5)))
    expect(page.locator("#enrol-tray .flag")).to_contain_text(["Same person?", "Looks like"])
    user.enrol()
    user.answer("Leave them out")
    user.sees("#enrol-status", "Enrolled 1 new photo of Ann.")
    origins = {photo.origin for photo in user.stored()["Ann"]}
    assert origins & {"ann.jpg", "ari.jpg", "ben.jpg"} == {"ann.jpg"}


def test_one_choice_of_face_is_followed_through_photos_of_two_people(user, lfw, scene):
    page = user.open("Enrol")
    photos = {"a": scene(("Ben", 2), ("Cy", 1)), "b": scene(("Cy", 2), ("Ben", 3))}
    user.choose("#enrol-file", **photos)
    shown = page.locator("#enrol-tray img")
    page.locator("#enrol-name").fill("Cy")
    consent = page.locator("#enrol-consent")
    consent.check()
    consent.press("Enter")
    user.sees(".question", "Which face is Cy?")
    page.keyboard.press("Escape")
    expect(consent).to_be_focused()
    for tile in 1, 0:  # Ben by mistake, and then Cy
        user.button("2 faces: change").nth(tile).click()
        portrait = user.button("Face 2").locator("img").get_attribute("src")
        user.answer("Face 2")
        expect(shown.nth(tile)).to_have_attribute("src", portrait)
        expect(user.button("2 faces: change").nth(tile)).to_be_focused()
    user.press("Enrol")
    user.sees("#enrol-status", "Enrolled 2 new photos of Cy.")
    assert [user.named(path) for path in lfw("Cy", 3) + lfw("Ben", 2, 3)] == ["Cy", None, None]


def test_an_enrolled_persons_own_face_is_taken_from_a_group_unasked(user, lfw, scene):
    page = user.open("Enrol")
    groups = {"a": scene(("Ben", 2), ("Ann", 5)), "b": scene(("Ann", 6), ("Ben", 3))}
    user.choose("#enrol-file", alone=scene(("Ann", 7)), **groups)
    expect(page.locator("#enrol-tray .flag")).to_have_text([re.compile("Looks like .Ann")] * 3)
    page.locator("#enrol-names button[value='Ann']").click()
    user.enrol()
    user.sees("#enrol-status", "Enrolled 3 new photos of Ann.")
    assert [user.named(path) for path in lfw("Ben", 2, 3)] == [None, None]


def test_texture_doubts_a_strange_face_but_not_a_new_persons_varied_photos(user, scene):
    user.command(lambda model: model.refit(features="texture"))
    user.open("Enrol")
    user.choose("#enrol-file", **{f"cy{n}": scene(("Cy", n)) for n in (1, 2, 3)})
    expect(user.page.get_by_text("Check that every tile shows the same person.")).to_be_visible()
    user.enrol("Cy")
    user.sees("#enrol-status", "Enrolled 3 new photos of Cy.")

    user.choose("#enrol-file", known=scene(("Cy", 1)), ben=scene(("Ben", 2)))
    user.enrol("Cy")
    user.sees(".question", "Is this face Cy?")


def test_nothing_can_be_edited_during_a_save(user, scene):
    page = user.open("Enrol", camera=scene(("Cy", 1)))
    user.press("Take a photo")
    expect(page.locator("#enrol-tray li")).to_have_count(1)
    release = user.hold("POST", "**/api/people")
    user.enrol("Cy")
    user.sees("#enrol-status", "saving")
    for control in ".cross", "#enrol-consent", "#enrol-shoot", "#enrol-choose", "#enrol-submit":
        expect(page.locator(control)).to_be_disabled()
    expect(page.locator("#enrol-name")).not_to_be_editable()
    user.press("Stop the camera")
    user.press("Start the camera")
    page.locator("#enrol-submit").press("Enter")
    user.sees("#enrol-status", "saving")
    user.choose("#enrol-file", next=scene(("Ben", 2)))
    release()
    expect(page.locator("#enrol-tray figcaption")).to_have_text(["next.jpg"])
    user.sees("#enrol-status", "Enrolled 1 new photo of Cy.")
    assert len(user.stored()["Cy"]) == 1


def test_another_spelling_of_a_name_offers_its_owner(user, lfw):
    user.command(lambda model: model.rename("Ari", "Weiß"))
    page = user.open("Enrol")
    user.choose("#enrol-file", *lfw("Andre Agassi", 5))
    user.enrol("Weiss")
    user.sees(".question", "Is this Weiß?")
    expect(user.button("Someone else")).to_have_count(0)  # which the server would refuse
    user.answer("Cancel")
    user.enrol("Agassi, André")
    expect(user.button("Someone else")).to_be_visible()
    user.answer("Cancel")
    page.locator("#enrol-name").fill("andre agassi")
    expect(page.locator("#enrol-names bdi")).to_have_text(["Andre Agassi"])
    user.enrol()
    user.answer("Add to Andre Agassi")
    user.sees("#enrol-status", "Enrolled 1 new photo of Andre Agassi.")
    assert list(user.stored()) == ["Andre Agassi", "Ann", "Weiß"]


def test_each_bad_file_is_named_with_its_own_fault(user, lfw, scene):
    page = user.open("Enrol", upload_limit=100_000)
    bad = {"notes": b"hello", "nothing": b"", "wall": scene(), "huge": bytes(200_000)}
    user.choose("#enrol-file", *lfw("Ann", 1), **bad)
    user.enrol("Ann")
    for words in (
        "Nothing was enrolled.",
        "Ann_Veneman_0001.jpg was already enrolled",
        "notes.jpg: it is not a photo",
        "nothing.jpg is empty",
        "No face was found in wall.jpg",
        "huge.jpg is too large",
    ):
        user.sees("#enrol-status", words)
    expect(page.locator("#enrol-status")).not_to_contain_text("detector")


def test_a_reload_asks_only_while_photos_wait(user, lfw):
    page, asked = user.open("Enrol"), []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.reload()
    assert not asked
    page.locator("#enrol-name").click()
    user.choose("#enrol-file", *lfw("Ben", 2))
    expect(page.locator("#enrol-tray li")).to_have_count(1)
    page.reload()
    assert asked == ["beforeunload"]


def test_a_later_photo_or_the_user_vouches_for_one_that_is_unlike_the_first(user, lfw):
    page = user.open("Enrol")
    user.choose("#enrol-file", *lfw("Ben", 1, 8))
    user.sees("#enrol-tray", "Same person?")
    user.choose("#enrol-file", *lfw("Ben", 7, 4))  # only 7 is like 8
    user.sees("#enrol-count", "4 photos to enrol")
    expect(page.locator("#enrol-tray .flag")).to_have_count(0)

    # Without that photo, Confirm answers for the odd tile and leaves the others alone.
    user.button("Leave out Andy_Roddick_0007.jpg").dblclick()  # which removes one tile
    user.sees("#enrol-count", "3 photos to enrol")
    user.button("Confirm").press("Enter")
    expect(page.locator("#enrol-tray .flag")).to_have_count(0)
    expect(page.locator("#enrol-count")).to_be_focused()
    user.enrol("Ben")
    user.sees("#enrol-status", "Enrolled 3 new photos of Ben.")


def test_nameless_photos_are_kept_for_a_person_but_for_a_stranger_and_a_lost_file(
    user, lfw, tmp_path
):
    page, gone = user.open("Enrol"), tmp_path / "gone.jpg"
    shutil.copy(*lfw("Ann", 5), gone)
    page.set_input_files("#enrol-file", [gone, *lfw("Ann", 6), *lfw("Cy", 1)])
    user.sees("#enrol-count", "3 photos to enrol")
    gone.unlink()
    user.go("People")
    user.visit("Ann")
    user.press("Add photos")
    user.answer("Keep for Ann")
    user.enrol()
    user.answer("Leave it out")
    user.sees("#enrol-status", "Enrolled 1 new photo of Ann.")
    user.sees("#enrol-status", "gone.jpg cannot be opened")


def test_a_merge_elsewhere_withdraws_the_question_and_the_consent(user, lfw):
    page = user.open("Enrol")
    user.choose("#enrol-file", *lfw("Cy", 1))
    user.enrol("Ari")
    user.sees(".question", "Is this face Ari?")
    user.command(lambda model: model.rename("Ari", "Ann", merge=True))
    user.come_back()
    user.sees("#enrol-status", "The question was withdrawn")
    expect(page.locator("#enrol-name")).to_have_value("Ann")
    expect(page.locator("#enrol-consent")).not_to_be_checked()
