"""What holds for every screen, and the steps that a clinician takes on the reading page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)></script>"


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    grave = [(each["id"], each["nodes"][0]["html"]) for each in violations if each["impact"] in {"serious", "critical"}]
    assert not grave, grave


def assert_fits_the_width(page):
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def as_file(data, name):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def upload(page, data, name="film", into="#images"):
    page.set_input_files(into, as_file(data, name))


def read_film(page, data, name="film"):
    upload(page, data, name)
    expect(page.locator("#attached")).to_contain_text(name)
    expect(page.locator(".impression")).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def type_record(page, date, text, kind="report"):
    page.select_option("#record [name=kind]", kind)
    page.fill("#record [name=date]", date)
    page.fill("#record [name=text]", text)


def expect_attached(page, *names):
    expect(page.locator("#attached bdi")).to_have_text(list(names))


def disease(page, name):
    return page.locator(".disease", has=page.get_by_text(name, exact=True))
