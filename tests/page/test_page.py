import time

import pytest
from playwright.sync_api import expect

from magda.app.server import serving_in_background
from tests.support.films import RG1, dicom, real_film, saved
from tests.support.pages import MARKUP, assert_accessible, upload
from tests.support.processes import free_port, serving
from tests.support.scripted import ScriptedClip, scripted_server, sensible_completion

KEY = "a-secret-of-enough-length"
pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def service(compact):
    with scripted_server(lambda body: time.sleep(0.7) or sensible_completion(body)) as llm:
        env = {"MAGDA_API_KEYS": KEY, "MAGDA_LLM_URL": llm.url, "MAGDA_LLM_MODEL": f"model of {time.time()}"}
        with serving("--encoder", "compact", "--guidelines", "nih", env=env) as process:
            yield process


@pytest.fixture
def scripted_service(scripted):
    """It finds an effusion, and can place all but a mass."""

    class AllButMass:
        def __contains__(self, key):
            return "mass" not in key

    tool = ScriptedClip({"indicating pleural effusion": 0.9}, tells_side=AllButMass(), tells_zone=AllButMass())
    magda = scripted(tools=[tool], guidelines="nih", api_keys=KEY, port=free_port())
    with serving_in_background(magda):
        yield magda


@pytest.fixture
def page(blank_page, service):
    return signed_in(blank_page, service.url)


def signed_in(page, url):
    page.goto(url)
    page.get_by_label("Key", exact=True).fill(KEY)
    page.keyboard.press("Enter")
    expect(page.locator("#guidelines")).to_have_value("nih")
    return page


def test_a_film_is_shown_with_its_diseases_reasoning_and_heat_map(blank_page, scripted_service):
    page = signed_in(blank_page, f"http://127.0.0.1:{scripted_service.settings.port}")
    assert_accessible(page)
    upload(page, RG1.read_bytes())
    expect(page.locator(".disease")).to_have_count(14)
    expect(page.locator(".disease").first).to_have_class("disease present")
    expect(page.locator(".disease[open]")).to_contain_text("Verdict: present.")
    page.locator(".disease summary", has=page.get_by_text("Mass", exact=True)).press("Enter")
    expect(page.locator("#caption")).to_contain_text("Do not rely on it for the place.")
    expect(page.locator("#heat")).to_be_visible()
    expect(page.locator("#peak")).to_be_hidden()
    report = scripted_service.diagnose(RG1, heat_maps=True)
    expect(page.locator("#measurements")).to_have_text(report.measurements.summary)
    expect(page.locator("#heart")).to_be_visible()
    page.uncheck("#show-outlines")
    expect(page.locator("#heart")).to_be_hidden()
    page.locator(".disease summary", has=page.get_by_text("Effusion", exact=True)).click()
    expected = report["Effusion"].findings[0].location
    film, peak = page.locator("#picture").bounding_box(), page.locator("#peak").bounding_box()
    assert (peak["x"] + 8 - film["x"]) / film["width"] == pytest.approx(expected.x, abs=0.01)
    assert (peak["y"] + 8 - film["y"]) / film["height"] == pytest.approx(expected.y, abs=0.01)
    assert_accessible(page)

    page.locator("#stage").press("+")
    assert page.locator("#picture").bounding_box()["width"] == pytest.approx(1.25 * film["width"], abs=1)
    shade = "$('picture').getContext('2d').getImageData(900, 900, 1, 1).data[0]"
    before = page.evaluate(shade)
    page.locator("#level").fill("200")
    assert page.evaluate(shade) < before - 40


@pytest.mark.slow
def test_undetermined_never_looks_like_not_detected(page):
    page.select_option("#guidelines", "chexpert")
    upload(page, dicom(real_film(), ViewPosition="AP"))
    expect(page.locator(".disease.undetermined")).to_have_count(2)
    looks = [
        page.locator(f"summary .badge.{verdict}").first.evaluate("e => getComputedStyle(e).color")
        for verdict in ("undetermined", "absent")
    ]
    assert looks[0] != looks[1]
    expect(page.locator(".disease", has=page.get_by_text("Cardiomegaly", exact=True))).to_contain_text(
        "bedside AP view"
    )


@pytest.mark.slow
def test_a_refusal_replaces_the_report_and_says_what_to_do(page):
    upload(page, RG1.read_bytes())
    expect(page.locator(".disease")).to_have_count(14)
    upload(page, saved(255 - real_film()))
    expect(page.get_by_role("alert")).to_contain_text("export it with the bones white")
    expect(page.locator(".disease")).to_have_count(0)
    assert_accessible(page)
    page.get_by_role("button", name="read it").click()
    expect(page.locator("#report")).to_contain_text("only because the gate was overridden")


@pytest.mark.slow
def test_a_wrong_key_is_asked_for_again(blank_page, service):
    blank_page.goto(service.url)
    blank_page.get_by_label("Key", exact=True).fill("wrong")
    blank_page.keyboard.press("Enter")
    expect(blank_page.locator("#key-title")).to_have_text("That key was not accepted")
    assert_accessible(blank_page)


@pytest.mark.slow
def test_a_guideline_is_edited_compiled_tried_and_downloaded_and_its_markup_stays_text(page):
    upload(page, dicom(real_film(), PatientName=MARKUP), name="<img src=x onerror=alert(1)>")
    page.click("#edit")
    expect(page.locator("#editor")).to_be_visible()
    assert "basal opacity with a meniscus" in page.input_value("#source")
    page.click("#compile")
    expect(page.locator("#prompts h3")).to_have_count(14)
    page.click("#as-text summary")
    page.fill("#source", "diseases: [")
    page.click("#compile")
    expect(page.locator("#prompts")).to_contain_text("not valid YAML")
    findings = "[{name: a lump, concept: lung-mass}]"
    source = f"name: '{MARKUP}'\ndescription: '{time.time()}'\nfindings: {findings}\n"
    page.fill("#source", source)
    page.click("#compile")
    expect(page.locator("#editor-status")).to_contain_text("answers so far")
    expect(page.locator("#prompts .measured")).to_have_text("Measured: the pattern of lung mass (compact)")
    expect(page.locator("#prompts")).to_contain_text(f"There is no a lump indicating {MARKUP}.")
    assert_accessible(page)
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_text() == source
    page.click("#try")
    expect(page.locator(".disease .name")).to_have_text([MARKUP])
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.slow
def test_swagger_ui_diagnoses_with_a_key(blank_page, service):
    blank_page.goto(f"{service.url}/docs")
    blank_page.get_by_role("button", name="Authorize").first.click()
    blank_page.locator(".auth-container input").first.fill(KEY)
    blank_page.locator(".auth-container button.authorize").first.click()
    blank_page.locator(".close-modal").click()
    blank_page.get_by_text("Diagnose one study").click()
    blank_page.locator("tr[data-property-name=image] input[type=file]").set_input_files(RG1)
    blank_page.get_by_role("button", name="Execute").click()
    expect(blank_page.locator(".live-responses-table")).to_contain_text('"verdict":')
