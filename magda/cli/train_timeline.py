"""`magda train history` and `magda train mortality`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.core import ParameterSource

from magda.cli import options

if TYPE_CHECKING:
    from magda.timeline.cohorts.cohort import Cohort
    from magda.timeline.model.events import Modality
    from magda.timeline.training.arms import Arm

Command = TypeVar("Command", bound=Callable[..., Any])
FUSIONS = ["vilt", "mbt", "concat-mlp", "block", "meter", "logit-average"]
ENCODER = "Any of --encoder's, or backbone:SOURCE for a general model of the transformers library."
COUNT, RATE = click.IntRange(1), click.FloatRange(0, 1e6, min_open=True)


def _option(name: str, default: Any, kind: Any, text: str = "", **more: Any) -> Callable[[Command], Command]:
    kind = click.Choice(kind, case_sensitive=False) if isinstance(kind, list) else kind
    return click.option(name, default=default, type=kind, help=text, show_default=default is not None, **more)


def _shared(heads: int, layers: int, lr: float, max_events: int, event_dropout: float) -> Callable[[Command], Command]:
    shared: list[Callable[[Command], Command]] = [
        click.option("--out", type=options.OUTPUT, required=True, help="A folder for the runs. Repeat to resume."),
        _option("--seeds", 5, COUNT),
        _option("--require", None, str, "Only cases that have each of these modalities."),
        _option("--image-encoder", "biomedclip", str, ENCODER, metavar="SPEC"),
        _option("--text-encoder", "biomedclip", str, "The same.", metavar="SPEC"),
        click.option("--tune", is_flag=True, help="Train the encoders too. Frozen, their vectors are made once."),
        click.option("--augment/--no-augment", default=None, help="HIST-AID's augmentation; on with --tune."),
        _option("--backbone", "transformer", ["transformer", "mixed"], "mixed puts a Mamba layer before each."),
        _option("--pooling", "transformer", ["transformer", "mean"]),
        _option("--fusion", "vilt", FUSIONS),
        _option("--time-encoding", None, ["rope", "sine-cosine", "learned", "none"], "rope; none with mean pooling."),
        _option("--max-events", max_events, COUNT, "Of each modality, the latest."),
        _option("--width", 128, COUNT),
        _option("--heads", heads, COUNT),
        _option("--layers", layers, COUNT),
        _option("--dropout", 0.1, float),
        _option("--event-dropout", event_dropout, click.FloatRange(0, 0.9), "The share of events hidden in training."),
        _option("--epochs", 10, COUNT),
        _option("--batch-size", 64, COUNT),
        _option("--lr", lr, RATE),
        _option("--encoder-lr", None, RATE, "For tuned encoders (1e-5), or frozen ones' projections (--lr)."),
        _option("--split-seed", 42, click.IntRange(0, 2**32 - 1), "Where the data has no split of its own."),
        _option("--folds", None, click.IntRange(2), "Cross-validate, as small cohorts are anyway."),
        _option("--eval-split", None, ["val", "test"], "test by default. Choose settings on val."),
        _option("--device", None, ["auto", "cpu", "cuda"]),
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(shared):
            command = option(command)
        return command

    return decorate


@click.command()
@click.option("--data", "--cohort", type=options.FOLDER, required=True, help="NIH, MIMIC-CXR-JPG or a plain cohort.")
@click.option("--mimic", type=options.FOLDER, help="MIMIC-IV, for slices by sex, age and race.")
@click.option("--notes", type=options.FOLDER, help="MIMIC-IV-Note: its radiology reports become the history.")
@_option("--modalities", "image,reports", str)
@_option("--sections", "impression", ["impression", "findings", "both"])
@_option("--max-age-days", None, RATE, "Leave out older reports.")
@_option("--ablate", (), ["fusion", "time", "pooling", "count", "age", "sections"], "Add these arms.", multiple=True)
@click.option("--baselines/--no-baselines", default=True, help="Add each modality alone, and a logistic regression.")
@_shared(heads=16, layers=1, lr=2e-3, max_events=50, event_dropout=0.4)
def history(data: Path, mimic: Path | None, notes: Path | None, **given: Any) -> None:
    """Diagnose from the image and earlier reports, as HIST-AID does."""
    from magda.timeline.cohorts.plain import OUTCOMES, read_plain_studies
    from magda.timeline.cohorts.studies import read_studies
    from magda.timeline.training.arms import history_arms

    inputs = _modalities(given["modalities"], "history")
    _check_options(given, set(inputs), "history")
    if "text" not in inputs:
        _refuse("reports", "sections", "max_age_days", "ablate", "notes")
    if plain := (data / OUTCOMES).exists():
        _refuse("MIMIC-CXR", "mimic", "notes")
    cohort = read_plain_studies(data) if plain else read_studies(data, mimic, notes)
    main = _arm(cohort, "history", inputs, given)
    _run(cohort, history_arms(main, given["baselines"], given["ablate"]), given)


@click.command()
@click.option("--mimic", type=options.FOLDER, help="MIMIC-IV. Notes and films are looked for under it too.")
@click.option("--notes", type=options.FOLDER, help="MIMIC-IV-Note, if it lies elsewhere.")
@click.option("--cxr", type=options.FOLDER, help="MIMIC-CXR-JPG in either layout, if it lies elsewhere.")
@click.option("--cohort", "plain", type=options.FOLDER, help="Instead of MIMIC: events.csv and outcomes.csv.")
@_option("--modalities", ["labs"], str, "Of labs, notes and cxr, between commas. Repeat for more arms.", multiple=True)
@_option("--window-hours", 24.0, RATE, "Nothing recorded later is read, and shorter stays are left out.")
@click.option("--balanced/--unbalanced", default=True, help="Draw deaths and survivals equally often.")
@click.option("--controls/--no-controls", default=True, help="With notes, add presence alone and complete cases.")
@_shared(heads=4, layers=2, lr=5e-4, max_events=100, event_dropout=0.0)
def mortality(mimic: Path | None, notes: Path | None, cxr: Path | None, plain: Path | None, **given: Any) -> None:
    """Predict death in hospital from a stay's first hours."""
    from magda.timeline.cohorts.mimic_stays import read_stays
    from magda.timeline.cohorts.plain import read_plain_stays
    from magda.timeline.training.arms import mortality_arms

    asked = [_modalities(text, "mortality") for text in given["modalities"]]
    read = {modality for inputs in asked for modality in inputs}
    _check_options(given, read, "mortality")
    wanted = read | set(_modalities(given["require"], "mortality"))
    if mimic and not plain:
        cohort = read_stays(mimic, notes or mimic, cxr or mimic, wanted, given["window_hours"])
    elif plain and not mimic:
        _refuse("--mimic", "notes", "cxr")
        cohort = read_plain_stays(plain, given["window_hours"])
    else:
        raise click.UsageError("Give either --mimic or --cohort.")
    arms = [_arm(cohort, "mortality", inputs, given) for inputs in sorted(asked, key=len, reverse=True)]
    _run(cohort, mortality_arms(arms, given["controls"]), given)


def _modalities(text: str | None, task: str) -> tuple[Modality, ...]:
    from magda.timeline.training.arms import WORDS

    if text is None:
        return ()
    known = {word: modality for modality, word in WORDS[task].items() if modality != "presence"}
    words = set(text.casefold().replace(",", " ").split())
    if not words or words - known.keys():
        raise click.UsageError(f"'{text}' is not a list of modalities. Choose from: {', '.join(known)}.")
    return tuple(modality for word, modality in known.items() if word in words)


def _refuse(lacking: str, *names: str) -> None:
    """An option that would have no effect stops the run, rather than be recorded as if it had."""
    context = click.get_current_context()
    for name in names:
        if context.get_parameter_source(name) == ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} cannot be honoured without {lacking}.")


def _check_options(given: dict[str, Any], read: set[Modality], task: str) -> None:
    if "image" not in read:
        _refuse("images", "image_encoder", "augment")
        if task == "mortality" and "image" in _modalities(given["require"], task):
            raise click.UsageError("--require cxr cannot be honoured without an arm that reads the images.")
    if "text" not in read:
        _refuse("notes or reports", "text_encoder")
    if not read & {"image", "text"}:
        _refuse("an encoder", "tune", "encoder_lr")
    if given["augment"] and not given["tune"]:
        _refuse("--tune, since frozen vectors are made once", "augment")


def _arm(cohort: Cohort, task: str, inputs: tuple[Modality, ...], given: dict[str, Any]) -> Arm:
    from magda.timeline.model.design import Design
    from magda.timeline.training.arms import Arm, design_of

    fields = {name: value for name, value in given.items() if name in Design.model_fields and value is not None}
    fields.setdefault("time_encoding", "none" if given["pooling"] == "mean" else "rope")
    design = design_of(
        **fields,
        task=task,
        labels=cohort.labels,
        inputs=inputs,
        encoders={"image": given["image_encoder"], "text": given["text_encoder"]},
        labs=cohort.labs,
        tuned=given["tune"],
    )
    return Arm(design=design, required=_modalities(given["require"], task))


def _run(cohort: Cohort, arms: list[Arm], given: dict[str, Any]) -> None:
    from magda.settings import load_settings
    from magda.storage import write_atomically
    from magda.timeline.cohorts.splits import split_patients
    from magda.timeline.training.experiment import Experiment
    from magda.timeline.training.learner import Recipe
    from magda.timeline.training.summary import summarise
    from magda.timeline.training.summary_text import as_markdown

    if cohort.parts:
        _refuse("data that leaves the split to magda", "split_seed", "folds")
    split = split_patients(cohort, given["split_seed"], given["eval_split"], given["folds"])
    out, task = given["out"], arms[0].design.task
    recipe = Recipe(
        epochs=given["epochs"],
        batch_size=given["batch_size"],
        lr=given["lr"],
        event_dropout=given["event_dropout"],
        encoder_lr=given["encoder_lr"] or (1e-5 if given["tune"] else given["lr"]),
        balanced=given.get("balanced", False),
        augment=given["tune"] and given["augment"] is not False,
        chosen_by="auroc" if task == "history" else "auprc",
    )
    experiment = Experiment(cohort, split, recipe, out, load_settings(device=given["device"]))
    experiment.run(arms, given["seeds"])
    summary = summarise(out, arms)
    write_atomically(out / "summary.json", json.dumps(summary, indent=2))
    text = as_markdown(summary)
    write_atomically(out / "summary.md", text)
    click.echo(f"{text}\nWrote {out / 'summary.md'}. Serve a run's folder as MAGDA_{task.upper()}_MODEL.")
