"""Whose film it is, and what is read with it."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.films import chest, dicom
from tests.support.pages import (
    MARKUP,
    as_file,
    assert_accessible,
    disease,
    expect_attached,
    press,
    read_film,
    type_record,
    upload,
)
from tests.support.worklists import film

pytestmark = pytest.mark.browser


def history_file(time="2025-03-10", text="Right pneumothorax."):
    return json.dumps({"events": [{"kind": "report", "time": time, "text": text}]}).encode()


def expect_film_alone(page, name):
    expect_attached(page, f"Film: {name}")
    expect(page.locator(".disease")).to_have_count(14)
    expect(page.locator("#report .timeline")).to_have_count(0)
    expect(page.locator("#report .impression")).not_to_contain_text("earlier film")
    expect(page.locator("#earlier")).to_be_hidden()


def test_nothing_of_one_patient_stays_for_the_next(page):
    def attach():
        press(page, "History")
        upload(page, history_file(), "berg.json", into="#history")
        upload(page, film(1, StudyDate="20240101"), "old.dcm", into="#prior-image")

    read_film(page, film(1), "berg.dcm")
    expect(page.locator("#whose")).to_contain_text("Berg, AnnaID P1 2025-03-14 09:30")
    attach()
    press(page, "Close")
    page.select_option("#guidelines", "chexpert")
    page.select_option("#guidelines", "nih")
    expect_film_alone(page, "berg.dcm")

    attach()
    press(page, "Use them")
    expect(page.locator("#earlier")).to_be_visible()
    expect_attached(page, "Film: berg.dcm", "History: berg.json", "Earlier film: old.dcm")
    read_film(page, chest(1), "second.png")
    expect_film_alone(page, "second.png")

    attach()
    press(page, "Use them")
    page.route("**/docs", lambda route: route.fulfill(body="Swagger UI is slow to load."))
    page.get_by_role("link", name="API").click()
    page.go_back()
    read_film(page, dicom(StudyDate="20250314"), "third.dcm")
    expect_film_alone(page, "third.dcm")
    press(page, "Remove Film: third.dcm")
    expect(page.locator("#welcome")).to_be_visible()
    expect(page.locator("#subject, .disease").locator("visible=true")).to_have_count(0)


def test_a_history_is_never_lost_in_silence_and_never_hides_the_reading(page):
    press(page, "History")
    type_record(page, "2025-03-10", "Right pneumothorax.")
    press(page, "Use them")
    upload(page, film(1, negative=True), "negative.dcm")
    expect(page.locator("#problem")).to_contain_text("This image was not read")
    expect(page.locator("#picture")).to_be_visible()
    expect(page.locator("#whose")).to_contain_text("Berg, Anna")

    read_film(page, film(1), "berg.dcm")
    expect_film_alone(page, "berg.dcm")
    press(page, "It is this patient's: use it")
    expect(page.locator("#report q")).to_have_text("Right pneumothorax.")

    press(page, "History")
    upload(page, history_file(time="last week"), "bad.json", into="#history")
    upload(page, film(2, StudyDate="20240101"), "other.dcm", into="#prior-image")
    press(page, "Use them")
    expect(page.locator("#unused p")).to_contain_text(["bad.json”. Record 1: this is not a date", "different patients"])
    expect(page.locator("#attached .unused bdi")).to_have_text(["History: bad.json", "Earlier film: other.dcm"])
    expect(page.locator("#report q")).to_have_text("Right pneumothorax.")
    press(page, "Remove History: bad.json")
    expect_attached(page, "Film: berg.dcm", "History: 1 record", "Earlier film: other.dcm")


@pytest.mark.slow
def test_images_that_name_nobody_are_read_together_only_on_the_clinicians_word(page):
    both = [as_file(chest(0), "one.png"), as_file(chest(1), "two.png")]
    page.set_input_files("#images", both)
    press(page, "Read only two.png")
    expect_film_alone(page, "two.png")
    page.set_input_files("#images", both)
    press(page, "Yes, one patient's study")
    expect(page.locator("#views button")).to_have_count(2)


@pytest.mark.slow
def test_a_history_is_typed_and_the_earlier_film_stands_beside_this_one(page):
    read_film(page, chest(0))
    press(page, "History")
    type_record(page, "2025-01-02", f"Mass {MARKUP}")
    press(page, "Add to the timeline")
    page.select_option("#record [name=kind]", "lab")
    for field, typed in {"date": "2025-03-14", "test": "CRP", "result": "1,200", "unit": "mg/L"}.items():
        page.fill(f"#record [name={field}]", typed)
    page.keyboard.press("Enter")
    expect(page.locator("#records p")).to_have_text(["CRP 1,200 mg/L", f"Mass {MARKUP}"])
    upload(page, dicom(ViewPosition="AP", StudyDate="20240101"), into="#prior-image")
    assert_accessible(page)
    press(page, "Use them")
    expect(page.get_by_label("This film's date")).to_be_focused()
    page.get_by_label("This film's date").fill("2025-03-15")
    press(page, "Use them")
    expect(page.locator("#unused")).to_contain_text("The lab of 2025-03-14: its comma")

    press(page, "Correct it")
    press(page, "Edit Lab, 2025-03-14")
    page.fill("#record [name=result]", "120")
    press(page, "Use them")
    expect(page.locator("#report q")).to_contain_text(["CRP", f"Mass {MARKUP}"])
    expect(page.locator("#report .impression")).to_contain_text(
        "earlier film: possible pleural effusion. No longer detected: pneumothorax."
    )
    expect(disease(page, "Effusion").locator("summary")).to_contain_text("New")
    expect(page.locator("#earlier")).to_contain_text("Earlier, 2024-01-01")
    earlier, this = (page.locator(part).bounding_box() for part in ("#earlier-stage", "#stage"))
    assert (earlier["y"], earlier["width"]) == (this["y"], pytest.approx(this["width"], abs=1))
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.slow
def test_a_reading_that_hangs_can_be_cancelled_and_ends_by_itself(page):
    page.clock.install()
    page.route("**/diagnose", lambda route: None)
    upload(page, chest(0))
    press(page, "Cancel")
    expect(page.locator("#problem")).to_contain_text("You cancelled the reading.")
    with page.expect_request("**/diagnose"):
        page.keyboard.press("Enter")
    page.clock.fast_forward("05:01")
    expect(page.locator("#problem")).to_contain_text("did not answer within 5 minutes")
    expect(page.locator("#cancel")).to_be_hidden()


def test_a_history_is_not_offered_to_a_film_that_is_opened_during_a_second_reading(page):
    read_film(page, film(1), "berg.dcm")
    press(page, "History")
    type_record(page, "2025-03-10", "Right pneumothorax.")
    page.route("**/diagnose", lambda route: None, times=1)
    with page.expect_request("**/diagnose"):
        press(page, "Use them")
    read_film(page, film(2), "other.dcm")
    expect(page.locator("#unused p")).to_have_count(0)
