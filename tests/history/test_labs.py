import pytest

from magda.guidelines.model import Lab
from magda.history.lab_names import is_test
from magda.history.labs import is_raised
from magda.history.reader import read_history
from tests.support.films import chest
from tests.support.histories import lab, read, report


@pytest.mark.parametrize(
    ("events", "counts"),
    [
        ([lab("CRP", 120, "mg/L")], True),
        ([lab("C-reactive protein", "12,5", "mg/dl")], True),
        ([lab("CRP", 12, "mg/L")], False),
        ([lab("CRP, urine", 120, "mg/L")], False),
        ([lab("CRP", "<5", "mg/L")], False),
        ([lab("CRP", 120, "nmol/L")], False),
        ([lab("CRP", 120, "mg/L", "2025-03-13"), lab("CRP", 8, "mg/L")], False),
        ([report("Fever since Monday.", kind="note")], True),
        ([report("Denies fever.", kind="note")], False),
    ],
)
def test_labs_and_symptoms_count_where_the_guideline_names_them(scripted, events, counts):
    pneumonia = read(scripted(), *events)["Pneumonia"]
    assert (bool(pneumonia.history.clues), pneumonia.score > pneumonia.history.score_without_history) == (
        counts,
        counts,
    )


@pytest.mark.parametrize(
    ("name", "matches"),
    [
        ("BNP", True),
        ("Natriuretic peptide B [Mass/volume] in Serum or Plasma", True),
        ("B-type natriuretic peptide (BNP)", True),
        ("Brain Natriuretic Peptide, plasma", True),
        ("BNP SerPl-mCnc", True),
        ("P-BNP (pg/mL)", True),
        ("30934-4", True),
        ("NT-proBNP", False),
        ("BNP (NT-pro)", False),
        ("Natriuretic peptide.B prohormone N-Terminal [Mass/volume] in Serum or Plasma", False),
        ("Atrial natriuretic peptide", False),
        ("BNP, urine", False),
        ("U-BNP", False),
        ("BNP (pleural fluid)", False),
        ("Natriuretic peptide B [Mass/volume] in Urine", False),
        ("", False),
    ],
)
def test_a_blood_test_is_known_by_any_of_its_names(name, matches):
    assert is_test(Lab(names=["BNP"], above=400, unit="pg/mL"), name, "pg/mL") == matches


def test_a_known_code_outweighs_the_name():
    bnp = Lab(names=["BNP"], above=400, unit="pg/mL")
    assert is_test(bnp, "Péptido natriurético", "pg/mL", code="30934-4")
    assert not is_test(bnp, "BNP", "pg/mL", code="33762-6")
    assert not is_test(bnp, "Urine BNP", "pg/mL", code="30934-4")


def test_a_fhir_result_is_matched_by_its_code_alone(scripted):
    observation = {
        "resourceType": "Observation",
        "code": {"coding": [{"system": "http://loinc.org", "code": "30934-4"}], "text": "Lab 0067"},
        "effectiveDateTime": "2025-03-14T08:00:00Z",
        "valueQuantity": {"value": 900, "unit": "pg/mL"},
    }
    history = {"resourceType": "Bundle", "entry": [{"resource": observation}]}
    result = scripted().diagnose(chest(), "nih", history=history, study_time="2025-03-14T12:00:00Z")
    assert [clue.quote for clue in result["Edema"].history.clues] == ["Lab 0067 900 pg/mL"]


def test_a_site_s_own_lab_is_matched_by_name_specimen_and_code():
    blood, urine = (Lab(names=names, above=1, unit="mmol/L") for names in (["sodium", "2951-2"], ["urine sodium"]))
    name = "Sodium [Moles/volume] in Urine"
    assert (is_test(blood, name, "mmol/L"), is_test(urine, name, "mmol/L")) == (False, True)
    assert is_test(blood, "Na", "mmol/L", code="2951-2")


def test_bnp_under_its_loinc_name_speaks_for_edema(scripted):
    result = lab("Natriuretic peptide B [Mass/volume] in Serum or Plasma", 900, "ng/L")
    edema = read(scripted(), result)["Edema"]
    assert edema.score > edema.history.score_without_history


@pytest.mark.parametrize("name", ["Pro BNP II", "proBNP II", "NT-proBNP Gen 2", "Elecsys proBNP II STAT", "NTpro BNP"])
def test_an_assays_maker_or_generation_makes_no_other_test(name):
    assert is_test(Lab(names=["NT-proBNP"], above=1800, unit="pg/mL"), name, "pg/mL")
    assert not is_test(Lab(names=["BNP"], above=400, unit="pg/mL"), name, "pg/mL")


def test_a_numeral_matters_in_a_test_that_magda_does_not_know():
    assert not is_test(Lab(names=["Angiotensin"], above=1, unit="pg/mL"), "Angiotensin II", "pg/mL")


@pytest.mark.parametrize(
    ("name", "level", "unit", "equal_value", "other_unit"),
    [
        ("NT-proBNP", 1800, "pg/mL", 212.8, "pmol/L"),
        ("BNP", 400, "ng/L", 115.5, "pmol/l"),
        ("BNP", 115.5, "pmol/L", 400, "pg/mL"),
    ],
)
def test_natriuretic_peptides_are_converted_between_mass_and_amount(name, level, unit, equal_value, other_unit):
    def raised(value):
        (event,) = read_history({"events": [lab(name, value, other_unit)]}).events
        return is_raised(event, Lab(names=[name], above=level, unit=unit))

    assert (raised(equal_value * 0.99), raised(equal_value * 1.01)) == (False, True)


@pytest.mark.parametrize(
    ("name", "value", "unit"),
    [
        ("<b>CRP</b>&nbsp;", 1200.5, "mg/L"),
        ("\uff23\uff32\uff30", "\uff11\uff12\uff10\uff10\uff0e\uff15", "\uff4d\uff47/L"),
        ("C.R.P.", "1\u202f200,5", "mg/L."),
        ("CRP [mg/l]", "≥1200.5", "mg/L"),
        ("CRP mg/L", "<b>1200.5</b>", "mg/L"),
    ],
)
def test_a_result_as_it_was_pasted(name, value, unit):
    crp = Lab(names=["CRP"], above=100, unit="mg/L")
    (event,) = read_history({"events": [lab(name, value, unit)]}).events
    assert (is_test(crp, event.name, event.unit), event.value, is_raised(event, crp)) == (True, 1200.5, True)


@pytest.mark.parametrize(
    ("later", "outdates"),
    [("pending", False), ("haemolysed", False), (float("nan"), False), ("≤5", True), ("Negative", True)],
)
def test_only_a_result_outdates_a_raised_one(scripted, later, outdates):
    result = read(scripted(), lab("CRP", 120, "mg/L", "2025-03-13"), lab("CRP", later, "mg/L"))
    assert bool(result["Pneumonia"].history.clues) != outdates
    assert bool(read_history({"events": [lab("CRP", later, "mg/L")]}).unread) != outdates
