"""Tables as pandas and spreadsheets save them again."""

import gzip
import re

import pytest

from magda.datasets import nih, read_dataset
from magda.datasets.histories import with_histories
from magda.errors import InputError
from magda.tables import Table
from magda.timeline.cohorts.plain import read_plain_stays
from tests.support import cohorts, datasets


def edit(path, pattern, replacement):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        text, count = re.subn(pattern, replacement, file.read(), flags=re.M)
    assert count
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt") as file:
        file.write(text)


def identifier(tmp_path, text):
    datasets.table(tmp_path / "t.csv", [["patient", "age"], [text, 1]])
    (row,) = Table(tmp_path / "t.csv", ["patient"])
    return row.identifier("patient")


@pytest.mark.parametrize(
    "text", ["10000032.0", "10,000,032", "10.000.032", "10\xa0000\xa0032", "10'000'032", "1.0000032E+07"]
)
def test_an_identifier_that_was_formatted_as_a_number(tmp_path, text):
    assert identifier(tmp_path, text) == "10000032"


@pytest.mark.parametrize("text", ["007", "1.2.840.100", "12e3", "1.000", "12.5", "p-1,000"])
def test_other_identifiers_stay_as_they_are(tmp_path, text):
    assert identifier(tmp_path, text) == text


@pytest.mark.parametrize("text", ["1.23457E+11", "1E+07", "#REF!"])
def test_an_identifier_that_was_lost_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"line 2.*as text"):
        identifier(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "pattern", "replacement"),
    [
        ("split", r"\b(5\d|10000032)\b", r"\1.0"),
        ("chexpert", r"\b(5\d|10000032)\b", r"\1.0"),
        ("metadata", r"\b(5\d|10000032|2180\d{4})\b", r"\1.0"),
        ("metadata", ",PA,", ",pa,"),
        ("metadata", "StudyDate", "Study Date"),
        ("split", "test", "Test."),
    ],
)
def test_mimic_saved_again(tmp_path, name, pattern, replacement):
    clean = with_histories(read_dataset(datasets.make_mimic(tmp_path), "test"))
    edit(tmp_path / f"mimic-cxr-2.0.0-{name}.csv.gz", pattern, replacement)
    assert with_histories(read_dataset(tmp_path, "test")) == clean


def test_mimic_without_times_labels_or_the_end_of_a_table(tmp_path):
    datasets.make_mimic(tmp_path)
    edit(tmp_path / "mimic-cxr-2.0.0-metadata.csv.gz", "213014.531", "")
    with pytest.raises(InputError, match="no StudyTime"):
        with_histories(read_dataset(tmp_path, "test"))
    labels = tmp_path / "mimic-cxr-2.0.0-chexpert.csv.gz"
    edit(labels, "^10000032.*", "")
    with pytest.raises(InputError, match="has no study"):
        read_dataset(tmp_path, "test")
    labels.write_bytes(labels.read_bytes()[:50])
    with pytest.raises(InputError, match="cut off"):
        read_dataset(tmp_path, "test")


def test_boxes(tmp_path):
    path = tmp_path / "BBox_List_2017.csv"
    path.write_text("Finding Label;Image Index;Bbox [x;y;w;h]\ninfiltrate;1_0.png;256,0;512;128;64\n;Total;1;1;1;1\n")
    assert list(nih.boxes(tmp_path)) == [("1_0", "Infiltration", [1 / 4, 1 / 2, 1 / 8, 1 / 16])]
    edit(path, "512", "NaN")
    with pytest.raises(InputError, match="line 2: a box needs"):
        list(nih.boxes(tmp_path))


def test_a_cohorts_events_find_their_patient(tmp_path):
    root = cohorts.write_plain(tmp_path, cohorts.make_stays(count=3))
    clean = read_plain_stays(root, 24).examples
    edit(root / "outcomes.csv", r"^(\d+),", r"\1.0,")
    assert read_plain_stays(root, 24).examples == clean
    edit(root / "events.csv", r"^(\d+),", r"00\1,")
    with pytest.raises(InputError, match="leading zeros"):
        read_plain_stays(root, 24)


def test_an_endless_age_is_refused(tmp_path):
    datasets.table(tmp_path / "labels.csv", [["image", "age", "Mass"], ["a.png", "inf", 1]])
    with pytest.raises(InputError, match="line 2: 'inf' under age is not a number"):
        read_dataset(tmp_path, None)


def test_cells_without_what_pasting_leaves(tmp_path):
    rows = [["image", "view", "report"], ["a.png", "<b>PA</b>&nbsp;", "\x1b[32mNo&nbsp;effusion.\x1b[0m"]]
    datasets.table(tmp_path / "labels.csv", rows)
    (case,) = read_dataset(tmp_path, None).cases
    assert (case.view, case.report) == ("PA", "No effusion.")
