import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from magda.calibration.reader import read_calibration
from magda.datasets import read_dataset
from magda.errors import SetupError
from magda.evaluation.calibrate import Targets, calibrate
from magda.evaluation.calibrate.known import measure_cases
from magda.imaging.reader import read_radiograph
from magda.tools import Measurement
from magda.tools.loading import given_tools
from tests.support import datasets
from tests.support.films import RG1, chest
from tests.support.scripted import ScriptedClip


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def test_calibrating_on_a_test_split_is_refused(cli, data):
    assert "test split" in cli("calibrate", datasets.make_nih(data), "--encoder", "compact", "--split", "test").stderr


ROLES = ("decisive", "supporting", "against")


class Seeing(ScriptedClip):
    """It knows the labels of `make_plain`'s films, and sees each finding a little differently."""

    def __init__(self, data):
        super().__init__()
        cases = read_dataset(datasets.make_plain(data), "val").cases
        self.cases = {read_radiograph(case.images[0].read_bytes()).picture.tobytes(): case for case in cases}

    def measure(self, film):
        case = self.cases.get(film.picture.tobytes())
        noise = np.asarray(film.picture.resize((4, 4))).ravel() / 255
        return Measurement(np.float32(noise + (sum(case.labels.values()) if case else 0)))

    def answer(self, measurement, queries):
        return [float(measurement.vector[len(query.key) % 16]) for query in queries]


def fit(magda, guidelines, data):
    plan = magda.plan(guidelines)
    return calibrate(magda, plan, measure_cases(magda, plan, read_dataset(data, "val")), Targets()).calibration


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
    magda = scripted(tools=[Seeing(data)])
    calibration = fit(magda, guidelines(), data)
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


def test_reports_give_the_thresholds_that_the_same_cases_labels_give(cli, data, tmp_path, monkeypatch):
    monkeypatch.setattr("magda.service.load_tools", lambda *_: given_tools([Seeing(data)]))
    datasets.make_plain(data)
    texts = ["No pleural effusion. The lungs are clear.", "There is a small left effusion."]
    rows = [[f"films/{number}.png", f"p{number}", texts[number % 2]] for number in range(24)]
    datasets.table(data / "reports.csv", [["image", "patient", "report"], *rows])
    fitted = []
    for table in ("labels.csv", "reports.csv"):
        out = tmp_path / f"{table}.json"
        result = cli("calibrate", data / table, "--guidelines", "emergency", "--out", out)
        assert "Pleural Effusion: by scripted, for best F1. On 12 held-out cases, sensitivity" in result.stdout
        assert "Pleural Effusion" in out.with_name(f"{out.name}.html").read_text()
        fitted.append(next(each for each in read_calibration(out).diseases if each.disease == "pleural effusion"))
    assert fitted[0].thresholds == pytest.approx(fitted[1].thresholds, abs=0.02)
    assert "from their reports" in fitted[1].performance.source


def test_a_calibration_is_refused_for_other_weights_or_prompts(scripted, data, tmp_path):
    magda, file = scripted(tools=[Seeing(data)]), tmp_path / "calibration.json"
    file.write_text(fit(magda, "nih", data).model_dump_json())
    report = scripted(tools=magda.tools, calibration=file).diagnose(RG1, "nih")
    assert report["Effusion"].probability is not None
    assert "NOT CALIBRATED for Atelectasis" in report.notices[0]
    with pytest.raises(SetupError, match="other weights"):
        scripted(tools=[ScriptedClip(digest="other")], calibration=file)
    file.write_text(file.read_text().replace("meniscus", "curve"))
    with pytest.raises(SetupError, match="other prompts"):
        scripted(tools=magda.tools, calibration=file)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (("--sensitivity", "Gout=0.9"), "'Gout' is not a disease of nih"),
        (("--sensitivity", "Mass=90"), "not in the range"),
        (("--alarms", "5"), "name the disease"),
        (("--alarms", "Mass=5", "--sensitivity", "lung mass=90%"), "two operating points"),
    ],
)
def test_a_wrong_operating_point_is_refused_before_any_film_is_read(cli, data, tmp_path, option, message):
    arguments = "--encoder", "compact", "--guidelines", "nih", "--out", tmp_path / "c.json"
    assert message in cli("calibrate", datasets.make_plain(data, 2), *arguments, *option).stderr
