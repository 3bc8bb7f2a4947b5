import base64
import json
from datetime import datetime, timedelta

import pytest
from hypothesis import strategies as st

from magda.errors import InputError, LimitError, NotAChestFilmError
from magda.history.times import read_moment
from tests.support.films import chest, dicom, real_film, saved
from tests.support.histories import NOW, lab, read, report


def events(first, last):
    times = st.integers(first, last).map(
        lambda half_hours: (datetime(2025, 3, 14, 12) + half_hours * timedelta(minutes=30)).isoformat()
    )
    texts = st.sampled_from(
        ["Effusion.", "No effusion.", "Possible effusion or pneumonia.", "Fever.", "No fever. Mass."]
    )
    return st.lists(
        st.builds(report, texts, times, st.sampled_from(["report", "note"]))
        | st.builds(lab, st.just("CRP"), st.sampled_from([5, 200]), st.just("mg/L"), times),
        max_size=8,
    )


def test_broken_unicode_is_no_server_error(scripted, serve):
    client, history = serve(scripted()), json.dumps({"study_time": NOW, "events": [report("Effusion \ud83d.")]})
    assert "Effusion \ufffd" in client.post("/diagnose", files={"image": chest()}, data={"history": history}).text
    twice = b'{"\\ud83d": 1, "\\ud83d": 2}'
    assert client.post("/diagnose", files={"image": chest(), "guidelines_file": twice}).status_code == 422


def test_time_zones_are_converted(scripted):
    found = read(
        scripted(),
        report("Effusion.", "2025-03-14T13:30+03:00"),
        report("Mass.", "2025-03-14T07:00-05:00"),
        study_time=f"{NOW}Z",
    )
    assert (found["Effusion"].history.state, found["Mass"].history.state) == ("present", "not_mentioned")


@pytest.mark.parametrize(
    "text", ["2025-03-14 09:30", "2025/03/14 09:30", "14.03.2025 09:30", "3/14/2025 9:30 AM", "14 March 2025, 09:30"]
)
def test_dates_as_people_write_them(text):
    assert read_moment(text, "time") == read_moment("2025-03-14T09:30:00", "time")


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (report("x", "01/02/2025"), "events.0.time: the date is ambiguous"),
        (report("x", "March 13"), "ambiguous or incomplete"),
        (report("x", "2025-03-13 09:00 CST"), "time zone is unknown"),
        (report("x", "2025-03-14T09:00Z"), "only one of"),
        (report("x", "2025-03-14"), "before or after"),
        (report("x", 1741950000), "as text"),
        (report("x", kind="letter"), "report, note or lab"),
        (report("x") | {"txt": "y"}, "unknown or repeated field"),
        (lab("CRP", "1,200", "mg/L"), "thousands or decimals"),
    ],
)
def test_what_is_ambiguous_is_an_error(scripted, event, cause):
    with pytest.raises(InputError, match=cause):
        read(scripted(), event)


def test_the_study_time_comes_from_the_dicom_or_is_asked_for(scripted):
    history = {"events": [report("Effusion."), report("Mass.", "2025-03-15")]}
    assert (
        scripted().diagnose(dicom(StudyDate="20250314", StudyTime="1200"), history=history).history.events_ignored == 1
    )
    with pytest.raises(InputError, match="study_time"):
        scripted().diagnose(chest(), history=history)


def test_too_many_events_are_refused(scripted):
    with pytest.raises(LimitError, match="10000"):
        read(scripted(), *[report("x")] * 10_001)


def bundle(*patients):
    common = {"status": "final", "effectiveDateTime": "2025-03-13T09:00:00Z"}
    form = {"contentType": "text/plain", "data": base64.b64encode(b"Left effusion.").decode()}
    resources = [
        {"resourceType": "Patient", "id": "abc", "identifier": [{"value": "MRN-1"}]},
        {
            "resourceType": "DiagnosticReport",
            **common,
            "presentedForm": [form],
            "subject": {"reference": "Patient/abc"},
        },
        {"resourceType": "DiagnosticReport", **common, "status": "entered-in-error", "conclusion": "Mass."},
        {
            "resourceType": "Observation",
            **common,
            "code": {"text": "CRP"},
            "valueQuantity": {"value": 9, "unit": "mg/dL"},
        },
        *(
            {"resourceType": "DiagnosticReport", **common, "subject": {"reference": f"Patient/{each}"}}
            for each in patients
        ),
    ]
    return {"resourceType": "Bundle", "type": "collection", "entry": [{"resource": each} for each in resources]}


def test_a_fhir_bundle_is_a_history(scripted):
    result = scripted().diagnose(dicom(PatientID="MRN-1"), "nih", history=bundle(), study_time=f"{NOW}Z")
    notes = {each.name: each.history for each in result.diagnoses}
    assert (notes["Effusion"].quote, notes["Mass"].state, notes["Pneumonia"].clues[0].quote) == (
        "Left effusion.",
        "not_mentioned",
        "CRP 9 mg/dL",
    )


@pytest.mark.parametrize(
    ("context", "cause"),
    [
        ({"history": bundle(), "study_time": f"{NOW}Z"}, "another patient"),
        ({"history": bundle("other"), "study_time": f"{NOW}Z"}, "more than one patient"),
        ({"prior_image": dicom(PatientID="MRN-1")}, "different patients"),
        ({"prior_image": dicom(StudyDate="20260101")}, "after the study"),
        ({"prior_image": dicom(PatientID="MRN-2", IssuerOfPatientID="B")}, "IssuerOfPatientID"),
        ({"prior_image": saved(255 - real_film())}, "prior_image: .*negative"),
    ],
    ids=range(6),
)
def test_records_that_are_not_this_patients_past_are_refused(scripted, context, cause):
    with pytest.raises((InputError, NotAChestFilmError), match=cause):
        scripted().diagnose(dicom(PatientID="MRN-2", IssuerOfPatientID="A", StudyDate="20250314"), **context)
