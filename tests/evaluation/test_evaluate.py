import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from magda.datasets import read_dataset
from magda.datasets.histories import with_histories
from magda.evaluation.ablations import VARIANTS, Ablations, as_markdown
from magda.evaluation.evaluate import Evaluation
from magda.evaluation.results import score
from magda.evaluation.run import Prediction
from tests.support import datasets
from tests.support.films import DATA, needs_data
from tests.support.processes import serving
from tests.support.scripted import ScriptedLLM, sensible

QUICK = ("--bootstrap", 0)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def results(folder):
    return json.loads((folder / "results.json").read_text())


def test_mimic_histories_hold_only_what_came_over_an_hour_before(data, scripted, tmp_path):
    dataset, magda = with_histories(read_dataset(datasets.make_mimic(data), "test")), scripted()
    _, found = Evaluation(dataset, tmp_path / "run", resamples=0).in_process(
        magda, magda.plan(None, magda.method()), magda.method()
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
        magda, magda.named_plan("nih-lt"), magda.method()
    )
    assert found["accuracy"] == {"head": 0, "medium": 0, "tail": 1, "medium of 10": 0, "tail of 3": 1}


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
    assert record["models"]["encoder_digest"] == compact.tools[0].info.digest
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


def test_a_resumed_run_reads_again_what_was_replaced_or_failed(scripted, data, tmp_path):
    magda = scripted(method="live", llm=ScriptedLLM(lambda *_: ""))
    dataset = read_dataset(datasets.make_nih(data), "test")

    def cases():
        evaluation = Evaluation(dataset, tmp_path / "run", resamples=0)
        return evaluation.in_process(magda, magda.plan("nih"), magda.method())[1]["cases"]

    assert cases()["with undetermined"] == 4
    magda.llm.reply = sensible
    assert cases()["with undetermined"] == 0
    film = dataset.cases[0].images[0]
    film.write_bytes(bytes(film.stat().st_size))
    assert (cases()["refused"], cases()["total"], magda.tools[0].measured) == (1, 4, 8)


def test_all_ablations_embed_each_image_once(scripted, data, tmp_path):
    magda, dataset = scripted({"meniscus": 0.9}), read_dataset(datasets.make_nih(data), "test")
    found = Ablations(magda, tmp_path / "runs", 2, ScriptedLLM()).run(dataset, "nih", tuple(VARIANTS))
    assert magda.tools[0].measured == 4
    assert {name: each["cases"]["total"] for name, each in found.items()} == {
        name: 2 if method.asks_llm else 4 for name, method in VARIANTS.items()
    }
    assert found["compiled"]["diseases"]["Effusion"]["recall"] == 1
    assert found["compiled-name-only"]["diseases"]["Effusion"]["recall"] == 0
    assert "| MAGDA | 46.18 / 39.58 |" in as_markdown(found, {})


@pytest.mark.slow
def test_a_run_says_whether_it_was_zero_shot_and_ablate_uses_the_first_encoder(cli, data, tmp_path, twin_on_the_hub):
    output = cli("evaluate", datasets.make_nih(data), *QUICK, "--out", tmp_path / "run").stdout
    assert "Not zero-shot" in output
    assert (results(tmp_path / "run")["encoder"], results(tmp_path / "run")["zero_shot"]) == ("biovil-t,compact", False)
    assert "Zero-shot: biovil-t was not" in cli("ablate", data, "--llm-cases", 0, "--out", tmp_path / "all").stdout
    assert json.loads((tmp_path / "all" / "nih_compiled" / "run_config.json").read_text())["models"]["zero_shot"]


def test_a_single_label_set_is_scored_by_its_label(data, scripted, tmp_path):
    magda = scripted({"retrocardiac mass": 0.99, "meniscus": 0.6})
    evaluation = Evaluation(read_dataset(datasets.make_nih(data), "test", "nih-lt"), tmp_path / "run", resamples=0)
    diseases = evaluation.in_process(magda, magda.plan("nih-lt"), magda.method())[1]["diseases"]
    assert (diseases["Hernia"]["recall"], diseases["Effusion"]["recall"]) == (1, 0)
