"""A report that is printed or saved."""

import json
import re

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from magda.cli import main
from tests.support.pages import MARKUP, disease, expect_attached
from tests.support.worklists import film

pytestmark = pytest.mark.browser


@pytest.fixture
def saved_page(blank_page, site, tmp_path, monkeypatch):
    history = {"events": [{"kind": "report", "time": "2025-01-02", "text": f"Mass {MARKUP}"}]}
    (tmp_path / "history.json").write_text(json.dumps(history))
    (tmp_path / "new.dcm").write_bytes(film(urgent=True, AccessionNumber="A7"))
    (tmp_path / "old.dcm").write_bytes(film(StudyDate="20240101"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("magda.service.Magda", lambda **_: site)
    command = "diagnose new.dcm --history history.json --prior-image old.dcm --html report.html"
    assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
    blank_page.goto((tmp_path / "report.html").as_uri())
    return blank_page


def test_a_saved_report_needs_no_server_and_prints_whose_it_is_and_its_limits_on_every_page(saved_page):
    page = saved_page
    expect(page.locator("#picture")).to_be_visible()
    expect(page.locator("#earlier")).to_be_visible()
    expect(page.locator(".timeline q")).to_have_text(f"Mass {MARKUP}")
    expect_attached(page, "Film: new.dcm", "History: history.json", "Earlier film: old.dcm")
    identity = r"Berg, Anna\s*ID P1 Accession A7 2025-03-14 09:30 Read by magda \d{4}-\d\d-\d\d .* Study 1\.2\.1"
    expect(page.locator("#whose")).to_have_text(re.compile(identity))
    expect(page.locator("footer")).to_contain_text(re.compile("rules nothing out.*Not every verdict", re.S))

    # Unlike its text, a PDF's links can be counted without a reader.
    for part in ("#whose", "footer p"):
        page.locator(part).evaluate("part => part.append(element('a', {href: `about:${part.tagName}`}, 'link'))")
    pdf = page.pdf(format="A5")
    pages = len(re.findall(rb"/Type /Page\b", pdf))
    assert min(pdf.count(b"(about:DIV)"), pdf.count(b"(about:P)")) >= pages > 2

    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    not_detected = disease(page, "Cardiomegaly")
    expect(not_detected.locator("summary")).to_contain_text("Not detected")
    expect(not_detected.locator("div > p:visible")).to_contain_text(["bedside AP view"])
