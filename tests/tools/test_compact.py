import numpy as np
import pytest

from tests.support.films import RG1, chest


def test_a_finding_takes_its_highest_probability_over_the_views(compact):
    def probabilities(*images):
        return np.array([each.findings[0].probability for each in compact.diagnose(images).diagnoses])

    assert probabilities(RG1, chest()) == pytest.approx(np.maximum(probabilities(RG1), probabilities(chest())))


def test_compact_answers_only_what_it_was_trained_to_see(compact):
    diagnoses = {each.name: each for each in compact.diagnose(RG1, "chexpert").diagnoses}
    assert [name for name, each in diagnoses.items() if each.verdict == "undetermined"] == [
        "Fracture",
        "Support Devices",
    ]
    assert diagnoses["Fracture"].score is None
    emphysema = next(
        each for each in compact.diagnose(RG1, "nih-lt").diagnoses if each.name == "Subcutaneous Emphysema"
    )
    assert {finding.state for finding in emphysema.findings} == {"unassessed"}


def test_compact_sees_the_masses_in_the_real_film(compact):
    report = compact.diagnose(RG1)
    assert "Mass" in [each.name for each in report.diagnoses if each.verdict == "present"]
    assert report.calibrated
    assert report.provenance.supervised


def test_a_report_gives_the_lower_sensitivity_where_a_test_fell_short(compact):
    report, entries = compact.diagnose(RG1), compact.calibrations[0].diseases
    for disease in filter(lambda entry: entry.urgency == "urgent", entries):
        worst = min(test.sensitivity.value for test in disease.tests)
        quoted = report[{"pulmonary edema": "Edema"}.get(disease.disease, disease.disease)].performance
        assert worst >= quoted.sensitivity_interval[0] or f"it found only {worst:.0%}" in quoted.summary
