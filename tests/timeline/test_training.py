"""`magda train mortality` and `magda train history` on generated cohorts, and their models in service."""

import json
import random
from datetime import timedelta

import pytest
from click.testing import CliRunner
from safetensors.torch import load_file, save_file

from magda import Magda
from magda.cli import main
from magda.errors import SetupError
from magda.timeline.training import statistics
from magda.timeline.training.learner import Learner
from tests.support import library_models
from tests.support.cohorts import (
    GRAVE,
    MILD,
    SODIUM,
    jpeg,
    make_stays,
    write_followed_studies,
    write_mimic,
    write_plain,
)
from tests.support.films import dicom
from tests.support.scripted import ScriptedLLM

pytestmark = pytest.mark.slow

SMALL = ["--width", 16, "--heads", 2, "--layers", 1, "--lr", 0.01, "--seeds", 1, "--epochs", 8, "--batch-size", 32]


def train(task, out, *arguments, fails=False):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(statistics, "RESAMPLES", 10)
        result = CliRunner().invoke(
            main, [*map(str, ["train", task, "--out", out, *SMALL, *arguments])], catch_exceptions=False
        )
    assert (result.exit_code != 0) == fails, result.output
    return result.output if fails else json.loads((out / "summary.json").read_text())


def mortality(tmp_path, stays, *arguments, **options):
    root = write_mimic(tmp_path / "mimic", stays)
    return train("mortality", tmp_path / "out", "--mimic", root, "--folds", 2, *arguments, **options)


def aurocs(summary):
    return {
        row["arm"].partition("-")[2].removesuffix("_transformer-vilt-rope"): row["auroc"]["mean"]
        for row in summary["arms"]
    }


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, twin):
    return library_models.clip(tmp_path_factory.mktemp("models") / "clip", twin)[0]


@pytest.mark.parametrize("signal", ["labs", "notes", "cxr"])
def test_each_modalitys_signal_is_found_there_and_nowhere_else(tmp_path, tiny, signal):
    arms = [part for each in ("labs", "notes", "cxr", "labs,notes,cxr") for part in ("--modalities", each)]
    encoders = ["--image-encoder", tiny, "--text-encoder", tiny]
    summary = mortality(tmp_path, make_stays(signal), *arms, *encoders, "--no-controls", "--epochs", 16)
    found = aurocs(summary)
    assert found.pop(signal) > 0.9 and found.pop("labs+notes+cxr") > 0.9
    assert all(0.35 < each < 0.65 for each in found.values()), found
    assert sorted(row["auroc"]["mean"] > 0.25 for row in summary["comparisons"]) == [False, True, True]


@pytest.mark.parametrize("encoding", ["rope", "sine-cosine", "learned", "none"])
def test_a_signal_in_timing_alone_needs_a_time_encoding(tmp_path, encoding):
    (auroc,) = aurocs(mortality(tmp_path, make_stays("timing"), "--time-encoding", encoding, "--epochs", 20)).values()
    assert 0.35 < auroc < 0.65 if encoding == "none" else auroc > 0.85


def test_the_controls_expose_a_confound_in_note_presence(tmp_path, tiny):
    summary = mortality(
        tmp_path, make_stays("presence", count=400), "--modalities", "labs,notes", "--text-encoder", tiny
    )
    found = aurocs(summary)
    assert found["labs+notes"] > found["labs"] + 0.2
    assert min(found["presence"], found["labs+presence"]) > found["labs+notes"] - 0.06
    assert found["labs+notes-with-notes"] < 0.65
    (notes,) = summary["note_availability"].values()
    assert notes["suspect"] and notes["ratio"] > 5
    assert "read the controls" in (tmp_path / "out" / "summary.md").read_text()


def test_shuffled_labels_give_chance(tmp_path):
    stays = make_stays("labs", "timing", count=400)
    for stay, died in zip(stays, random.Random(0).sample([each.died for each in stays], len(stays)), strict=True):
        stay.died = died
    assert 0.4 < aurocs(mortality(tmp_path, stays))["labs"] < 0.6


def test_events_after_the_window_change_nothing(tmp_path, tiny):
    stays, results = make_stays(count=40), []
    for name in ("without", "with"):
        options = ["--modalities", "labs,notes,cxr", "--image-encoder", tiny, "--text-encoder", tiny, "--no-controls"]
        mortality(tmp_path / name, stays, *options, "--epochs", 2)
        results.append(
            [
                path.read_bytes()
                for kind in ("jsonl", "safetensors")
                for path in (tmp_path / name).glob(f"out/*/*.{kind}")
            ]
        )
        for stay in stays:
            stay.labs += [(24, SODIUM, 200 * stay.died, 24), (23, SODIUM, 200 * stay.died, 25)]
            stay.notes += [(30, GRAVE if stay.died else MILD, 30), (2, GRAVE if stay.died else MILD, 24)]
            stay.films.append((24, jpeg(0, stay.died)))
    assert len(results[0]) == 2 and results[0] == results[1]


def test_a_large_cohort_is_held_out_recorded_and_honest_about_prevalence(tmp_path):
    stays = make_stays(count=700)
    root, out = write_mimic(tmp_path / "mimic", stays), tmp_path / "out"
    before = sorted(root.rglob("*"))
    summary = train("mortality", out, "--mimic", root, "--backbone", "mixed", "--epochs", 2, "--seeds", 2)
    assert sorted(root.rglob("*")) == before
    folder = out / "mortality-labs_mixed-vilt-rope_seed1"
    config = json.loads((folder / "run_config.json").read_text())
    assert (config["split_mode"], config["eval_split"], config["n_train"], len(config["source_sha256"])) == (
        "by_patient",
        "test",
        560,
        64,
    )
    epoch = json.loads((folder / "metrics_history.json").read_text())["model"][0]
    assert epoch["train_loss_first_step"] == pytest.approx(0.6931, abs=1e-3)
    assert epoch["train_loss_first100"] == epoch["train_loss_last100"] == epoch["train_loss"]
    assert (folder / "curves.svg").stat().st_size and not list(folder.glob("*.ckpt"))
    risks = [json.loads(line)["scores"]["death"] for line in (folder / "predictions.jsonl").read_text().splitlines()]
    assert sum(risks) / 70 == pytest.approx(0.35, abs=0.08)
    assert summary["arms"][0]["auroc"]["t_half_width"] > 0
    assert "other settings" in train("mortality", out, "--mimic", root, "--backbone", "mixed", fails=True)
    assert "another split" in train("mortality", out, "--mimic", root, "--split-seed", 1, fails=True)


def test_a_stopped_run_goes_on_to_the_same_model(tmp_path, monkeypatch):
    stays, begun, start = make_stays("labs", count=700), [], Learner.on_train_epoch_start
    options = ["--mimic", write_mimic(tmp_path / "mimic", stays), "--epochs", 4]

    def stop_once(self):
        begun.append(self.current_epoch)
        if begun == [0, 1, 2]:
            raise OSError("power cut")
        start(self)

    train("mortality", tmp_path / "whole", *options)
    monkeypatch.setattr(Learner, "on_train_epoch_start", stop_once)
    train("mortality", tmp_path / "stopped", *options, fails=True)
    for _ in range(2):
        train("mortality", tmp_path / "stopped", *options)
    assert begun == [0, 1, 2, 2, 3]
    for name in ("model.safetensors", "metrics_history.json"):
        assert (
            next(tmp_path.glob(f"whole/*/{name}")).read_bytes() == next(tmp_path.glob(f"stopped/*/{name}")).read_bytes()
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--encoder-lr 0.1", "--encoder-lr cannot be honoured without an encoder"),
        ("--text-encoder compact", "--text-encoder cannot be honoured"),
        ("--modalities cxr --augment", "--augment cannot be honoured without --tune"),
        ("--fusion mbt", "needs more than one modality"),
        ("--modalities labs,notes,cxr --fusion block", "exactly two"),
        ("--pooling mean --time-encoding rope", "takes no time encoding"),
        ("--modalities vitals", "not a list of modalities"),
        ("--eval-split test", "cross-validated"),
        ("--window-hours 200", "no case to learn from"),
        ("--modalities notes --text-encoder compact", "it has no text model"),
        ("--modalities labs,notes --window-hours 5.5", "no training case has notes"),
    ],
)
def test_an_option_that_cannot_be_honoured_stops_the_run(tmp_path, arguments, message):
    assert message in mortality(tmp_path, make_stays(count=30), *arguments.split(), fails=True)
    assert not list(tmp_path.glob("out/*_seed*"))


def test_missing_images_stop_the_run_before_it_starts(tmp_path, tiny):
    root = write_mimic(tmp_path / "mimic", make_stays(count=30), "resized_images")
    next(root.rglob("*.jpg")).unlink()
    options = ["--mimic", root, "--modalities", "cxr", "--image-encoder", tiny]
    assert "1 of 30 images are missing" in train("mortality", tmp_path / "out", *options, fails=True)
    assert "never writes into" in train("mortality", root / "out", *options, fails=True)


@pytest.fixture(scope="module")
def prognostic(tmp_path_factory, tiny):
    """Stays, and the folder of a model that was tested on those of them whose number ends in 9."""
    folder, stays = tmp_path_factory.mktemp("mortality"), make_stays("labs", count=100)
    path = write_plain(folder / "cohort", stays) / "outcomes.csv"
    parts = ["split", *(["train"] * 8 + ["val", "test"]) * 10]
    path.write_text(
        "".join(f"{line},{part}\n" for line, part in zip(path.read_text().splitlines(), parts, strict=True))
    )
    options = ["--modalities", "labs,notes,cxr", "--image-encoder", tiny, "--text-encoder", tiny, "--no-controls"]
    train("mortality", folder / "out", "--cohort", path.parent, *options)
    return stays, next(folder.glob("out/*_seed0"))


def ask(client, stay, *more, **fields):
    (hours, _, sodium, _), (note_hours, text, _), (film_hours, film) = stay.labs[0], stay.notes[0], stay.films[0]
    events = [
        {"kind": "lab", "time": str(stay.at(hours)), "name": "sodium", "value": sodium, "unit": "mmol/L"},
        {"kind": "note", "time": str(stay.at(note_hours)), "text": text},
        *more,
    ]
    data = {"admission_time": str(stay.admitted), "history": json.dumps(events), "image_time": str(stay.at(film_hours))}
    return client.post("/prognosis", data=data | fields, files={"image": film})


def test_the_served_risk_is_the_one_that_was_tested(prognostic, scripted, serve):
    stays, folder = prognostic
    client = serve(scripted(mortality_model=folder))
    tested = [json.loads(line)["scores"]["death"] for line in (folder / "predictions.jsonl").read_text().splitlines()]
    assert [ask(client, stay).json()["risk"] for stay in stays[9::10]] == pytest.approx(tested, abs=1e-3)
    late = {"kind": "lab", "time": str(stays[9].at(24)), "name": "Sodium", "value": 190, "unit": "mEq/L"}
    answer = ask(client, stays[9], late, late | {"name": "Zinc", "time": str(stays[9].at(1))}).json()
    assert answer["risk"] == pytest.approx(tested[0], abs=1e-3)
    assert answer["used"] == {"lab panels": 1, "notes": 1, "images": 1}
    assert answer["notices"][0].startswith("UNPROVEN") and "Ignored as outside the window: 1." in answer["notices"]
    for name, panels in {"Sodium, Urine": 1, "Sodium [Moles/volume] in Serum or Plasma": 2}.items():
        other = late | {"name": name, "time": str(stays[9].at(0.5))}
        assert ask(client, stays[9], other).json()["used"]["lab panels"] == panels
    taken = stays[9].admitted + timedelta(hours=2)
    film = dicom(StudyDate=f"{taken:%Y%m%d}", StudyTime=f"{taken:%H%M%S}")
    answer = client.post("/prognosis", data={"admission_time": str(stays[9].admitted)}, files={"image": film})
    assert answer.json()["used"] == {"lab panels": 0, "notes": 0, "images": 1}


def test_a_prognosis_is_refused_rather_than_guessed(prognostic, scripted, serve):
    (stay, *_), folder = prognostic
    client = serve(scripted(mortality_model=folder))
    lab = {"kind": "lab", "time": str(stay.at(1)), "name": "Sodium", "value": 3.2, "unit": "g/L"}
    refusals = {
        "needs Sodium in 'mEq/L'": ask(client, stay, lab),
        "to place it in the window": ask(client, stay, lab | {"time": str(stay.admitted.date())}),
        "nothing to go on": ask(client, stay, admission_time="2149-01-01 10:00"),
        "the time of day is needed too": ask(client, stay, admission_time="2150-01-01"),
        "does not say when it was taken": ask(client, stay, image_time=""),
        "1 images but 2": ask(client, stay, image_time="2150-01-01 10:00; 2150-01-01 11:00"),
        "has a time zone": ask(client, stay, admission_time="2150-01-01T00:00Z"),
    }
    for message, response in refusals.items():
        assert response.status_code == 422 and message in response.json()["detail"]
    assert ask(serve(scripted()), stay).status_code == 403


def test_a_wrong_model_file_is_refused_at_start(prognostic, scripted, tmp_path):
    from safetensors import safe_open

    path = prognostic[1] / "model.safetensors"
    with pytest.raises(SetupError, match="is a mortality model"):
        scripted(history_model=path)
    with safe_open(path, "pt") as file:
        card = json.loads(file.metadata()["magda"])
    changes = {
        "newer magda": {"format": 2},
        "other weights": {"encoder_digests": {"image": "", "text": ""}},
        "not a model": {"design": 1},
    }
    for message, change in changes.items():
        save_file(load_file(path), tmp_path / "changed", {"magda": json.dumps(card | change)})
        with pytest.raises(SetupError, match=message):
            scripted(mortality_model=tmp_path / "changed")


@pytest.fixture(scope="module")
def followed(tmp_path_factory, tiny):
    folder = tmp_path_factory.mktemp("history")
    options = ["--cohort", write_followed_studies(folder / "cohort"), "--image-encoder", tiny, "--text-encoder", tiny]
    return folder, train(
        "history",
        folder / "out",
        *options,
        "--epochs",
        30,
        "--event-dropout",
        0,
        "--ablate",
        "pooling",
        "--ablate",
        "age",
    )


def test_history_adds_to_the_image_and_the_ablations_show_how(followed):
    found = {name.removeprefix("image+reports_"): auroc for name, auroc in aurocs(followed[1]).items()}
    both = [found[name] for name in ("image+reports", "logistic", "transformer-vilt-rope-30days")]
    assert min(both) > 0.9
    assert max(found[name] for name in ("image", "reports", "image_logistic", "mean-vilt-none")) < 0.87
    assert followed[1]["comparisons"][0]["against"] == "history-image_transformer-vilt-rope"
    assert [(row["slice"], row["cases"]) for row in followed[1]["slices"]] == [("sex F", 15), ("sex M", 15)]


def reports(latest, older):
    events = [("2025-03-12 10:00", latest), ("2024-01-01 10:00", older), ("2025-03-14 09:00", older)]
    events = [{"kind": "report", "time": time, "text": f"IMPRESSION: {text}."} for time, text in events]
    return {"study_time": "2025-03-14 09:30", "events": events}


def test_the_second_opinion_stands_beside_the_verdicts(followed, scripted, cli, tmp_path):
    model, film = followed[0] / "out" / "history-image+reports_transformer-vilt-rope_seed0", jpeg(0, False)
    magda, history = scripted(history_model=model), reports("Effusion", "Clear lungs")
    report = magda.diagnose(film, "nih", history=history)
    opinions = {each.name: each.second_opinion for each in report.diagnoses if each.second_opinion}
    assert opinions.keys() == {"Mass", "Effusion"} and opinions["Effusion"].reports == 2
    assert opinions["Effusion"].probability > 0.5 > opinions["Mass"].probability
    plain = scripted().diagnose(film, "nih", history=history).diagnoses
    assert [each.model_copy(update={"second_opinion": None}) for each in report.diagnoses] == plain
    cleared = magda.diagnose(film, "nih", history=reports("Clear lungs", "Effusion")).diagnoses
    assert all(each.second_opinion.probability < 0.5 for each in cleared if each.second_opinion)
    assert not any(each.second_opinion for each in magda.diagnose(film, "nih").diagnoses)
    (tmp_path / "film").write_bytes(film)
    (tmp_path / "history").write_text(json.dumps(history))
    arguments = ["diagnose", tmp_path / "film", "--history", tmp_path / "history", "--encoder", "compact"]
    assert cli(*arguments, "--guidelines", "nih", MAGDA_HISTORY_MODEL=str(model)).output.count("model gives it") == 2
    assert "There is no second opinion" in magda.diagnose(film, "chexpert", history=history).notices[-1]


@pytest.mark.parametrize("family", ["open_clip_timm", "backbones", "biovil-t"])
def test_tuned_encoders_are_trained_saved_and_served(tmp_path, twin, family):
    if family == "backbones":
        image, text = library_models.backbones(tmp_path, twin)
    else:
        image = text = (
            f"biovil-t:{twin}" if family == "biovil-t" else library_models.FAMILIES[family](tmp_path / "m", twin)[0]
        )
    tune = ["--tune", "--encoder-lr", 0.001] * (family != "biovil-t")  # It is too large to tune in a test.
    options = [
        "--cohort",
        write_followed_studies(tmp_path / "cohort", 20),
        "--image-encoder",
        image,
        "--text-encoder",
        text,
    ]
    train("history", tmp_path / "out", *options, *tune, "--epochs", 3, "--no-baselines")
    (folder,) = tmp_path.glob("out/*_seed0")
    magda = Magda(encoder=image if family == "biovil-t" else "compact", history_model=folder, llm=ScriptedLLM())
    tested = json.loads((folder / "predictions.jsonl").read_text().splitlines()[0])
    texts = ("Effusion", "Clear lungs")[:: 1 if tested["labels"]["Effusion"] else -1]
    report = magda.diagnose(tmp_path / "cohort" / "films" / "4.jpg", "nih", history=reports(*texts))
    served = {each.name: each.second_opinion.probability for each in report.diagnoses if each.second_opinion}
    assert served == pytest.approx(tested["scores"], abs=1e-3)
    stored = load_file(folder / "model.safetensors")
    for number, encoder in enumerate(magda._opinions.model.encoders.values() if tune else ()):
        first = encoder.tower().state_dict()
        assert any((stored[f"readers.{number}.tower.{name}"] != weight).any() for name, weight in first.items())
