import json
import logging
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.films import RG1, chest, dicom
from tests.support.histories import NOW, lab, read, report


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
    assert (effusion.verdict_text, effusion.findings[0].state) == ("possible, tipped by the history", "absent")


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


def diagnosed(magda, *events):
    return magda.diagnose(chest(), "emergency", history={"study_time": NOW, "events": list(events)})


def test_a_mention_that_is_not_understood_is_quoted_and_weighs_nothing(scripted):
    text = "The effusion was gainsaid."
    effusion = read(scripted({"meniscus": 0.549}), report(text))["Effusion"]
    assert (effusion.verdict, effusion.score) == ("absent", effusion.history.score_without_history)
    assert [(clue.quote, clue.understood) for clue in effusion.history.clues] == [(text, False)]
    assert "Not understood" in effusion.history.summary


@pytest.mark.parametrize("text", ["The effusion was gainsaid.", "Derrame pleural izquierdo.", " "])
def test_nothing_is_new_if_an_unread_text_may_have_reported_it(scripted, text):
    events = [report("No effusion.", "2025-01-01"), report(text)]
    assert read(scripted({"meniscus": 0.9}), *events)["Effusion"].history.trend is None


@pytest.mark.parametrize(
    "text",
    [
        "No change from yesterday.",
        "Report to follow.",
        "Gallstones.",
        "Normal LV function.",
        "Large left pnuemothorax.",
    ],
)
def test_nothing_is_new_after_a_report_that_does_not_read_the_chest(scripted, text):
    magda = scripted({"meniscus": 0.9})
    assert read(magda, report(text))["Effusion"].history.trend is None
    assert read(magda, report("Lungs clear.", "2025-01-01"), report(text))["Effusion"].history.trend is None


@pytest.mark.parametrize("text", ["Lungs clear.", "No acute disease.", "Cardiomegaly."])
def test_a_disease_that_the_latest_reading_of_the_chest_omits_is_new(scripted, text):
    events = [report("Gallstones.", "2025-01-01"), report(text)]
    assert read(scripted({"meniscus": 0.9}), *events)["Effusion"].history.trend == "new"


def test_another_language_is_not_read_fades_nothing_and_is_reported(scripted):
    english = report("Left effusion.", "2025-03-10")
    alone, both = diagnosed(scripted(), english), diagnosed(scripted(), english, report("Sin edema pulmonar."))
    assert both.diagnoses == alone.diagnoses
    (notice,) = set(both.notices) - set(alone.notices)
    assert "not in English: 1." in notice


@pytest.mark.parametrize(
    ("text", "trend"),
    [
        ("Right effusion.", "new"),
        ("Left effusion.", "persisting"),
        ("Bilateral effusions.", "persisting"),
        ("Effusion.", "persisting"),
    ],
)
def test_a_report_of_the_other_side_is_not_persisting(scripted, text, trend):
    effusion = read(scripted({"meniscus": 0.9}), report(text))["Effusion"]
    assert effusion.support()[0].location.side == "left"
    assert effusion.history.trend == trend
    assert ("on the other side" in effusion.history.summary) == (trend == "new")


def test_the_other_side_is_not_new_beside_an_unread_report(scripted):
    events = [report("Right effusion.", "2025-03-01"), report(" ")]
    assert read(scripted({"meniscus": 0.9}), *events)["Effusion"].history.trend is None


def test_the_heart_has_no_side(scripted):
    found = read(scripted({"enlarged cardiac": 0.9}), report("Right heart enlargement."))
    assert found["Cardiomegaly"].history.trend == "persisting"


@pytest.mark.parametrize(
    ("later", "state"),
    [("No right effusion.", "present"), ("No left effusion.", "absent"), ("No effusion.", "absent")],
)
def test_a_denial_outdates_only_its_own_side(scripted, later, state):
    events = [report("Left effusion.", "2025-03-10"), report(later)]
    assert read(scripted(), *events)["Effusion"].history.state == state


@pytest.mark.parametrize(
    ("events", "opening"),
    [
        ([report("Active pulmonary TB.", "2025-01-05")], "Known"),
        ([report("Changes s/o PTB.", "2025-01-05")], "Suspected"),
        ([report("Old healed TB.", "2025-01-05")], None),
        ([report("TB contact.", "2025-01-05")], None),
        ([report("Active TB.", "2015-01-05")], None),
        ([report("Active TB.", "2024-01-05"), report("TB, cured.")], None),
    ],
)
def test_an_active_disease_that_no_tool_can_assess_is_in_the_impression(scripted, events, opening):
    result = diagnosed(scripted(default=None), *events)
    assert result["Tuberculosis"].verdict == "undetermined"
    if opening:
        assert f"{opening} from the history (2025-01-05), and not assessed on this film: tuberculosis." in (
            result.impression
        )
    else:
        assert "from the history" not in result.impression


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
    return magda, magda.measure(chest())


def reasoned(magda, study, events):
    from dataclasses import replace

    from magda.history.reader import read_history

    history = read_history({"study_time": NOW, "events": events})
    return magda.interpret(replace(study, history=history), magda.named_plan("nih"), magda.method())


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


def test_the_command_line_shows_the_history(cli, tmp_path):
    (tmp_path / "h.json").write_text(json.dumps({"study_time": NOW, "events": [report("Known lung mass.")]}))
    output = cli(
        "diagnose", RG1, "--encoder", "compact", "--guidelines", "nih", "--history", tmp_path / "h.json"
    ).stdout
    assert "History: Persisting." in output


def test_a_side_that_is_too_unreliable_to_state_still_puts_persisting_in_doubt(compact):
    def trend(side):
        history = {"study_time": NOW, "events": [report(f"{side} lung mass.")]}
        mass = compact.diagnose(RG1, history=history)["Mass"]
        assert mass.findings[0].location is None
        return mass.history.trend

    assert {trend("Right"), trend("Left")} == {"persisting", None}
