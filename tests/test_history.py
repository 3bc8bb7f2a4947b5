import base64
import json
import logging
from datetime import datetime, timedelta

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from magda.engines.spec import relative_error
from magda.errors import InputError, LimitError, NotAChestFilmError
from magda.history.times import read_moment
from magda.imaging.reader import read_radiograph
from tests.support.films import RG1, chest, dicom, real_film, saved
from tests.support.twin import TRANSFORM, reference_pair_model, varied_films

NOW = "2025-03-14T12:00:00"


def report(text, time="2025-03-13T12:00:00", kind="report"):
    return {"kind": kind, "time": time, "text": text}


def lab(name, value, unit, time="2025-03-14T08:00:00"):
    return {"kind": "lab", "time": time, "name": name, "value": value, "unit": unit}


def read(magda, *events, study_time=NOW):
    result = magda.diagnose(chest(), "nih", history={"study_time": study_time, "events": list(events)})
    return {each.name: each for each in result.diagnoses}


@pytest.mark.parametrize(
    ("text", "disease", "state"),
    [
        ("Small left pleural effusion.", "Effusion", "present"),
        ("SMALL PLEURAL EFFUSIONS", "Effusion", "present"),
        ("No focal consolidation, pleural effusion, or pneumothorax.", "Pneumothorax", "absent"),
        ("No focal consolidation, pleural\neffusion, or pneumothorax.", "Pneumothorax", "absent"),
        ("No consolidation\nSmall pneumothorax", "Pneumothorax", "present"),
        ("No pneumothorax, but a small effusion.", "Effusion", "present"),
        ("No pneumothorax, small left effusion.", "Effusion", "present"),
        ("Atelectasis without effusion.", "Atelectasis", "present"),
        ("No right pneumothorax. Small left pneumothorax.", "Pneumothorax", "present"),
        ("Pneumothorax is not seen.", "Pneumothorax", "absent"),
        ("Pneumothorax: none.", "Pneumothorax", "absent"),
        ("The left effusion has resolved.", "Effusion", "absent"),
        ("Interval resolution of the effusion.", "Effusion", "absent"),
        ("The effusion has not resolved.", "Effusion", "present"),
        ("Partial resolution of the effusion.", "Effusion", "present"),
        ("No change in the small pneumothorax.", "Pneumothorax", "present"),
        ("No significant interval change in cardiomegaly.", "Cardiomegaly", "present"),
        ("The heart is mildly enlarged.", "Cardiomegaly", "present"),
        ("The heart is not enlarged.", "Cardiomegaly", "absent"),
        ("Heart size is within normal limits.", "Cardiomegaly", "absent"),
        ("Possible pneumonia.", "Pneumonia", "uncertain"),
        ("The opacity may represent pneumonia.", "Pneumonia", "uncertain"),
        ("Pneumonia cannot be excluded.", "Pneumonia", "uncertain"),
        ("Cannot rule out pneumonia.", "Pneumonia", "uncertain"),
        ("Mild pulmonary oedema.", "Edema", "present"),
        ("Ankle oedema.", "Edema", "not_mentioned"),
        ("Pericardial effusion.", "Effusion", "not_mentioned"),
        ("Subcutaneous emphysema.", "Emphysema", "not_mentioned"),
        ("Her mother had lung cancer.", "Mass", "not_mentioned"),
        ("FAMILY HISTORY: emphysema.\n\nThe lungs are clear.", "Emphysema", "not_mentioned"),
        ("INDICATION: Pneumonia?\nFINDINGS: Clear lungs.", "Pneumonia", "not_mentioned"),
        ("Indication: cough.\n\nRight lower lobe pneumonia.", "Pneumonia", "present"),
        ("Evaluate for pneumothorax.", "Pneumothorax", "not_mentioned"),
        ("History of pneumonia.", "Pneumonia", "not_mentioned"),
        ("History of COPD.", "Emphysema", "present"),
    ],
)
def test_what_a_text_says(scripted, text, disease, state):
    note = read(scripted(), report(text))[disease].history
    assert note.state == state
    assert note.quote is None if state == "not_mentioned" else note.quote in text


def test_one_of_several_possible_causes_is_quoted_as_a_clue(scripted):
    text = "The opacity may represent atelectasis or pneumonia."
    assert read(scripted(), report(text))["Pneumonia"].history.clues[0].quote == text


def test_the_latest_statement_counts_and_gives_the_trend(scripted):
    events = [report("Effusion. Nodule. Pneumonia.", "2025-01-01"), report("The effusion has resolved.", "2025-02-01")]
    found = read(scripted({"meniscus": 0.9, "small round": 0.9}), *events)
    notes = {name: (found[name].history.state, found[name].history.time, found[name].history.trend) for name in found}
    assert notes["Effusion"] == ("absent", "2025-02-01", "new")
    assert notes["Nodule"] == ("present", "2025-01-01", "persisting")
    assert notes["Pneumonia"] == ("present", "2025-01-01", "no_longer_detected")
    assert notes["Hernia"] == ("not_mentioned", None, None)


def test_history_tips_a_borderline_finding_and_says_so(scripted):
    effusion = read(scripted({"meniscus": 0.54}), report("Left effusion."))["Effusion"]
    assert (effusion.verdict, effusion.history.verdict_without_history) == ("present", "absent")
    assert "moved the threshold of basal opacity" in effusion.history.effect


def test_history_alone_makes_nothing_present_and_hides_nothing_clear(scripted):
    days = [f"2025-03-{day:02}" for day in range(1, 14)]
    assert (
        read(scripted(default=0.5), *(report("Large effusion.", day) for day in days))["Effusion"].verdict == "absent"
    )
    assert read(scripted(default=None), report("Large effusion."))["Effusion"].verdict == "undetermined"
    found = read(
        scripted({"meniscus": 0.6, "visceral": 0.5501}), *(report("No effusion or pneumothorax.", day) for day in days)
    )
    assert (found["Effusion"].verdict, found["Pneumothorax"].verdict) == ("present", "present")


def test_old_evidence_lasts_only_for_a_lasting_disease(scripted):
    found = read(scripted(default=0.4), report("Emphysema and pneumothorax.", "2023-01-01"))
    gains = {name: each.score - each.history.score_without_history for name, each in found.items()}
    assert gains["Emphysema"] > 0.02
    assert gains["Pneumothorax"] == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(
    ("events", "counts"),
    [
        ([lab("CRP", 120, "mg/L")], True),
        ([lab("C-reactive protein", "12,5", "mg/dl")], True),
        ([lab("CRP", 12, "mg/L")], False),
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


@given(events(-6, -3), events(-2, 50), st.randoms())
def test_later_events_and_the_order_of_events_change_nothing(borderline, earlier, later, random):
    magda, study = borderline
    mixed = random.sample(earlier + later, len(earlier + later))
    one, other = (reasoned(magda, study, each) for each in (earlier, mixed))
    assert one.diagnoses == other.diagnoses
    assert other.history.events_ignored == len(later)


@pytest.fixture
def borderline(scripted):
    magda = scripted(default=0.54)
    return magda, magda.look(chest())


def reasoned(magda, study, events):
    from dataclasses import replace

    from magda.history.reader import read_history

    history = read_history({"study_time": NOW, "events": events})
    return magda.reason(replace(study, history=history), magda.catalogue.named("nih"), magda.method(None))


@pytest.mark.parametrize("method", ["compiled", "live", "paper"])
@given(secret=st.text("QXZ", min_size=9, max_size=12), damaged=st.booleans())
def test_no_patient_text_reaches_a_disk_a_log_or_the_llm(private, method, secret, damaged):
    magda, client, folder, caplog = private
    history = {"study_time": secret if damaged else NOW, "events": [report(f"Effusion in {secret}.")]}
    response = client.post(
        "/diagnose", files={"image": IDENTIFIED}, data={"history": json.dumps(history), "method": method}
    )
    assert (secret in response.text) == response.is_success == (not damaged)
    kept = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file() and "engines" not in path.parts)
    for trace in (kept.decode("latin-1"), caplog.text, repr(magda.llm.questions)):
        assert secret not in trace
        assert "ZQXJ" not in trace
    magda.llm.questions.clear()


IDENTIFIED = dicom(PatientName="ZQXJ^Jane", PatientID="ZQXJ-7")


@pytest.fixture
def private(scripted, serve, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    magda = scripted(audit_log=tmp_path / "audit.log")
    return magda, serve(magda), tmp_path, caplog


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
        (report("x", "2025-03-13T09:00Z"), "only one of"),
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
        ({"prior_image": saved(255 - real_film())}, "prior_image: .*negative"),
    ],
    ids=range(5),
)
def test_records_that_are_not_this_patients_past_are_refused(scripted, context, cause):
    with pytest.raises((InputError, NotAChestFilmError), match=cause):
        scripted().diagnose(dicom(PatientID="MRN-2", StudyDate="20250314"), **context)


def test_a_prior_image_is_compared_for_each_disease(compact):
    def mass(image, prior):
        return next(
            each.comparison for each in compact.diagnose(image, prior_image=prior).diagnoses if each.name == "Mass"
        )

    clear = next(image for image in map(chest, range(20)) if mass(image, image).change == "neither")
    assert [mass(*pair).change for pair in ((RG1, clear), (RG1, RG1), (clear, RG1))] == [
        "new",
        "persisting",
        "no_longer_detected",
    ]


def test_the_temporal_path_agrees_with_hi_ml(biovil, twin):
    films = [read_radiograph(saved(film)) for film in varied_films(6, seed=2)]
    pairs = list(zip(films, [*films[1:], films[0]], strict=True))
    model = reference_pair_model(twin)
    with torch.no_grad():
        expected = [
            model(*(TRANSFORM(film.picture)[None] for film in pair)).projected_global_embedding[0] for pair in pairs
        ]
    expected = torch.nn.functional.normalize(torch.stack(expected)).detach().numpy()
    assert relative_error(np.stack([biovil.encoder.embed_pair(*pair).vector for pair in pairs]), expected) <= 0.1


def test_the_command_line_shows_the_history(cli, tmp_path):
    (tmp_path / "h.json").write_text(json.dumps({"study_time": NOW, "events": [report("Known lung mass.")]}))
    output = cli(
        "diagnose", RG1, "--encoder", "compact", "--guidelines", "nih", "--history", tmp_path / "h.json"
    ).stdout
    assert "History: Persisting." in output
