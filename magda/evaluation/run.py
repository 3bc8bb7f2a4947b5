"""A run's folder: what was run (run_config.json) and what it predicted (predictions.jsonl)."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from magda import __version__
from magda.datasets import Case, Dataset
from magda.datasets.cases import UNCERTAIN
from magda.errors import InputError
from magda.evaluation.journal import appending, check_outside, keep_lines, whole_lines
from magda.history.times import GAP
from magda.reporting.report import Report
from magda.reporting.writer import NO_FINDING
from magda.storage import PACKAGE, locked, source_digest, write_atomically
from magda.verdicts import Verdict

FORMAT = 1
CONFIG, PREDICTIONS = "run_config.json", "predictions.jsonl"


class WithoutHistory(BaseModel):
    """A case's history, and what would have been said without it."""

    reports: int
    days: float  # since the latest report
    scores: dict[str, float | None]
    verdicts: dict[str, Verdict]
    unmentioned: list[str]

    @classmethod
    def of(cls, case: Case, report: Report) -> Self | None:
        if not (case.history and report.history and report.history.events_used):
            return None
        notes = {diagnosis.name: diagnosis.history for diagnosis in report.diagnoses if diagnosis.history}
        now = datetime.fromisoformat(case.history["study_time"])
        ages = [now - datetime.fromisoformat(event["time"]) for event in case.history["events"]]
        return cls(
            reports=report.history.events_used,
            days=min(age for age in ages if age > GAP).total_seconds() / 86_400,
            scores={name: note.score_without_history for name, note in notes.items()},
            verdicts={
                name: note.verdict_without_history for name, note in notes.items() if note.verdict_without_history
            },
            unmentioned=[name for name, note in notes.items() if note.state == "not_mentioned"],
        )


class Prediction(BaseModel):
    """One case with its labels, so that a run can be scored and compared without the data."""

    case: str
    patient: str
    labels: dict[str, int]
    abnormal: int = UNCERTAIN  # the whole film's label
    sex: str = ""
    age: float | None = None
    view: str = ""
    race: str = ""
    status: Literal["ok", "refused", "missing"] = "ok"
    detail: str = ""
    verdicts: dict[str, Verdict] = {}
    scores: dict[str, float | None] = {}
    probabilities: dict[str, float] = {}  # of the diseases that have one
    likely: list[str] = []  # The other present diseases are possible.
    abnormal_probability: float | None = None
    earlier: WithoutHistory | None = None
    images_sha256: str = ""  # of the files behind a complete report. A resumed run tries every other case again.

    @classmethod
    def of(cls, case: Case, report: Report | None = None, **outcome: Any) -> Self:
        if report:
            scores = {diagnosis.name: diagnosis.score for diagnosis in report.diagnoses}
            highest = max((score for score in scores.values() if score is not None), default=None)
            normal = {True: Verdict.PRESENT, False: Verdict.ABSENT, None: Verdict.UNDETERMINED}[report.no_finding]
            outcome["verdicts"] = _verdicts(report) | {NO_FINDING: normal}
            outcome["earlier"] = WithoutHistory.of(case, report)
            outcome["scores"] = scores | {NO_FINDING: None if highest is None else 1 - highest}
            outcome["probabilities"] = {
                diagnosis.name: diagnosis.probability
                for diagnosis in report.diagnoses
                if diagnosis.probability is not None
            }
            outcome["likely"] = [diagnosis.name for diagnosis in report.diagnoses if diagnosis.certainty == "likely"]
            outcome["abnormal_probability"] = report.abnormal.probability
        known = {"labels": case.labels, "sex": case.sex[:1].upper(), "age": case.age, "view": case.view.upper()}
        known |= {"race": case.race, "abnormal": case.abnormal}
        return cls.model_validate({"case": case.id, "patient": case.patient} | known | outcome)


def _verdicts(report: Report) -> dict[str, Verdict]:
    """A single-label set is scored by its label, whatever else is present."""
    verdicts = {diagnosis.name: diagnosis.verdict for diagnosis in report.diagnoses}
    if report.provenance.single_label:
        passed_over = Verdict.ABSENT if report.label else Verdict.UNDETERMINED
        others = [name for name, verdict in verdicts.items() if verdict is Verdict.PRESENT and name != report.label]
        verdicts |= dict.fromkeys(others, passed_over)
    return verdicts


def made_with(config: dict[str, Any]) -> dict[str, Any]:
    """What a run's results say of its models. Someone else's readings have none."""
    models = config.get("models")
    return {"encoder": models["encoder"], "zero_shot": not models["supervised"]} if models else {}


def code_identity() -> dict[str, str | None]:
    commit = None
    if (PACKAGE.parent / ".git").exists() and (git := shutil.which("git")):
        found = subprocess.run([git, "rev-parse", "HEAD"], cwd=PACKAGE, capture_output=True, text=True)  # noqa: S603
        commit = found.stdout.strip() if found.returncode == 0 else None
    return {"magda": __version__, "git_commit": commit, "source_sha256": source_digest()}


def describe(dataset: Dataset, settings: dict[str, Any]) -> dict[str, Any]:
    data = {"kind": dataset.kind, "split": dataset.split, "cases": len(dataset.cases), "sha256": dataset.digest}
    return {
        "format": FORMAT,
        **code_identity(),
        "data": data,
        "settings": json.loads(json.dumps(settings, default=str)),
    }


def read_run(folder: Path) -> tuple[dict[str, Any], list[Prediction]]:
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        if config["format"] != FORMAT:
            raise InputError(f"{folder} was written by a newer magda.")
        return config, [Prediction.model_validate_json(line) for line in whole_lines(folder / PREDICTIONS)]
    except OSError, ValueError, LookupError, ValidationError:
        raise InputError(f"{folder} does not hold a run of `magda evaluate`.") from None


@dataclass
class Run:
    folder: Path
    config: dict[str, Any]
    left: set[str]  # ids of the cases still to do
    _write: Any = field(repr=False)

    def record(self, prediction: Prediction, report: Report | None) -> None:
        if report:
            self._check_models(report)
        self._write(prediction.model_dump_json() + "\n")

    def _check_models(self, report: Report) -> None:
        """A service can be changed under a run, which must not then mix two models' answers."""
        # These depend on the replica that answered, or on what the LLM wrote for this case.
        varying: Any = {"engine": True, "llm": True, "tools": {"__all__": {"engine"}}}
        models = report.provenance.model_dump(exclude=varying)
        models |= {"calibrated": report.calibrated, "zero_shot": not report.provenance.supervised}
        known = self.config.setdefault("models", models)
        if any(known.get(name) != value for name, value in models.items() if name != "calibrated"):
            raise InputError(f"The models are no longer those that {self.folder} began with. Choose another --out.")
        if known is models or (report.provenance.llm and not known.get("llm")):
            known |= {"engine": report.provenance.engine, "llm": report.provenance.llm}
            write_atomically(self.folder / CONFIG, json.dumps(self.config, indent=2))


@contextmanager
def claim(folder: Path, config: dict[str, Any]) -> Iterator[tuple[dict[str, Any], list[Prediction]]]:
    """Begin a run, or go on with its record and predictions. A folder that holds anything else is never written to."""
    with locked(folder / PREDICTIONS):
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            stored, done = read_run(folder)
            if changed := [key for key in ("data", "settings", "source_sha256") if stored.get(key) != config[key]]:
                raise InputError(f"{folder} holds a run with other {' and '.join(changed)}. Choose another --out.")
            yield stored, done
        else:
            config = config | {"started": datetime.now(UTC).isoformat(timespec="seconds")}
            write_atomically(folder / CONFIG, json.dumps(config, indent=2))
            yield config, []


@contextmanager
def open_run(folder: Path, dataset: Dataset, config: dict[str, Any]) -> Iterator[Run]:
    check_outside(folder, dataset.root)
    journal, cases = folder / PREDICTIONS, {case.id: case for case in dataset.cases}
    with claim(folder, config) as (record, earlier):
        rows = [row for row, prediction in enumerate(earlier) if _still_holds(prediction, cases[prediction.case])]
        keep_lines(journal, rows)
        with appending(journal) as write:
            yield Run(folder, record, cases.keys() - {earlier[row].case for row in rows}, write)
        # In the data's order, so that the intervals of a resumed run are those of an unbroken one.
        row_of = {json.loads(line)["case"]: row for row, line in enumerate(whole_lines(journal))}
        keep_lines(journal, [row_of[name] for name in cases if name in row_of])


def _still_holds(prediction: Prediction, case: Case) -> bool:
    return bool(prediction.images_sha256) and prediction.images_sha256 == case.images_digest()
