import base64

import pytest

from magda.errors import InputError
from magda.history.reader import read_history
from tests.support.films import dicom

WHEN = {"effectiveDateTime": "2025-03-13T09:00:00Z"}


def bundle(*resources):
    return {"resourceType": "Bundle", "type": "collection", "entry": [{"resource": each} for each in resources]}


def observation(code, **fields):
    quantity = {"value": 140, "unit": "mmol/L"}
    return {"resourceType": "Observation", "status": "final", "code": code, "valueQuantity": quantity} | WHEN | fields


def test_a_lab_has_its_loinc_code():
    local, loinc = {"system": "urn:ward", "code": "NA"}, {"system": "http://loinc.org", "code": "2951-2"}
    labs = [observation({"text": "Na", "coding": codings}) for codings in ([local, loinc], [local])]
    assert [event.code for event in read_history(bundle(*labs)).events] == ["2951-2", None]


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({}, "Sodium"),
        ({"specimen": {"display": "Serum"}}, "Sodium"),
        ({"code": {"text": "Sodium, urine"}}, "Sodium, urine"),
        ({"code": {"text": "Sodium", "coding": [{"display": "Sodium [Moles/volume] in Urine"}]}}, "Urine Sodium"),
        ({"specimen": {"display": "Spot urine"}}, "Urine Sodium"),
        ({"specimen": {"reference": "Specimen/cup"}}, "Urine Sodium"),
        ({"specimen": {"reference": "#1"}, "contained": [{"id": "1", "type": {"text": "Urine"}}]}, "Urine Sodium"),
        ({"specimen": {"display": "Blood-stained pleural fluid"}}, "Pleural fluid Sodium"),
        ({"code": {"text": "Sodium", "coding": [{"display": "Sodium in Body fluid"}]}}, "Body fluid Sodium"),
        ({"specimen": {"display": "Drain aspirate"}}, "Non-blood Sodium"),
        (
            {"specimen": {"reference": "#1"}, "contained": [{"id": "1", "type": {"coding": [{"code": "PLR"}]}}]},
            "Non-blood Sodium",
        ),
        (
            {"specimen": {"reference": "#1"}, "contained": [{"id": "1", "type": {"coding": [{"code": "SER"}]}}]},
            "Sodium",
        ),
        ({"specimen": {"display": "Specimen A-1234"}}, "Sodium"),
    ],
)
def test_a_test_of_another_fluid_is_named_as_one(fields, name):
    cup = {"resourceType": "Specimen", "id": "cup", "type": {"coding": [{"code": "122575003"}]}}
    (event,) = read_history(bundle(cup, observation({"text": "Sodium"}) | fields)).events
    assert event.name == name


def report(text="Left effusion.", time="2025-03-01T09:00:00+01:00", **fields):
    stated = {"conclusion": text, "effectiveDateTime": time}
    return {"resourceType": "DiagnosticReport", "status": "final"} | {k: v for k, v in stated.items() if v} | fields


def attached(data, kind, **fields):
    return report(None, presentedForm=[{"contentType": kind, "data": base64.b64encode(data).decode()}], **fields)


def diagnosed(magda, *resources):
    """With a DICOM that has no time zone."""
    return magda.diagnose(dicom(StudyDate="20250314", StudyTime="120000"), "nih", history=bundle(*resources))


def test_a_dicom_without_a_zone_is_refused_only_where_the_zone_decides(scripted):
    result = diagnosed(scripted(), report(time="2025-03-13T20:59:00Z"), report("Mass.", "2025-03-14T23:00:00Z"))
    assert (result["Effusion"].history.state, result["Mass"].history.state) == ("present", "not_mentioned")
    for time in ("2025-03-13T21:00:00Z", "2025-03-14T22:59:00Z"):
        with pytest.raises(InputError, match="the zone decides"):
            diagnosed(scripted(), report(time=time))


@pytest.mark.parametrize("time", ["2025-02", "2024", "2025-03-13"])
def test_a_month_or_year_that_lies_before_the_study_counts(scripted, time):
    assert diagnosed(scripted(), report(time=time))["Effusion"].history.time == time


LATER = {"time": "2025-03-10T09:00:00Z"}


@pytest.mark.parametrize(
    ("resource", "why"),
    [
        (report("No effusion.", None), "have no date"),
        ({k: v for k, v in observation({"text": "CRP"}).items() if k not in WHEN}, "have no date"),
        (report("No effusion.", "2025-03"), "their date does not tell"),
        (report("No effusion.", "2025"), "their date does not tell"),
        (report("No effusion.", "2025-03-14"), "their date does not tell"),
        (attached(b"%PDF-1.7", "application/pdf", **LATER), "no text"),
        (attached(b"<html><img src='scan.png'></html>", "text/html", **LATER), "no text"),
        (attached(b"<b>No effusion.<br>" * 5001, "text/html", **LATER), "no text"),
        (attached(b"\0\1\2", "text/plain", **LATER), "no text"),
        (attached(b"text", "text/plain; charset=unheard-of", **LATER), "no text"),
        (report(None, presentedForm=[{"contentType": "text/plain", "data": "A"}], **LATER), "no text"),
        (report(None, presentedForm=[{"contentType": "text/html", "url": "Binary/1"}], **LATER), "no text"),
        (report(None, **LATER), "no text"),
        (report("No joint effusion.", code={"text": "XR Knee 2 Views"}, **LATER), "another part"),
    ],
)
def test_a_record_that_cannot_be_read_is_counted_and_changes_nothing(scripted, resource, why):
    alone, beside = diagnosed(scripted(), report()), diagnosed(scripted(), report(), resource)
    assert beside.diagnoses == alone.diagnoses
    (notice,) = set(beside.notices) - set(alone.notices)
    assert why in notice
    assert notice.endswith(": 1.")


def test_a_laboratorys_report_and_magdas_own_fade_no_radiology_report(scripted):
    others = [
        report(None, result=[{"reference": "Observation/1"}], **LATER),
        report("Within range.", category=[{"coding": [{"code": "LAB"}]}], **LATER),
        report("Mass.", meta={"tag": [{"system": "urn:magda", "code": "generated", "display": "Generated"}]}, **LATER),
    ]
    assert diagnosed(scripted(), report(), *others).diagnoses == diagnosed(scripted(), report()).diagnoses


@pytest.mark.parametrize(
    "resource",
    [
        attached(b"<p>No pneumothorax</p><p>Left eff<b>usion</b>&nbsp;persists</p>", "Text/HTML; charset=UTF-8"),
        attached("<p>No pneumothorax.<br>Left effusion.".encode("utf-16-le"), "text/html; charset=utf-16le"),
        report(None) | {"text": {"status": "additional", "div": "<div>No pneumothorax. Left effusion.</div>"}},
    ],
)
def test_html_reports_are_read(scripted, resource):
    result = diagnosed(scripted(), resource)
    assert (result["Effusion"].history.state, result["Pneumothorax"].history.state) == ("present", "absent")


def test_an_invalid_entry_is_named():
    with pytest.raises(InputError, match=r"history\.entry\.1: it is not a valid"):
        read_history(bundle(report(), report(presentedForm="text")))


def test_nulls_and_padding_change_nothing():
    padded = report("Left\N{NO-BREAK SPACE}effusion.\0\0", meta=None, presentedForm=None, code={"text": None})
    assert read_history(bundle(padded)) == read_history(bundle(report()))


@pytest.mark.parametrize(("specimen", "clues"), [("Serum", 1), ("Pleural fluid", 0), ("Drain aspirate", 0)])
def test_another_fluid_does_not_count_even_under_the_blood_tests_code(scripted, specimen, clues):
    code = {"text": "CRP", "coding": [{"system": "http://loinc.org", "code": "1988-5"}]}
    crp = observation(code, valueQuantity={"value": 300, "unit": "mg/L"}, specimen={"display": specimen})
    assert len(diagnosed(scripted(), crp)["Pneumonia"].history.clues) == clues


PDF = {"presentedForm": [{"contentType": "application/pdf", "data": "AAAA"}]}


@pytest.mark.parametrize(
    ("resource", "trend"),
    [
        (report(None, **PDF, **LATER), None),
        (report("See attached report.", **PDF, **LATER), None),
        (report("Effusion.", None), None),
        (report("Effusion.", "2025-03"), None),
        ({"resourceType": "DocumentReference"}, None),
        (report(None, code={"text": "XR Knee"}, **PDF, **LATER), "new"),
        (report(None, code={"text": "ECG"}, **PDF, **LATER), "new"),
        (observation({"text": "CRP"}, effectiveDateTime=None), "new"),
        (observation({"text": "CRP"}, effectiveDateTime="2025-03"), "new"),
    ],
)
def test_nothing_is_new_beside_an_unread_record_that_may_be_a_chest_report(scripted, resource, trend):
    result = diagnosed(scripted({"meniscus": 0.9}), report("Lungs are clear.", "2024-01-01"), resource)
    assert result["Effusion"].history.trend == trend


def test_a_report_with_an_unread_attachment_is_read_and_counted_and_fades_nothing(scripted):
    alone, beside = diagnosed(scripted(), report()), diagnosed(scripted(), report(), report("Mass.", **PDF, **LATER))
    assert (beside["Effusion"].score, beside["Mass"].history.state) == (alone["Effusion"].score, "present")
    assert any("an attachment holds no text" in notice for notice in beside.notices)


def test_an_unread_attachment_gives_a_conclusion_no_more_weight(scripted):
    assert diagnosed(scripted(), report(**PDF))["Effusion"].score == diagnosed(scripted(), report())["Effusion"].score


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"code": {"text": "ECG"}}, "note"),
        ({"code": {"text": "Basic metabolic panel"}}, "note"),
        ({"code": {"coding": [{"system": "http://loinc.org", "code": "11524-6"}]}}, "note"),
        ({"category": [{"text": "Laboratory"}]}, "note"),
        ({"code": {"text": "ECG-gated CT"}}, "report"),
        ({"code": {"text": "Thorax in 2 Ebenen"}}, "report"),
        ({}, "report"),
    ],
)
def test_without_a_category_what_is_clearly_not_imaging_is_a_note(fields, kind):
    assert [event.kind for event in read_history(bundle(report(**fields))).events] == [kind]


def test_only_an_event_that_would_be_used_is_refused_for_its_zone(scripted):
    that_morning = {"effectiveDateTime": "2025-03-14T06:00:00Z"}
    unused = [
        observation({"text": "Sodium"}, **that_morning),
        observation({"text": "Blood group"}, valueQuantity=None, valueString="A", **that_morning),
    ]
    result = diagnosed(scripted(), report(), *unused)
    assert (result.diagnoses, result.history.events_ignored) == (diagnosed(scripted(), report()).diagnoses, 2)
    for used in (
        observation({"text": "CRP"}, valueQuantity={"value": 3, "unit": "mg/L"}, **that_morning),
        observation({"text": "Fever"}, valueQuantity=None, valueString="Yes", **that_morning),
    ):
        with pytest.raises(InputError, match="the zone decides"):
            diagnosed(scripted(), used)


def test_a_quantity_without_a_value_is_no_result():
    history = read_history(bundle(observation({"text": "CRP"}, valueQuantity={"unit": "mg/L"})))
    assert (history.events, history.unread) == ([], ("they are lab tests without a result",))


def test_a_conclusion_may_hold_html():
    report = {"resourceType": "DiagnosticReport", "conclusion": "<p>No&nbsp;effusion<br>Mass</p>"} | WHEN
    assert read_history(bundle(report)).events[0].text == "No effusion\nMass"
