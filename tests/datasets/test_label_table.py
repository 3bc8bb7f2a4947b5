"""`magda label` on a table. The reports are model-written."""

import csv

import pytest

from magda.datasets import read_dataset
from magda.datasets.labelling import labelled_for
from magda.guidelines.catalogue import built_in_plans
from magda.guidelines.plan import read_plan
from tests.support import datasets

PLAN = read_plan(built_in_plans()["emergency"])
REPORTS = [
    ["image", "Patient ID", "accession", "Report"],
    ["-a.png", "007", "1234567890123456", "INDICATION: Fall\n\nFINDINGS:\n- Left pneumothorax\n- No effusion"],
    ["b.png", "8", "2", "The lungs are clear. Dr Zoë Smith"],
    ["c.png", "9", "3", "=1+1 Possible pneumonia."],
    ["d.png", "9", "4", ""],
]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save_as_excel_does(path, rows):
    with path.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])


@pytest.fixture
def tables(cli, tmp_path):
    source, out = tmp_path / "data" / "reports.csv", tmp_path / "review" / "labels.csv"
    datasets.table(source, REPORTS)
    result = cli("label", source, "--out", out, "--guidelines", "emergency")
    assert "machine-read" in result.stdout, result.output
    return source, out


def test_each_label_has_its_quote_and_text_stays_text(tables):
    rows = rows_of(tables[1])
    assert [row["Pneumothorax"] for row in rows] == ["1", "0", "0", ""]
    assert [row["Abnormal"] for row in rows] == ["1", "0", "", ""]
    assert "Left pneumothorax" in rows[0]["Pneumothorax quote"]
    assert (rows[2]["Pneumonia"], rows[2]["Pneumonia quote"]) == ("", "'=1+1 Possible pneumonia.")
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row.values())
    assert (rows[0]["Patient ID"], rows[0]["accession"]) == ("'007", "'1234567890123456")
    assert all("machine-read" in row["labelled by"] for row in rows)
    assert tables[1].stat().st_mode & 0o077 == 0


def test_the_table_gives_what_its_reports_give(tables):
    direct, written = (read_dataset(table, "train,val") for table in tables)
    assert [(case.images[0].resolve(), case.patient, case.report) for case in written.cases] == [
        (case.images[0], case.patient, case.report) for case in direct.cases
    ]
    before, after = labelled_for(direct, PLAN), labelled_for(written, PLAN)
    assert (after.labels.tolist(), after.abnormal.tolist()) == (before.labels.tolist(), before.abnormal.tolist())
    assert (after.unmatched, after.from_reports) == ([], True)


def test_a_review_counts_and_is_never_overwritten(cli, tables):
    source, out = tables
    again = ("label", source, "--out", out, "--guidelines", "emergency")
    assert cli(*again).exit_code == 0
    rows = rows_of(out)
    rows[0]["Pneumothorax"], rows[1]["Pneumothorax"] = "", "yes"
    save_as_excel_does(out, rows)
    reviewed = out.read_bytes()
    labelled = labelled_for(read_dataset(out, None), PLAN)
    assert labelled.labels[:, PLAN.row_of("Pneumothorax")].tolist() == [-1, 1, 0, -1]
    assert labelled.abnormal.tolist() == [1, 1, -1, -1]
    assert "may hold someone's review" in cli(*again).stderr
    assert "may hold someone's review" in cli("label", source, "--out", source).stderr
    assert out.read_bytes() == reviewed


def test_another_guideline_set_adds_only_what_is_missing(cli, tables, tmp_path):
    output = cli("label", tables[1], "--out", tmp_path / "more.csv", "--guidelines", "nih").stdout
    first = rows_of(tmp_path / "more.csv")[0]
    assert (first["Mass"], first["Pneumothorax"], "Edema" in first) == ("0", "1", False)
    assert "no disease of the guidelines: Tension Pneumothorax" in output


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([["image", "Edema"], ["a", 1]], [], "no column `report`"),
        ([["image", "report"], ["a", ""]], [], "Every report is empty"),
        (REPORTS, ["--from", "2025-01-01"], "a table takes neither"),
    ],
)
def test_what_cannot_be_labelled(cli, tmp_path, rows, options, cause):
    datasets.table(tmp_path / "reports.csv", rows)
    assert cause in cli("label", tmp_path / "reports.csv", "--out", tmp_path / "out.csv", *options).stderr
    assert not (tmp_path / "out.csv").exists()
