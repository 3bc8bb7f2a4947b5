"""The editor of guidelines, in the hands of someone who knows no YAML."""

import threading

import pytest
from playwright.sync_api import expect

from magda.app.server import serving_in_background
from magda.hub import SMOLLM2
from tests.support.films import chest
from tests.support.http import KEY
from tests.support.pages import MARKUP, assert_accessible, press, read_film, upload
from tests.support.processes import free_port
from tests.support.scripted import ScriptedClassifier, ScriptedLLM, sensible

pytestmark = pytest.mark.browser


def describe(page, name, description):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("How it looks").fill(description)


def edit(page, title):
    page.click("#edit")
    expect(page.locator("#editing strong")).to_have_text(title)


@pytest.mark.slow
def test_a_disease_is_added_in_plain_words_and_outlives_a_reload(page):
    page.select_option("#guidelines", "tb")
    edit(page, "a copy of tb")
    page.click("#as-text summary")
    page.fill("#source", f"{page.input_value('#source')}\nSilicosis\nSmall nodules in the upper zones.\n")
    press(page, "Show the prompts")
    press(page, "Make them a new disease")
    press(page, "Add the disease")
    expect(page.locator("#prompts h3")).to_have_text(["Silicosis", "Tuberculosis"])
    expect(page.locator("#prompts .measured").first).to_contain_text("Measured: the pattern of lung nodule")
    press(page, "Take back Silicosis")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.locator("#source").press_sequentially("#")

    page.reload()
    edit(page, "a copy of tb")
    expect(page.locator("#editing")).to_contain_text("with your changes")
    press(page, "Try on the film")
    expect(page.locator("#guidelines option:checked")).to_have_text("your own")
    read_film(page, chest())
    expect(page.locator(".disease .name")).to_have_text(["Tuberculosis", MARKUP])
    expect(page.locator("#report p").last).to_contain_text("not clinically reviewed")


def test_an_error_names_its_disease_and_the_editor_goes_to_its_line(page):
    edit(page, "a copy of nih")
    before, _, after = page.input_value("#source").rpartition("role: decisive")
    line = before.count("\n") + 1
    upload(page, f"{before}role: decisve{after}".encode(), "typo.yaml", into="#source-file")
    expect(page.locator("#source")).to_be_visible()
    press(page, "Show the prompts")
    expect(page.locator("#prompts")).to_contain_text(f"Line {line}, disease 'Pneumothorax', finding")
    expect(page.locator("#source")).to_be_focused()
    selected = page.locator("#source").evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")
    assert selected.strip() == "role: decisve"
    assert page.locator("#source").evaluate("box => box.scrollTop") > 10 * line


@pytest.mark.slow
def test_the_editor_holds_the_chosen_set_or_says_what_else_it_holds(page):
    edit(page, "a copy of nih")
    press(page, "Close")
    page.select_option("#guidelines", "tb")
    edit(page, "a copy of tb")
    upload(page, b"# Mine\n\n- a cavity\n", "mine.md", into="#source-file")
    expect(page.locator("#source")).to_be_visible()
    press(page, "Close")
    edit(page, "mine.md")
    expect(page.locator("#editing")).to_contain_text("The chosen set is tb.")
    page.fill("#source", "# Changed")
    press(page, "Start again from tb")
    press(page, "Cancel")
    expect(page.locator("#source")).to_have_value("# Changed")


@pytest.mark.slow
def test_a_first_compilation_names_its_download_can_be_cancelled_and_yields_to_a_later_choice(blank_page, scripted):
    page, release = blank_page, threading.Event()
    llm = ScriptedLLM(lambda *question: release.wait() and sensible(*question))
    llm.name = SMOLLM2
    magda = scripted(llm=llm, tools=[ScriptedClassifier()], api_keys=KEY, port=free_port())
    with serving_in_background(magda):
        try:
            page.goto(f"http://127.0.0.1:{magda.settings.port}")
            page.get_by_label("Key", exact=True).press("Escape")
            press(page, "Enter the key")
            page.get_by_label("Key", exact=True).fill(KEY)
            page.keyboard.press("Enter")
            expect(page.locator("#guidelines")).to_have_value("chexpert")
            expect(page.locator("#problem")).to_be_hidden()

            edit(page, "a copy of chexpert")
            press(page, "Start afresh")
            describe(page, "Silicosis", "Eggshell calcification of the hilar nodes.")
            press(page, "Add the disease")
            expect(page.locator("#editor-status")).to_contain_text("downloading its language model (3.4 GB)")
            assert_accessible(page)
            with page.expect_response(lambda response: response.request.method == "DELETE") as cancelled:
                page.keyboard.press("Enter")
            assert cancelled.value.status == 204

            press(page, "Try on the film")
            press(page, "Close")
            page.select_option("#guidelines", "tb")
        finally:
            release.set()
        expect(page.locator("#guidelines option").last).to_have_text("your own")
        expect(page.locator("#guidelines")).to_have_value("tb")
        expect(page.locator("#prompts")).to_contain_text("Not measured: it needs a CLIP model")
