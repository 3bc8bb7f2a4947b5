"""From the reports that the service really writes to their place in the list."""

import pytest

from magda.worklist.triage import triage
from tests.support.worklists import film, giving_pneumothorax, service


@pytest.fixture(scope="module")
def study():
    return service().measure(film(urgent=True))


def test_likely_comes_before_possible_and_both_wake(study):
    likely, possible = (triage(giving_pneumothorax(probability).interpret(study)) for probability in (0.6, 0.4))
    assert (likely.attention, likely.certainty, likely.wakes) == ("urgent", "likely", True)
    assert (possible.attention, possible.certainty, possible.wakes) == ("urgent", "possible", True)
    assert likely.priority < possible.priority


def test_an_urgent_disease_outside_the_guidelines_wakes(study):
    magda = giving_pneumothorax(0.6)
    report = magda.interpret(study, magda.plan("tb"))
    assert "Pneumothorax" not in report
    assert triage(report) == ("urgent", 0, "likely", True)


def test_unvalidated_evidence_alone_wakes_nobody(study):
    magda = service()
    assert triage(magda.interpret(study)).wakes
    unvalidated = triage(magda.reconfigured(magda.tools, None).interpret(study))
    assert (unvalidated.attention, unvalidated.certainty, unvalidated.wakes) == ("urgent", "possible", False)


@pytest.mark.parametrize(
    ("evidence", "wakes"),
    [({}, False), ({"false_alarms": 0.0}, True), ({"probability": 0.4, "tipped_by_history": True}, False)],
)
def test_only_the_urgent_diseases_own_evidence_on_the_film_wakes(study, evidence, wakes):
    magda = service()
    report = magda.reconfigured(magda.tools, None).interpret(study)
    mass = report["Mass"].model_copy(update={"verdict": "present", "probability": 0.9, "certainty": "likely"})
    result = triage(report.model_copy(update={"diagnoses": [report["Pneumothorax"].model_copy(update=evidence), mass]}))
    assert (result.attention, result.certainty, result.wakes) == ("urgent", "possible", wakes)
