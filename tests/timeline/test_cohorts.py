"""Reading and splitting cohorts."""

import gzip
from collections import Counter
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from magda.datasets import Case
from magda.errors import InputError
from magda.history.sections import sections_of
from magda.timeline.cohorts import mimic_tables
from magda.timeline.cohorts.cohort import Cohort, Example
from magda.timeline.cohorts.mimic_stays import read_stays
from magda.timeline.cohorts.plain import read_plain_stays, read_plain_studies
from magda.timeline.cohorts.splits import split_patients
from magda.timeline.cohorts.studies import read_studies
from tests.support import datasets
from tests.support.cohorts import GLUCOSE, SODIUM, Stay, jpeg, make_stays, write_mimic, write_plain

EVERYTHING = {"labs", "text", "image"}
NOON = datetime(2150, 1, 1, 12)


def stays_in(root, window=24):
    return read_stays(root, root, root, EVERYTHING, window)


def shown(example):
    return sorted(
        (e.modality, round(e.hours, 3), e.content.read_bytes() if e.modality == "image" else e.content)
        for e in example.timeline
    )


@pytest.mark.parametrize("images", ["files", "images", "resized_images"])
def test_a_stay_holds_what_happened_and_was_recorded_in_its_window(tmp_path, images):
    film = jpeg(0, False)
    first = Stay(
        10000001,
        NOON,
        False,
        labs=[
            (-1, SODIUM, 1, 0),
            (0, SODIUM, 140, 1),
            (0, GLUCOSE, 90, 1),
            (23, SODIUM, 2, 24),
            (3, SODIUM, 3, None),
            (24, SODIUM, 4, 24),
        ],
        notes=[(2, 'Two lines,\n"quoted"', 3), (20, "signed late", 30)],
        films=[(-0.5, film), (12 + 83 / 3600, film), (24, film)],
    )
    second = Stay(10000001, datetime(2151, 6, 1), True, labs=[(5, SODIUM, 150, 6)])
    short = Stay(10000002, NOON, True, hours=24, labs=[(1, SODIUM, 5, 1)])
    cohort = stays_in(write_mimic(tmp_path, [second, short, first], images))
    assert list(map(shown, cohort.examples)) == [
        [("image", 12.023, film), ("labs", 0, {"Glucose": 90, "Sodium": 140}), ("text", 2, 'Two lines,\n"quoted"')],
        [("labs", 5, {"Sodium": 150})],
    ]
    assert [(each.case.labels, each.case.age, each.case.race) for each in cohort.examples] == [
        ({"death": 0}, 50, "White"),
        ({"death": 1}, 51, "White"),
    ]
    assert cohort.left_out == {"stays that end inside the window": 1}


def test_a_plain_cohort_gives_what_mimic_gives(tmp_path):
    stays = make_stays("labs", count=12)
    stays[0].hours = 10
    stays[1].labs.append((20, SODIUM, 1, 30))
    plain = read_plain_stays(write_plain(tmp_path / "plain", stays), 24)
    assert list(map(shown, plain.examples)) == list(map(shown, stays_in(write_mimic(tmp_path / "m", stays)).examples))
    assert plain.labs == {"Sodium": "mEq/L"}


def test_the_lab_table_comes_in_small_batches(tmp_path):
    with gzip.open(path := tmp_path / "labevents.csv.gz", "wt", compresslevel=1) as file:
        file.write("itemid,comments\n" + f"50983,{'x' * 100}\n" * 100_000)
    sizes = [batch.num_rows for batch in mimic_tables.streamed(path, {"itemid": mimic_tables.WHOLE})]
    assert sum(sizes) == 100_000 and max(sizes) <= 12_000


def test_a_broken_table_is_named_without_its_contents(tmp_path):
    root = write_mimic(tmp_path, make_stays(count=3))
    with gzip.open(root / "note" / "radiology.csv.gz", "at") as file:
        file.write("RR,Jane Doe\n")
    with pytest.raises(InputError, match=r"radiology\.csv\.gz is not") as error:
        stays_in(root)
    assert "Jane" not in str(error.value)


OUTCOMES = "patient,admitted,ended,died\na,2025-03-14 08:00,2025-03-20,yes\n"
EVENTS = "patient,time,kind,name,value,unit\na,2025-03-14 10:00,lab,CRP,50,mg/L\na,2025-03-14 11:00,lab,CRP,60,mg/L\n"


def plain(tmp_path, outcomes=OUTCOMES, events=EVENTS):
    (tmp_path / "outcomes.csv").write_text(outcomes)
    (tmp_path / "events.csv").write_text(events)
    return read_plain_stays(tmp_path, 24)


def test_tables_as_people_type_them(tmp_path):
    events = "Labs, March\n\nPatient ID;Time;Kind;Name;Value;Unit\nA;14 March 2025 10:00;Lab;CRP;50,0;mg/L\n;;;;;\n"
    events += "a;2025/03/14 11:00;LAB;crp;6;mg/dL\n"
    (example,) = plain(tmp_path, events=events).examples
    assert [(e.hours, e.content) for e in example.timeline] == [(2, {"CRP": 50}), (3, {"CRP": pytest.approx(60)})]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2025-03-20", "", "a death needs its time"),
        ("2025-03-20", "2025-03-01", "ends before it begins"),
        ("2025-03-14 08:00", "2025-03-14", "admitted needs the time of day"),
        ("2025-03-14 10:00", "2025-03-14", "line 2: its time needs the time of day"),
        ("2025-03-14 10:00", "03/04/2025 10:00", "ambiguous"),
        ("60,mg/L", "60,mmol/L", "cannot be converted"),
        ("60,", '"1,590",', "could mark thousands or decimals"),
        (EVENTS, EVENTS.replace(",50,", ',"50,5",').replace(",60,", ",1.590,"), "its point could mark thousands"),
        ("11:00,lab", "11:00,scan", "its kind must be"),
        ("yes\n", "yes\nA,2025-03-14 08:00,2025-03-21,no\n", "same patient and time"),
        ("2025-03-20", "2025-03-15", "no case to learn from. Left out: 1 stays that end inside"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        plain(tmp_path, OUTCOMES.replace(old, new), EVENTS.replace(old, new))


def test_a_leaking_split_is_refused(tmp_path):
    rows = "patient,time,image,split,Mass\na,2025-01-01,1.png,train,1\na,2025-02-01,2.png,test,0\n"
    (tmp_path / "outcomes.csv").write_text(rows)
    with pytest.raises(InputError, match="line 3: the split leaks"):
        read_plain_studies(tmp_path)


def test_nih_histories_hold_earlier_labels_alone(tmp_path):
    cohort = read_studies(datasets.make_nih(tmp_path), None, None)
    first, second = (
        [(e.hours, e.content) for e in each.timeline if e.modality == "text"] for each in cohort.examples[:2]
    )
    assert (first, second) == ([], [(-24, "Effusion. Pleural Thickening.")])
    assert Counter(cohort.parts.values()) == {"train": 2, "val": 2, "test": 2}


def test_mimic_histories_come_from_its_own_reports_or_from_the_notes(tmp_path):
    root = datasets.make_mimic(tmp_path / "cxr")
    with gzip.open(root / "mimic-cxr-2.0.0-split.csv.gz", "at") as file:
        file.write("another,61,19999998,validate\n")
    notes = [(1, "early", 2), (2, "signed after the study", 30), (9, "the study's own", 9)]
    hospital = write_mimic(tmp_path / "iv", [Stay(10000032, datetime(2180, 5, 6, 12), False, notes=notes)])

    def latest(cohort):
        example = next(each for each in cohort.examples if each.case.id == "51")
        return example.case, [(round(e.hours), e.content.split()[-1]) for e in example.timeline if e.modality == "text"]

    case, reports = latest(read_studies(root, hospital, None))
    assert reports == [(-3045, "Cardiomegaly.")]
    assert (len(case.labels), case.sex, case.age, case.race) == (13, "F", 80, "White")
    assert latest(read_studies(root, None, hospital))[1] == [(-9, "early")]


def test_sections():
    report = "INDICATION: Cough.\n FINDINGS: Big\n heart.\nImpression: Cardiomegaly."
    wanted = ("impression", "findings", "both")
    assert [sections_of(report, each) for each in wanted] == ["Cardiomegaly.", "Big heart.", "Big heart. Cardiomegaly."]
    assert [sections_of("Edema.", each) for each in wanted] == ["Edema.", "", "Edema."]
    assert sections_of("INDICATION: Edema?", "impression") == ""


def cohort_of(deaths, survivors):
    cases = [
        Case(f"{patient}/{stay}", str(patient), (), {"death": int(stay and patient < deaths)})
        for patient in range(deaths + survivors)
        for stay in range(2)
    ]
    return Cohort("csv", (), [Example(case, ()) for case in cases])


@settings(max_examples=25)
@given(st.integers(2, 300), st.integers(300, 600))
def test_splits_are_by_patient_stratified_and_pinned(deaths, survivors):
    cohort = cohort_of(deaths, survivors)
    split = split_patients(cohort, 42, None, None)
    assert split == split_patients(replace(cohort, examples=cohort.examples[::-1]), 42, None, None)
    assert (split.mode, split.evaluated) == (
        ("by_patient", "test") if deaths >= 200 else ("cross_validation_by_patient", "out_of_fold")
    )
    for fold in split.folds():
        assert len(fold.train | fold.validation | fold.held_out) == sum(map(len, fold[1:])) == deaths + survivors
    dead = Counter(part for patient, part in split.parts.items() if int(patient) < deaths and part != "train")
    assert len(dead) == len(set(split.parts.values()) - {"train"}) and max(dead.values()) - min(dead.values()) <= 1


def test_too_few_deaths_is_an_error_and_no_fallback():
    with pytest.raises(InputError, match="Only 1 patients"):
        split_patients(cohort_of(1, 50), 42, None, None)


def test_empty_events_are_counted_and_pasted_ones_read(tmp_path):
    rows = ["lab,CRP,,,", "lab,CRP,,,", "note,,,,", "lab,<b>CRP</b>,\uff15\uff0e\uff15,mg/L,", "note,,,,\x1b[32mFever"]
    events = "patient,time,kind,name,value,unit,text\n" + "".join(f"a,2025-03-14 10:00,{row}\n" for row in rows)
    cohort = plain(tmp_path, events=events)
    assert shown(cohort.examples[0]) == [("labs", 2, {"CRP": 5.5}), ("text", 2, "Fever")]
    assert cohort.left_out == {"events with no text or value": 3}


def test_a_patient_with_a_thousands_point_in_one_table_is_named(tmp_path):
    with pytest.raises(InputError, match=r"line 2.*as text"):
        plain(tmp_path, OUTCOMES.replace("\na,", "\n1.001,"), EVENTS.replace("\na,", "\n1001,"))
