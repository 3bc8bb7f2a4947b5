"""The page that `magda evaluate` writes."""

import pytest
from playwright.sync_api import expect

from magda.datasets import read_dataset
from magda.evaluation.evaluate import Evaluation
from tests.support import datasets
from tests.support.pages import assert_accessible, assert_fits_the_width
from tests.support.worklists import film

pytestmark = pytest.mark.browser


@pytest.mark.slow
def test_false_alarms_and_misses_are_given_by_disease_and_fit_a_phone(blank_page, site, tmp_path):
    page, folder = blank_page, tmp_path / "films"
    names = [f"{'a_long_file_name_' * 4}{number}.dcm" for number in range(3)]
    labels = [[1, 0, 1, 0], [0, 0, 1, 1], [1, 0, 0, 0]]
    rows = [[name, *row] for name, row in zip(names, labels, strict=True)]
    datasets.table(folder / "labels.csv", [["image", "Effusion", "Pneumothorax", "Mass", "Hernia"], *rows])
    for number, name in enumerate(names):
        (folder / name).write_bytes(film(number, urgent=number == 1))
    Evaluation(read_dataset(folder, None), tmp_path / "run", resamples=5).in_process(site, site.plan(), site.method())

    page.set_viewport_size({"width": 360, "height": 640})
    page.goto((tmp_path / "run" / "results.html").as_uri())
    table = page.locator("table").first
    row = table.locator("tr", has_text="Pneumothorax").locator("th, td")
    cells = dict(zip(table.locator("tr").first.locator("th").all_inner_texts(), row.all_inner_texts(), strict=True))
    assert (cells["Positives"], cells["False alarms"]) == ("0", "1")
    expect(page.locator("summary", has_text="missed")).to_have_text(["Mass: 2 of 2 missed", "Hernia: 1 of 1 missed"])
    for summary in page.locator("summary").all():
        summary.click()
    expect(page.locator("details", has_text="Hernia: 1 of 1").locator("th")).to_have_text([names[1]])
    expect(page.locator("details", has_text="Pneumothorax: 1 wrongly flagged").locator("th")).to_have_text([names[1]])
    assert_fits_the_width(page)
    assert_accessible(page)
