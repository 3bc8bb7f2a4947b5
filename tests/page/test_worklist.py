"""A night in a small hospital: a real Orthanc, the listener, the service, a webhook and a browser."""

import re

import pytest
from playwright.sync_api import expect

from magda.app.server import serving_in_background
from tests.support.http import KEY
from tests.support.pacs import Orthanc
from tests.support.pages import assert_accessible
from tests.support.processes import free_port, wait_until
from tests.support.worklists import film, giving_pneumothorax, listening_in_background, service, webhook

MARKUP = "<img src=x onerror=alert(1)>"
pytestmark = pytest.mark.browser


def cells(page, table, row):
    return page.get_by_role("region", name=table).locator("tr", has=page.get_by_text(row, exact=True)).locator("td")


@pytest.mark.orthanc
def test_an_urgent_film_reaches_someone_and_the_audit_learns_of_it(blank_page, tmp_path):
    page, orthanc, port = blank_page, Orthanc(tmp_path / "orthanc"), free_port()
    with webhook() as hook:
        magda = service(
            database=tmp_path / "w.db",
            alerts=hook.channel,
            api_keys=f"night:{KEY}",
            audit_log=tmp_path / "audit.log",
            port=port,
            dicom_port=free_port(),
            dicom_senders="ORTHANC@127.0.0.1",
            dicomweb_url=f"{orthanc.url}/dicom-web",
            spool=tmp_path / "spool",
            settle_seconds=0,
        )
        with (
            serving_in_background(magda),
            listening_in_background(magda),
            orthanc.running(forward_to_port=magda.settings.dicom_port),
        ):
            orthanc.upload(film(1))
            page.goto(f"http://127.0.0.1:{port}")
            page.get_by_label("Key", exact=True).fill(KEY)
            page.keyboard.press("Enter")
            expect(page.locator("#studies strong")).to_have_text(["Berg, Anna"])
            page.evaluate("window.notReloaded = true")
            orthanc.upload(film(2, negative=True, PatientName="Novak^Petr"))
            orthanc.upload(film(3, urgent=True, PatientName="<img src>^onerror"))
            expect(page.locator("#studies strong")).to_have_text(["<img src>, onerror", "Novak, Petr", "Berg, Anna"])
            expect(page.locator("#studies .attention")).to_have_text(["Urgent", "Not read", "No alarm"])
            expect(page.locator("#studies .said").first).to_have_text("Urgent: possible pneumothorax.")
            expect(page.locator("#studies .said b")).to_have_count(1)
            assert page.evaluate("window.notReloaded")

            link = wait_until(lambda: re.search(r"urgent.*: (http\S+)", "\n".join(hook.messages())), 30)[1]
            assert not re.search(r"onerror|Novak|P\d|1\.2\.\d|neumothorax", "".join(hook.messages()))
            page.goto(link)
            expect(page.locator("#heat")).to_be_visible()
            expect(page.locator("#next-steps")).to_contain_text("Next steps")
            page.get_by_role("button", name="Acknowledge").click()
            expect(page.locator("#acknowledged")).to_contain_text("Acknowledged by night")
            page.get_by_role("button", name="Disagree: Pneumothorax").click()
            page.get_by_label("A disease that magda missed").fill(MARKUP)
            page.keyboard.press("Enter")
            page.get_by_label("A note").fill(MARKUP)
            page.get_by_role("button", name="Save the note").click()
            expect(page.locator("#notes p")).to_have_text(MARKUP)
            expect(page.locator("img")).to_have_count(0)
            descriptions = wait_until(lambda: len(found := orthanc.results()) == 5 and found, 30)
            assert sum(each.SeriesDescription.startswith(("URGENT", "NOT READ")) for each in descriptions) == 3

        expect(page.locator("#worklist-problem")).to_contain_text("not being updated")
        with serving_in_background(magda):
            page.goto(f"http://127.0.0.1:{port}/?study=1.2.3")
            expect(page.get_by_role("button", name="Disagree: Pneumothorax")).to_have_attribute("aria-pressed", "true")
            page.get_by_role("link", name="Audit").click()
            expect(cells(page, "Diseases", "Pneumothorax").nth(2)).to_contain_text("0% 0/1")
            expect(cells(page, "Diseases", MARKUP).last).to_have_text("1")
            expect(cells(page, "Time to acknowledge", "Urgent").first).to_have_text("1")
            expect(page.locator("#audit")).to_contain_text("2 of 3 studies have no opinion")


def test_a_disease_outside_the_guidelines_is_judged_in_one_click(blank_page, serve, tmp_path):
    magda = giving_pneumothorax(0.6, database=tmp_path / "w.db", guidelines="tb", port=free_port())
    client = serve(magda)
    study = client.post("/diagnose", files={"image": film(urgent=True)}).json()["id"]
    with serving_in_background(magda):
        blank_page.goto(f"http://127.0.0.1:{magda.settings.port}/?study={study}")
        (button := blank_page.get_by_role("button", name="Disagree: pneumothorax")).click()
        expect(button).to_have_attribute("aria-pressed", "true")
    assert client.get(f"/studies/{study}/entry").json()["labels"] == {"pneumothorax": False}


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1440])
def test_each_screen_is_accessible_and_the_list_is_searched_and_paged(blank_page, serve, tmp_path, width):
    page, magda = blank_page, service(database=tmp_path / "w.db", port=free_port())
    client = serve(magda)
    for study in range(51):
        client.post("/diagnose", files={"image": film(study, urgent=study == 7, negative=study == 8)})
    page.set_viewport_size({"width": width, "height": 800})

    def check_screen():
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") == width

    with serving_in_background(magda):
        page.goto(f"http://127.0.0.1:{magda.settings.port}")
        expect(page.locator("#range")).to_have_text("1–50 of 51")
        check_screen()
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#studies li")).to_have_count(1)
        page.get_by_label("Search").fill("p8")
        page.locator("#studies .not_read a").click()
        expect(page.locator("#report")).to_contain_text("looks like a negative")
        expect(page.locator("#picture")).to_be_visible()
        check_screen()
        page.go_back()
        page.set_input_files(
            "#images", {"name": "film", "mimeType": "application/dicom", "buffer": film(7, urgent=True)}
        )
        page.get_by_role("button", name="Agree with all").click()
        expect(page.locator(".choices [aria-pressed=true]")).to_have_count(14)
        check_screen()
        client.post("/diagnose", files={"image": film(7, seed=1)})
        page.get_by_role("button", name="Acknowledge").click()
        expect(page.locator("#review-problem")).to_contain_text("has been read again")
        expect(page.locator("#other-readings")).to_contain_text("Another reading of this study")
        expect(page.get_by_role("button", name="History")).to_be_hidden()
        page.get_by_role("link", name="Audit").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the opinions").click()
        assert download.value.path().read_text().count("Berg^Anna") == 14
        check_screen()
        page.goto(f"http://127.0.0.1:{magda.settings.port}/?study=1.2.99")
        expect(page.locator("#problem")).to_contain_text("does not have that study")
