import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from magda import Magda
from magda.datasets import read_dataset
from magda.datasets.histories import with_histories
from magda.errors import InputError, SetupError
from magda.evaluation.ablations import VARIANTS, Ablations, as_markdown
from magda.evaluation.evaluate import Evaluation
from magda.evaluation.results import score
from magda.evaluation.run import Prediction
from magda.evaluation.thresholds import LabelledFindings, fit_for_f1, fit_for_sensitivity
from tests.support import datasets
from tests.support.films import DATA, RG1, needs_data
from tests.support.processes import serving
from tests.support.scripted import ScriptedLLM

QUICK = ("--bootstrap", 0)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def results(folder):
    return json.loads((folder / "results.json").read_text())


def test_chexpert_is_read_by_study(data):
    validation, test = (read_dataset(datasets.make_chexpert(data), split) for split in ("val", "test"))
    assert [len(case.images) for case in validation.cases + test.cases] == [2, 1, 1, 1, 1, 2]
    assert [case.labels["Edema"] for case in validation.cases[:2] + test.cases] == [0, -1, 1]


def test_nih_is_read_by_image_with_earlier_labels_as_history(data):
    first, second, *_ = with_histories(read_dataset(datasets.make_nih(data), "test")).cases
    assert [label for label, value in first.labels.items() if value] == ["Effusion", "Pleural_Thickening"]
    assert first.images[0].is_file()
    assert (first.history["events"], [event["text"] for event in second.history["events"]]) == (
        [],
        ["Effusion. Pleural Thickening."],
    )


def test_mimic_histories_hold_only_what_came_over_an_hour_before(data, scripted, tmp_path):
    dataset, magda = with_histories(read_dataset(datasets.make_mimic(data), "test")), scripted()
    _, found = Evaluation(dataset, tmp_path / "run", resamples=0).in_process(
        magda, magda.plan(None, magda.method(None)), magda.method(None)
    )
    assert {name: group["cases"] for name, group in found["history"].items()} == {
        "any report": 2,
        "1 report": 2,
        "latest over 30 days ago": 2,
    }
    assert found["diseases"]["Cardiomegaly"]["positives"] == 3


def test_the_long_tail_is_scored_by_class_frequency(data, scripted, tmp_path):
    dataset, magda = read_dataset(datasets.make_nih(data), "test", "nih-lt"), scripted({"retrocardiac mass": 0.9})
    _, found = Evaluation(dataset, tmp_path / "run", resamples=0).in_process(
        magda, magda.catalogue.named("nih-lt"), magda.method(None)
    )
    assert found["accuracy"] == {"head": 0, "medium": 0, "tail": 1, "medium of 10": 0, "tail of 3": 1}


def test_an_empty_or_leaking_split_is_an_error(data):
    (datasets.make_nih(data) / "val_list.txt").write_text("\n")
    with pytest.raises(InputError, match="empty"):
        read_dataset(data, "val")
    (data / "val_list.txt").write_text("00000005_000.png")
    with pytest.raises(InputError, match="leaks: 1 of its patients"):
        read_dataset(data, "test")


CLEAN = "image,patient,Effusion,Mass\na.png,p1,1,0\nb.png,p2,0,-1\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace(";1;", ";1,0;").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        (CLEAN + "Total,,1,-1\n").replace("\n", ",checked\n").replace("checked", "Remarks", 1).encode(),
        f"Cases of 2024,,,\n\n{CLEAN},,,\n\n".encode(),
        CLEAN.replace("image,patient", " Image , Patient ID").replace(",1,0", ",Yes,no").replace("-1", "").encode(),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_cases(tmp_path, saved):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "saved.csv").write_bytes(saved)
    assert read_dataset(tmp_path / "saved.csv", "test").cases == read_dataset(tmp_path / "clean.csv", "test").cases


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "c.png,p3,2,0", "line 4: '2' under Effusion"),
        (CLEAN + "c.png,p3", "line 4: it has 2 cells"),
        (CLEAN + "a.png,p1,0,0", "other labels"),
        ("a,b\n1,2", "no header"),
    ],
)
def test_a_faulty_table_names_the_line(tmp_path, text, cause):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_dataset(tmp_path, "test")


@given(st.integers(0, 9))
def test_figures_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    truth = np.vstack([np.eye(2, dtype=int), random.integers(0, 2, (20, 2))])
    scores = random.random(truth.shape) + 0.3 * truth
    predictions = [
        Prediction(
            case=str(n),
            patient=str(n),
            labels={"a": t[0], "b": t[1]},
            scores={"a": s[0], "b": s[1]},
            verdicts={k: "present" if v > 0.6 else "absent" for k, v in zip("ab", s, strict=True)},
        )
        for n, (t, s) in enumerate(zip(truth.tolist(), scores.tolist(), strict=True))
    ]
    found = score(predictions, False, "ignore", 0)
    for average in ("micro", "macro"):
        assert found[average]["f1"] == pytest.approx(metrics.f1_score(truth, scores > 0.6, average=average), abs=1e-6)
        assert found[average]["auroc"] == pytest.approx(metrics.roc_auc_score(truth, scores, average=average), abs=1e-6)


@needs_data
@pytest.mark.parametrize(
    ("reader", "micro", "macro"), [("bc4", 0.7489, 0.5787), ("bc6", 0.7491, 0.6185), ("bc8", 0.7446, 0.5780)]
)
def test_the_radiologists_score_as_published(cli, tmp_path, reader, micro, macro):
    cli(
        "evaluate",
        DATA / "chexpert",
        "--readings",
        DATA / "chexpert" / f"radiologist_{reader}.csv",
        "--out",
        tmp_path / "run",
        *QUICK,
    )
    assert [round(results(tmp_path / "run")[average]["f1"], 4) for average in ("micro", "macro")] == [micro, macro]


def test_chexpert_through_a_service_equals_in_process(cli, data, tmp_path, compact):
    arguments = ("evaluate", datasets.make_chexpert(data), "--split", "val", "--bootstrap", 5)
    before = sorted(data.rglob("*"))
    with serving("--encoder", "compact") as service:
        assert cli(*arguments, "--url", service.url, "--out", tmp_path / "remote").exit_code == 0
    assert cli(*arguments, "--encoder", "compact", "--out", tmp_path / "local").exit_code == 0
    found = results(tmp_path / "remote")
    assert found == results(tmp_path / "local")
    assert found["cases"] == {"total": 5, "ok": 3, "refused": 1, "missing": 1, "with undetermined": 3}
    assert found["diseases"]["Cardiomegaly"]["recall"] <= 0.5  # the refused case is a miss
    assert sorted(data.rglob("*")) == before
    page = (tmp_path / "remote" / "results.html").read_text()
    assert "patient4/study1" in page
    assert 'src="http' not in page
    record = json.loads((tmp_path / "remote" / "run_config.json").read_text())
    assert record["models"]["encoder_digest"] == compact.encoder.facts.digest
    comparison = json.loads(cli("compare", tmp_path / "local", tmp_path / "remote", "--json", "--bootstrap", 5).stdout)
    assert (comparison["common_cases"], comparison["difference"]["macro"]["f1"]) == (5, 0)


def test_a_run_resumes_and_overwrites_no_other(cli, data, tmp_path):
    arguments = ("evaluate", datasets.make_nih(data), "--encoder", "compact", *QUICK, "--out")
    cli(*arguments, tmp_path / "run")
    journal = tmp_path / "run" / "predictions.jsonl"
    whole = journal.read_bytes()
    journal.write_bytes(whole[: len(whole) * 3 // 5])
    cli(*arguments, tmp_path / "run")
    assert "other settings" in cli(*arguments, tmp_path / "run", "--no-refinement").stderr
    assert journal.read_bytes() == whole
    assert "never writes into" in cli(*arguments, data / "run").stderr


def test_all_ablations_embed_each_image_once(scripted, data, tmp_path):
    magda, dataset = scripted({"meniscus": 0.9}), read_dataset(datasets.make_nih(data), "test")
    found = Ablations(magda, tmp_path / "runs", 2, ScriptedLLM()).run(dataset, "nih", tuple(VARIANTS))
    assert magda.encoder.embedded == 4
    assert {name: each["cases"]["total"] for name, each in found.items()} == {
        name: 2 if method.asks_llm else 4 for name, method in VARIANTS.items()
    }
    assert found["compiled"]["diseases"]["Effusion"]["recall"] == 1
    assert found["compiled-name-only"]["diseases"]["Effusion"]["recall"] == 0
    assert "| MAGDA | 46.18 / 39.58 |" in as_markdown(found, {})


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


def test_training_writes_weights_that_load(cli, data, tmp_path):
    from magda.settings import load_settings
    from magda.storage import DiskCache
    from magda.tools.compact.encoder import fetch_backbone
    from magda.tools.compact.network import load_tuned

    datasets.make_nih(data)
    assert cli("train", "compact", "--data", data, "--out", tmp_path / "new", "--epochs", 1).exit_code == 0
    assert load_tuned(
        fetch_backbone(DiskCache(load_settings().cache)), tmp_path / "new" / "compact.npz"
    ).closer.film_head.weight.any()
    assert cli("train", "gate", "--data", data, "--out", tmp_path / "new", "--steps", 10).exit_code == 0
    assert (tmp_path / "new" / "gate.safetensors").exists()
