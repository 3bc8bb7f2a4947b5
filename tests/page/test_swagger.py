import pydicom
import pytest
from playwright.sync_api import expect

from tests.support.pages import as_file, press
from tests.support.worklists import film

pytestmark = pytest.mark.browser


@pytest.mark.slow
def test_after_reset_a_film_gives_its_impression_first_and_a_whole_dicom_report(blank_page, site):
    page = blank_page
    page.goto(f"{site.url}/docs")
    page.get_by_text("Diagnose one study").click()
    page.locator("tr[data-property-name=previews] select").select_option("true")
    press(page, "Reset")
    page.locator("tr[data-property-name=image] input[type=file]").set_input_files(as_file(film(), "film.dcm"))
    press(page, "Execute")
    answer = page.locator(".live-responses-table")
    expect(answer.locator("tbody .response-col_status")).to_have_text("200")
    assert answer.locator("pre").first.inner_text().splitlines()[1].startswith('  "impression": "Possible pleural')

    page.get_by_label("Media Type").first.select_option("application/dicom")
    press(page, "Execute")
    with page.expect_download() as download:
        answer.get_by_role("link", name="Download file").click()
    assert download.value.suggested_filename == "report.dcm"
    report = pydicom.dcmread(download.value.path())
    assert (report.Modality, report.PatientID) == ("SR", "P1")
    assert "pleural effusion" in " ".join(each.value for each in report.iterall() if each.keyword == "TextValue")
