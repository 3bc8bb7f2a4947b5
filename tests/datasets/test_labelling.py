"""Labels for a guideline set, from columns and from reports. The reports are model-written."""

import random

import pytest

from magda.datasets import read_dataset
from magda.datasets.labelling import labelled_for, relabelled
from magda.datasets.report_labels import ReportLabeller
from magda.errors import InputError
from magda.guidelines.catalogue import built_in_plans
from magda.guidelines.plan import read_plan
from tests.support import datasets
from tests.support.documents import DOSE_REPORT, document
from tests.support.films import dataset, real_film, written

PLANS = {name: read_plan(built_in_plans()[name]) for name in ("emergency", "chexpert", "nih")}


def by_name(plan, values):
    return {disease.name: value for disease, value in zip(plan.diseases, values, strict=True)}


def labelled(tmp_path, rows, plan="emergency"):
    datasets.table(tmp_path / "labels.csv", rows)
    result = labelled_for(read_dataset(tmp_path, "train,val", need_labels=False), PLANS[plan])
    return by_name(PLANS[plan], result.labels.T.tolist()), result


def read(text, plan="nih"):
    labels = ReportLabeller(PLANS[plan].diseases).label(text)
    return by_name(PLANS[plan], [label.value for label in labels.diseases]) | {"Abnormal": labels.abnormal.value}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Small left effusion. No pneumothorax.", {"Effusion": 1, "Pneumothorax": 0, "Mass": 0, "Abnormal": 1}),
        ("Pneumonia cannot be excluded.", {"Pneumonia": -1, "Mass": 0, "Abnormal": -1}),
        ("No new nodules. No effusion.", {"Nodule": -1, "Effusion": 0, "Abnormal": -1}),
        ("Opacity may represent scarring or edema.", {"Edema": -1, "Abnormal": 1}),
        ("Large right pnuemothorax. Heart size is normal.", {"Pneumothorax": -1, "Abnormal": -1}),
        ("History of pneumonia. The lungs are clear.", {"Pneumonia": 0}),
        ("NAD", {"Mass": 0, "Abnormal": 0}),
        ("No abnormality detected.", {"Mass": 0, "Abnormal": 0}),
        ("Normal study.", {"Mass": 0, "Abnormal": 0}),
        ("History of emphysema. No effusion.", {"Emphysema": -1}),
        ("The effusion has resolved.", {"Effusion": 0}),
        ("INDICATION: Known pneumothorax.\nFINDINGS: The pneumothorax has resolved.", {"Pneumothorax": 0}),
        ("INDICATION: Known pneumothorax.\nFINDINGS: Small pneumothorax.", {"Pneumothorax": 1}),
        ("INDICATION: Known pneumonia.\nFINDINGS: Lungs are clear.", {"Pneumonia": 0, "Abnormal": 0}),
        ("INDICATION: Known pneumonia.\nFINDINGS: To follow.", {"Pneumonia": -1, "Mass": -1}),
        ("Cough and possible fever. Normal chest.", {"Pneumonia": 0}),
        ("PA and lateral views of the chest. Normal chest.\nSigned by Dr Smith", {"Mass": 0, "Abnormal": 0}),
        ("No effusion, consolidation or pneumothorax.", {"Abnormal": 0}),
        ("Heart size is normal, lungs are clear. No acute disease.", {"Abnormal": 0}),
        ("Lungs are clear. Right hilar lymphadenopathy.", {"Mass": 0, "Abnormal": 1}),
        ("Lungs are clear. Free air under the diaphragm.", {"Abnormal": 1}),
        ("Lungs are clear apart from a shadow at the left apex.", {"Abnormal": -1}),
        ("Lungs are clear. Lytic lesion of the left humerus.", {"Abnormal": -1}),
        ("Unchanged. No pneumothorax.", {"Pneumothorax": 0, "Abnormal": -1}),
        ("Lungs are clear. Pacemaker in place.", {"Abnormal": -1}),
    ],
)
def test_what_a_report_gives(text, expected):
    labels = read(text)
    assert {name: labels[name] for name in expected} == expected


@pytest.mark.parametrize(
    "text", ["", " \n", "Report to follow.", "No change.", "reports/17.txt", "Kein Nachweis eines Pneumothorax."]
)
def test_a_report_that_was_not_understood_denies_nothing(text):
    assert set(read(text).values()) == {-1}


def test_a_disease_labels_those_that_it_implies():
    assert read("Right lower lobe consolidation.", "chexpert")["Lung Opacity"] == 1
    assert read("Possible atelectasis.", "chexpert")["Lung Opacity"] == -1
    assert read("Cardiomegaly.", "chexpert")["Enlarged Cardiomediastinum"] == 1


def test_any_report_gives_what_its_sentences_say():
    wordings = {1: "There is {}.", 0: "No {}.", -1: "Possible {}."}
    draw, plan = random.Random(0), PLANS["nih"]
    labeller = ReportLabeller(plan.diseases)
    for _ in range(100):
        said = {disease.clinical_name: draw.choice([1, 0, -1]) for disease in draw.sample(plan.diseases, 3)}
        labels = labeller.label(" ".join(wordings[value].format(name) for name, value in said.items()))
        assert [label.value for label in labels.diseases] == [said.get(each.clinical_name, 0) for each in plan.diseases]
        assert labels.abnormal.value == max(said.values(), key=[0, -1, 1].index)


@pytest.mark.parametrize("column", ["Edema", "pulmonary_oedema", "PulmonaryEdema"])
def test_a_column_matches_by_name_term_or_synonym(tmp_path, column):
    labels, result = labelled(tmp_path, [["image", column, "Mass"], ["a", 1, 0], ["b", 0, 1], ["c", 0, 0]])
    assert labels["Pulmonary Edema"] == [1, 0, 0]
    assert labels["Pneumonia"] == [-1, -1, -1]
    assert (result.unmatched, result.abnormal.tolist(), result.from_reports) == (["Mass"], [1, 1, -1], False)


def test_similar_wording_is_no_match(tmp_path):
    columns = ["Subcutaneous Emphysema", "Pericardial effusion", "No pneumothorax", "Pneumonitis"]
    assert labelled(tmp_path, [["image", *columns], ["a", 1, 1, 1, 1]], "nih")[1].unmatched == columns


def test_several_columns_for_one_disease(tmp_path):
    rows = [["image", "Nodule", "Mass"], ["a", 1, 0], ["b", 0, 0], ["c", 0, ""]]
    assert labelled(tmp_path, rows, "chexpert")[0]["Lung Lesion"] == [1, 0, -1]
    with pytest.raises(InputError, match="Edema and Pulmonary edema are all Edema, but disagree on 1"):
        labelled(tmp_path, [["image", "Edema", "Pulmonary edema"], ["a", 1, 0]], "nih")


@pytest.mark.parametrize(("column", "expected"), [("Abnormal", [1, 0]), ("normal", [0, 1]), ("No Finding", [0, 1])])
def test_the_whole_films_label(tmp_path, column, expected):
    _, result = labelled(tmp_path, [["image", column], ["a", 1], ["b", 0], ["c", ""]])
    assert (result.abnormal.tolist(), result.unmatched) == ([*expected, -1], [])


@pytest.mark.parametrize("column", ["report", "Report Text", "IMPRESSION", "radiology_report"])
def test_a_column_wins_over_the_text(tmp_path, column):
    rows = [["image", "accession", "Effusion", column], ["a", 7781, 0, "Effusion. Pneumothorax."]]
    labels, result = labelled(tmp_path, [*rows, ["b", 7782, "", r"Lungs clear\nNo effusion"], ["c", 7783, 1, "NaN"]])
    assert (labels["Pleural Effusion"], labels["Pneumothorax"]) == ([0, -1, 1], [1, 0, -1])
    assert (result.abnormal.tolist(), result.unmatched, result.from_reports) == ([1, 0, 1], [], True)


def test_a_diseases_column_must_hold_labels(tmp_path):
    with pytest.raises(InputError, match="line 3: '2' under Edema"):
        labelled(tmp_path, [["image", "Edema", "report"], ["a", 1, "Normal chest."], ["b", 2, ""]])


def test_relabelled_cases_bear_the_diseases_names(tmp_path):
    datasets.table(tmp_path / "labels.csv", [["image", "Edema", "Mass", "Abnormal"], ["a", 1, 0, 1]])
    (case,) = relabelled(read_dataset(tmp_path, None), PLANS["emergency"]).cases
    assert (case.labels, case.abnormal) == ({"Mass": 0, "Pulmonary Edema": 1}, 1)


def test_several_splits_and_a_table_without_labels(tmp_path):
    datasets.table(tmp_path / "labels.csv", [["image", "split"], ["a", "train"], ["b", "val"], ["c", "test"]])
    assert [case.id for case in read_dataset(tmp_path, "train,val", need_labels=False).cases] == ["a", "b"]
    with pytest.raises(InputError, match="no column of labels"):
        read_dataset(tmp_path, "val")


def test_a_folder_of_films_alone(tmp_path):
    pixels = real_film()[::8, ::8]
    first = dataset(pixels, PatientID="MRN7")
    objects = [first, dataset(pixels, PatientID="MRN7", StudyInstanceUID=first.StudyInstanceUID)]
    objects += [dataset(pixels, PatientID="MRN7"), document(title=DOSE_REPORT, beside=first)]
    (tmp_path / "export").mkdir()
    for number, each in enumerate(objects):
        (tmp_path / "export" / f"IM{number}").write_bytes(written(each))
    for name in ("a.PNG", "notes.txt", "._a.png"):
        (tmp_path / name).write_bytes(b"x")
    films = read_dataset(tmp_path, "train,val", need_labels=False)
    assert [[path.name for path in case.images] for case in films.cases] == [["a.PNG"], ["IM0", "IM1"], ["IM2"]]
    assert films.cases[1].patient == films.cases[2].patient != "MRN7"
    assert (labelled_for(films, PLANS["nih"]).labels == -1).all()
