import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from magda import Magda
from magda.datasets import read_dataset
from magda.errors import SetupError
from magda.evaluation.calibrate import Targets, calibrate
from magda.evaluation.evaluate import Evaluation
from magda.evaluation.fitting import LabelledFindings, fit_for_f1, fit_for_sensitivity
from magda.imaging.reader import read_radiograph
from magda.tools import Measurement
from tests.support import datasets
from tests.support.films import RG1, chest
from tests.support.scripted import ScriptedClip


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
    assert [encoder.view for encoder in magda.calibrations[0].encoders] == ["lungs"]
    report = magda.diagnose(RG1, "nih")
    promised = {each.name: each.performance for each in report.diagnoses if each.performance}
    assert promised["Pneumothorax"].sensitivity >= 0.8
    assert "NOT CALIBRATED for Atelectasis" in report.notices[0]
    evaluation = Evaluation(read_dataset(data, "val"), tmp_path / "run", resamples=0)
    measured = evaluation.in_process(magda, magda.named_plan("nih"), magda.method())[1]["diseases"]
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


ROLES = ("decisive", "supporting", "against")


class Brightness(ScriptedClip):
    """Every finding is likelier in a brighter film, each by its own measure."""

    def measure(self, film):
        return Measurement(np.float32(np.asarray(film.picture.resize((4, 4))).ravel() / 255))

    def answer(self, measurement, queries):
        return [float(measurement.vector[len(query.key) % 16]) for query in queries]


def stated(name, role, **more):
    return {"name": name, "role": role, "positive": name, "negative": "Clear.", "means": "a", "absence": "b", **more}


def guidelines(roles=("decisive", "supporting", "supporting"), sufficient=2):
    findings = [stated(name, role) for name, role in zip(("haze", "lines", "a cavity"), roles, strict=True)]
    others = [stated("haze", "supporting"), stated("dark air", "decisive", concept="pneumothorax")]
    return {
        "diseases": [
            {"name": "Effusion", "findings": findings, "sufficient": sufficient, "explains": {}},
            {"name": "Pneumothorax", "urgency": "urgent", "findings": others, "sufficient": 1, "explains": {}},
        ]
    }


@pytest.fixture
def calibrated(scripted, data):
    magda = scripted(tools=[Brightness()])
    dataset = read_dataset(datasets.make_plain(data), "val")
    calibration, _ = calibrate(magda, magda.plan(guidelines()), dataset, Targets(None, 0.8))
    return magda.reconfigured(magda.tools, calibration)


@given(st.tuples(st.sampled_from(ROLES[:2]), *[st.sampled_from(ROLES)] * 2), st.integers(1, 2))
def test_a_calibration_and_its_figures_end_with_the_rules_that_they_were_fitted_for(calibrated, roles, sufficient):
    changed = guidelines(roles, min(sufficient, 3 - roles.count("against")))
    report = calibrated.diagnose(chest(), changed)
    assert report.calibrated == bool(report["Effusion"].performance) == (changed == guidelines())
    assert report["Effusion"].findings[1].validated == (changed == guidelines())
    assert report["Pneumothorax"].performance
    assert report["Effusion"].findings[0].threshold == report["Pneumothorax"].findings[0].threshold


@pytest.mark.parametrize(
    "change", [{"sufficient": 1}, {"findings": [stated("air", "supporting", concept="pneumothorax")], "sufficient": 1}]
)
def test_the_shipped_figures_end_with_their_rules_too(compact, change):
    plain, changed = (compact.diagnose(RG1, {"diseases": [{"use": "pneumothorax"} | more]}) for more in ({}, change))
    assert plain.calibrated and plain["Pneumothorax"].performance
    assert not changed.calibrated and not changed["Pneumothorax"].performance


def test_figures_are_not_quoted_where_another_disease_can_now_change_the_verdict(calibrated):
    related = guidelines()
    related["diseases"][1]["implies"] = ["Effusion"]
    report = calibrated.diagnose(chest(), related)
    assert (report.calibrated, report["Effusion"].performance) == (True, None)


@pytest.mark.slow
def test_a_validated_tool_gives_up_a_disease_only_to_one_that_is_clearly_better(compact, data):
    class Knowing(ScriptedClip):
        def measure(self, film):
            return Measurement(np.float32([effusions.get(film.picture.tobytes(), 0)]))

    dataset = read_dataset(datasets.make_plain(data, 40), "val")
    effusions = {
        read_radiograph(case.images[0].read_bytes()).picture.tobytes(): case.labels["Effusion"]
        for case in dataset.cases
    }
    magda = compact.reconfigured([Knowing(default=(0.2, 0.8)), *compact.tools], None)
    calibration, _ = calibrate(magda, magda.plan("nih"), dataset, Targets(None, 0.8))
    report = magda.reconfigured(magda.tools, calibration).diagnose(RG1, "nih")
    deciding = {d.name: next(finding.tool for finding in d.findings if finding.counted) for d in report.diagnoses}
    assert (deciding["Effusion"], deciding["Pneumothorax"], deciding["Mass"]) == ("scripted", "compact", "compact")
    assert (report["Effusion"].performance.precision, report.calibrated) == (1, True)
