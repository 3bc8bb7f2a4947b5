"""What the history agent makes of the records alone, and the trend that follows."""

from functools import cache
from types import SimpleNamespace

import pytest

from magda.agents.history.change import Change, trend_of
from magda.agents.history.records import read_records
from magda.guidelines.model import DiseaseFacts
from magda.guidelines.reader import built_in
from magda.history.reader import read_history
from magda.reporting.known_diseases import unlisted_sentences
from magda.verdicts import Verdict
from tests.support.histories import NOW, report

PRESENT = SimpleNamespace(verdict=Verdict.PRESENT, is_present=True)


@cache
def diseases_of(name):
    return built_in(name).diseases


def records_of(diseases, *events):
    return read_records(diseases, read_history({"study_time": NOW, "events": list(events)}))


def found_today(name, *events, comparison=None):
    """The disease's record, and its trend if today's film shows it."""
    diseases = diseases_of("emergency" if name in {"Tuberculosis", "Fracture"} else "nih")
    records = records_of(diseases, *events)
    record = records.diseases[[disease.name for disease in diseases].index(name)]
    return record, trend_of(PRESENT, record, records, comparison)


@pytest.mark.parametrize("guidelines", ["nih", "chexpert", "nih-lt"])
@pytest.mark.parametrize("later", [[], [report("PMH: TB.", kind="note")], [report("No effusion.")]])
def test_active_tuberculosis_is_told_though_the_set_leaves_it_out(guidelines, later):
    records = records_of(diseases_of(guidelines), report("Active pulmonary TB.", "2025-01-05"), *later)
    assert unlisted_sentences(records) == [
        "Known from the history (2025-01-05), and not assessed on this film: tuberculosis."
    ]
    assert len(records.diseases) == len(diseases_of(guidelines))


@pytest.mark.parametrize(
    ("guidelines", "events", "told"),
    [
        ("nih", [report("Free air under the diaphragm.")], ["pneumoperitoneum"]),
        ("nih", [report("Free air under the diaphragm.", "2024-12-01")], []),
        ("nih", [report("Old healed TB. TB contact. No pneumomediastinum. Rib fracture.")], []),
        ("nih", [report("Active TB.", "2024-06-01"), report("TB, cured.")], []),
        ("chexpert", [report("Right upper lobe mass. Pneumothorax. Pulmonary edema.")], []),
        ("tb", [report("Active TB. Lung cancer. Pneumothorax. Atelectasis.")], ["lung mass", "pneumothorax"]),
    ],
)
def test_only_grave_and_active_diseases_outside_the_set_are_told(guidelines, events, told):
    assert list(records_of(diseases_of(guidelines), *events).active_unlisted) == told


@pytest.mark.parametrize("name", ["TB", "Active pulmonary tuberculosis", "Pulmonary_TB"])
def test_a_set_that_has_the_disease_by_another_name_does_not_leave_it_out(name):
    assert not records_of([DiseaseFacts(name=name)], report("Active TB.")).active_unlisted


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Tuberculosis", "Old healed TB."),
        ("Tuberculosis", "Treated pulmonary tuberculosis."),
        ("Tuberculosis", "TB in 2009."),
        ("Tuberculosis", "History of TB."),
        ("Tuberculosis", "PMH: TB."),
        ("Tuberculosis", "Sequelae of previous tuberculosis."),
        ("Tuberculosis", "Latent TB."),
        ("Fracture", "Healed left rib fractures."),
        ("Mass", "Lung cancer, resected."),
        ("Hernia", "Repaired hiatal hernia."),
        ("Pneumonia", "Healed pneumonia."),
    ],
)
@pytest.mark.parametrize("has_an_earlier_report", [False, True])
def test_a_disease_that_is_over_is_quoted_but_weighs_nothing_and_has_no_trend(name, text, has_an_earlier_report):
    earlier = [report(f"{name}.", "2022-01-01")] if has_an_earlier_report else []
    record, trend = found_today(name, *earlier, report(text))
    assert (record.strength, trend, record.latest.active) == (0, None, False)
    assert record.latest.quote in text


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("Emphysema", [report("Old rib fracture, history of COPD.")]),
        ("Emphysema", [report("68 year old man with a history of COPD.")]),
        ("Tuberculosis", [report("History of TB, on treatment.")]),
        ("Tuberculosis", [report("Old TB.", "2024-01-01"), report("Active TB.")]),
        ("Tuberculosis", [report("Old TB."), report("Active TB.")]),
        ("Fracture", [report("Right rib fracture.", "2025-03-01"), report("Old left rib fracture.")]),
    ],
)
def test_a_disease_that_is_not_over_still_counts(name, events):
    record, trend = found_today(name, *events)
    assert record.strength > 0.3
    assert trend is Change.PERSISTING


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Pneumothorax", "Large left pnuemothorax."),
        ("Pneumothorax", "Left pneumothroax."),
        ("Effusion", "Small pleural efusion."),
        ("Edema", "Pulmonary odema."),
        ("Pleural_Thickening", "Pleural thickning."),
        ("Effusion", "No large effusion."),
    ],
)
def test_nothing_is_new_that_a_misspelt_or_partly_denied_mention_may_have_reported(name, text):
    record, trend = found_today(name, report(f"Cardiomegaly. {text}"))
    assert (record.strength, trend, [clue.quote for clue in record.unclear]) == (0, None, [text])


@pytest.mark.parametrize("text", ["Saline infusion.", "Barium enema.", "Pericardial efusion.", "Empyema."])
def test_a_word_that_is_only_similar_is_no_misspelling(text):
    assert not any(record.unclear for record in records_of(diseases_of("nih"), report(text)).diseases)


@pytest.mark.parametrize(("text", "trend"), [("No effusion.", None), ("Cardiomegaly.", Change.PERSISTING)])
def test_the_earlier_film_makes_nothing_persisting_that_the_latest_report_denies(text, trend):
    on_both_films = SimpleNamespace(prior=PRESENT, change=Change.PERSISTING)
    assert found_today("Effusion", report(text), comparison=on_both_films)[1] is trend
