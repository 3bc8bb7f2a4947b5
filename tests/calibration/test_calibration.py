import numpy as np
import pytest

from magda import Magda
from magda.datasets import read_dataset
from magda.errors import SetupError
from magda.evaluation.evaluate import Evaluation
from magda.evaluation.thresholds import LabelledFindings, fit_for_f1, fit_for_sensitivity
from tests.support import datasets
from tests.support.films import RG1


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def evidence(seed, cases, prevalence):
    random = np.random.default_rng(seed)
    truth = np.arange(cases) < cases * prevalence
    probabilities = 1 / (1 + np.exp(-(random.normal(size=(cases, 3)) + 1.2 * truth[:, None] + [-2, 0, 2])))
    return LabelledFindings(probabilities, ["decisive", "supporting", "supporting"], 2, truth)


def test_thresholds_from_a_handful_of_cases_hold_on_new_ones():
    fresh = evidence(99, 4000, 0.02)
    best = max(map(fresh.f1, fresh.ladder[:600:5]))
    fitted = [fit_for_f1([evidence(seed, 250, 0.02), evidence(seed + 50, 250, 0.2)])[0] for seed in range(8)]
    assert np.mean([fresh.f1(thresholds) for thresholds in fitted]) > 0.7 * best
    caught = [
        fresh.verdicts(fit_for_sensitivity(evidence(seed, 250, 0.1), 0.8))[fresh.truth].mean() for seed in range(20)
    ]
    assert np.mean(np.array(caught) >= 0.8) >= 0.7 and np.mean(caught) < 0.93


def test_a_calibration_is_used_reported_and_refused_on_a_mismatch(cli, data, tmp_path, twin, biovil):
    file, spec = tmp_path / "calibration.json", f"biovil-t:{twin}"
    assert (
        cli("calibrate", datasets.make_plain(data), "--encoder", spec, "--guidelines", "nih", "--out", file).exit_code
        == 0
    )
    assert "NOT CALIBRATED:" in biovil.diagnose(RG1, "nih").notices[0]
    magda = Magda(encoder=spec, calibration=file)
    report = magda.diagnose(RG1, "nih")
    promised = {each.name: each.performance for each in report.diagnoses if each.performance}
    assert promised["Pneumothorax"].sensitivity >= 0.8
    assert "NOT CALIBRATED for Atelectasis" in report.notices[0]
    evaluation = Evaluation(read_dataset(data, "val"), tmp_path / "run", resamples=0)
    measured = evaluation.in_process(magda, magda.catalogue.named("nih"), magda.method(None))[1]["diseases"]
    for name, performance in promised.items():
        assert (measured[name]["recall"], measured[name]["precision"]) == pytest.approx(
            (performance.sensitivity, performance.precision), abs=1e-4
        )
    with pytest.raises(SetupError, match="other weights"):
        Magda(encoder="compact", calibration=file)
    file.write_text(file.read_text().replace("meniscus", "curve"))
    with pytest.raises(SetupError, match="other prompts"):
        Magda(encoder=spec, calibration=file)


def test_calibrating_on_a_test_split_is_refused(cli, data):
    assert "test split" in cli("calibrate", datasets.make_nih(data), "--encoder", "compact", "--split", "test").stderr
