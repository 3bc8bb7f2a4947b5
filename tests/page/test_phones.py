"""Small screens, and the keyboard."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import assert_fits_the_width, disease, press, read_film
from tests.support.worklists import film

pytestmark = pytest.mark.browser


@pytest.mark.slow
def test_the_film_fills_a_phone_and_a_chosen_disease_stays_where_it_was(page):
    read_film(page, film())
    expect(page.locator("#picture")).to_be_visible()
    for width, height in [(390, 720), (360, 640)]:
        page.set_viewport_size({"width": width, "height": height})
        assert page.locator("#picture").bounding_box()["width"] == width
        assert_fits_the_width(page)

    for size in [{"width": 1400, "height": 500}, {"width": 360, "height": 640}]:
        page.set_viewport_size(size)
        for name in ("Pneumothorax", "Hernia"):  # The open one lies above, and closes.
            summary = disease(page, name).locator("summary")
            summary.evaluate("summary => summary.scrollIntoView({block: 'center'})")
            before = summary.bounding_box()["y"]
            summary.press("Enter")
            expect(page.locator(".disease[open] .name")).to_have_text(name)
            assert summary.bounding_box()["y"] == pytest.approx(before, abs=1)
    expect(page.locator("#whose strong")).to_be_in_viewport()
    press(page, "Show on the film")
    expect(page.locator("#heat")).to_be_in_viewport(ratio=0.99)
