import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from magda import Magda
from magda.app.server import serving_in_background
from tests.support.processes import free_port
from tests.support.scripted import ScriptedClip, ScriptedLLM

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture(scope="package")
def site(cache_folder):
    """A PA film shows a pleural effusion, and an AP film a pneumothorax. The service has its address as `url`."""
    tool = ScriptedClip({"indicating pleural effusion": (0.9, 0.1), "indicating pneumothorax": (0.1, 0.9)})
    magda = Magda(tools=[tool], llm=ScriptedLLM(), guidelines="nih", port=free_port())
    magda.url = f"http://127.0.0.1:{magda.settings.port}"
    with serving_in_background(magda):
        yield magda


@pytest.fixture
def blank_page(browser):
    """Fails the test on any script error, blocked content, alert or request to another place."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on(
        "request", lambda r: r.url.startswith(("http://127.0.0.1", "data:", "file:", "blob:")) or faults.append(r.url)
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def page(blank_page, site):
    blank_page.goto(site.url)
    return blank_page
