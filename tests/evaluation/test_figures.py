"""The figures of certainty, other readers, and labels that are not named as the diseases are."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from magda.datasets import Case, read_dataset
from magda.errors import InputError
from magda.evaluation.certainty import calibration_error
from magda.evaluation.evaluate import Evaluation
from magda.evaluation.results import score
from magda.evaluation.run import Prediction, read_run
from tests.support import datasets
from tests.support.films import chest


def prediction(number, label, probability, abnormal, abnormality):
    is_present = probability > 0.3
    return Prediction(
        case=str(number),
        patient=str(number),
        labels={"A": label, "Rare": int(number == 0)},
        abnormal=abnormal,
        verdicts={
            "A": "present" if is_present else "absent",
            "Rare": "absent",
            "No Finding": "absent" if is_present else "present",
        },
        probabilities={"A": probability, "Rare": 0.0},
        likely=["A"] * (probability >= 0.5),
        abnormal_probability=abnormality,
    )


ROWS = [(1, 1.0, 1, 0.9), (0, 0.9, 0, 0.6), (1, 0.4, 1, 0.8), (1, 0.1, 1, 0.5), (0, 0.1, 0, 0.1), (-1, 0.7, -1, 0.0)]
PREDICTIONS = [prediction(number, *row) for number, row in enumerate(ROWS)]


def test_the_figures_of_certainty():
    found = score(PREDICTIONS, False, "ignore", 0, min_positives=2)["certainty"]
    assert found.pop("counts")["probabilities"] == 5
    assert found == pytest.approx(
        {
            "calibration_error": (0.9 + 0.6 + 0.8) / 5,
            "likely_precision": 1 / 2,
            "likely_coverage": 1 / 3,
            "no_finding_of_abnormal": 1 / 3,
            "no_finding_of_normal": 1 / 2,
            "abnormal_auroc": 5 / 6,
        },
        abs=1e-6,
    )


def test_honest_probabilities_have_no_calibration_error():
    random = np.random.default_rng(0)
    probabilities = random.random(50_000)
    truth = random.random(50_000) < probabilities
    assert calibration_error(truth, probabilities) < 0.01
    assert calibration_error(truth, probabilities / 2) == pytest.approx(0.25, abs=0.01)


def test_the_macro_mean_leaves_out_rare_diseases():
    everything, common = (score(PREDICTIONS, False, "ignore", 20, fewest) for fewest in (0, 3))
    assert (everything["macro"]["f1"], common["macro"]["f1"]) == pytest.approx((1 / 3, 2 / 3), abs=1e-6)
    assert common["macro"]["intervals"] == common["diseases"]["A"]["intervals"]
    assert common["macro"]["mcc"] == pytest.approx(
        metrics.matthews_corrcoef([1, 0, 1, 1, 0], [1, 1, 1, 0, 0]), abs=1e-6
    )
    with pytest.raises(InputError, match="the most is 3"):
        score(PREDICTIONS, False, "ignore", 0, 4)


def test_a_record_keeps_how_sure_the_report_was(scripted):
    report = scripted().diagnose(chest(), "nih")
    sure = report.diagnoses[0].model_copy(update={"probability": 0.8, "certainty": "likely"})
    abnormal = report.abnormal.model_copy(update={"probability": 0.9})
    kept = Prediction.of(Case("a", "a", ()), report.model_copy(update={"diagnoses": [sure], "abnormal": abnormal}))
    assert (kept.probabilities, kept.likely, kept.abnormal_probability) == ({sure.name: 0.8}, [sure.name], 0.9)


def test_a_released_run_is_scored_without_the_figures_that_it_lacks():
    _, predictions = read_run(Path(__file__).parents[1] / "released" / "run")
    found = score(predictions, False, "ignore", 0)["certainty"]
    assert {value for name, value in found.items() if name != "counts"} == {None}


@pytest.fixture
def site(tmp_path):
    header = ["image", "Effusion", "Smoker", "report"]
    rows = [["0.png", 1, 0, "Pneumonia."], ["1.png", 1, 0, "Effusion."], ["2.png", 0, 0, "Normal chest."]]
    datasets.table(tmp_path / "site" / "labels.csv", [header, *rows])
    for number in range(3):
        (tmp_path / "site" / f"{number}.png").write_bytes(chest(number))
    return tmp_path / "site"


def test_synonyms_and_reports_are_scored_beside_another_reader(site, scripted, tmp_path):
    reader = tmp_path / "second.csv"
    datasets.table(reader, [["image", "pleural fluid", "Normal"], ["site/0.png", 1, 0], ["site/2.png", 0, 1]])
    magda = scripted({"meniscus": 0.9, "pleural line": 0.9})
    evaluation = Evaluation(read_dataset(site, None), tmp_path / "run", resamples=0, readers=[reader])
    _, found = evaluation.in_process(magda, magda.plan("emergency"), magda.method())
    assert (found["labels_in_macro"], found["labels_without_a_disease"]) == (
        ["Pneumonia", "Pleural Effusion"],
        ["Smoker"],
    )
    assert (found["diseases"]["Pleural Effusion"]["f1"], found["diseases"]["Pneumonia"]["misses"]) == (0.8, 1)
    assert found["diseases"]["Pneumothorax"]["false_alarms"] == 3
    second = found["readers"]["second"]
    assert (second["macro"]["recall"], second["cases_not_read"]) == (0.5, 1)
    assert second["certainty"]["no_finding_of_normal"] == 1
    page = (tmp_path / "run" / "results.html").read_text()
    for text in ("Pneumonia: 1 of 1 missed", "second has no column for Pneumonia", "machine-read"):
        assert text in page
    assert not any("Normal chest" in path.read_text() for path in (tmp_path / "run").iterdir())


def test_a_reader_gets_the_intervals_that_its_own_run_would(cli, site, tmp_path):
    reader = tmp_path / "second.csv"
    datasets.table(reader, [["image", "Effusion"], ["0.png", 1], ["1.png", 0], ["2.png", 1]])
    options = ("--readings", reader, "--guidelines", "nih", "--bootstrap", 20, "--out", tmp_path / "run")
    assert "second    macro F1 0.500 (" in cli("evaluate", site, "--reader", reader, *options).stdout
    found = json.loads((tmp_path / "run" / "results.json").read_text())
    assert found["readers"]["second"]["macro"] == found["macro"]
    datasets.table(reader, [["image", "Effusion"], ["other.png", 1]])
    assert "none of the cases" in cli("evaluate", site, *options).stderr
