"""Take a data set through one or several runs, looking at each case's images only once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from magda.agents.method import Method
from magda.datasets import Case, Dataset
from magda.datasets.cases import UNCERTAIN
from magda.errors import InputError, NotAllowedError
from magda.evaluation.journal import is_incomplete
from magda.evaluation.run import Prediction, Run
from magda.guidelines.model import name_key
from magda.guidelines.plan import Plan
from magda.llm import LLM
from magda.llm.session import AnswerCache, LLMSession
from magda.parallel import in_parallel
from magda.reporting.report import Report
from magda.service import Magda

# Given a case and the rows of the runs that need it, one report for each of them
Diagnoser = Callable[[Case, list[int]], list[Report]]


@dataclass(frozen=True)
class Variant:
    plan: Plan
    method: Method
    llm: LLM

    def settings(self, magda: Magda) -> dict[str, Any]:
        setup = magda.setup(self.plan, self.method)
        return {
            **magda.settings.model_dump(include={"device", "precision"}),
            "encoder": ",".join(tool.name for tool in setup.tools),
            "encoder_sha256": setup.encoder_digest,
            "calibration_sha256": setup.thresholds_digest,
            "guidelines": self.plan.name,
            "plan_sha256": self.plan.digest,
            "method": self.method.describe(),
            "llm": self.llm.name if self.method.asks_llm else None,
        }


def in_process(magda: Magda, variants: Sequence[Variant]) -> Diagnoser:
    def diagnoser(case: Case, rows: list[int]) -> list[Report]:
        only_method = variants[0].method if len(variants) == 1 else None
        study = magda.measure(case.images, only_method, history=case.history)
        answers, reports = AnswerCache(), []
        for variant in (variants[row] for row in rows):
            # Variants share what the LLM drew for this case, so that they differ by their option and not by chance.
            session = LLMSession(variant.llm, answers, samples=True) if len(variants) > 1 else None
            reports.append(magda.interpret(study, variant.plan, variant.method, session=session))
        return reports

    return diagnoser


def check_labels(dataset: Dataset, plan: Plan) -> None:
    if not set(map(name_key, dataset.labels)) & {name_key(disease.name) for disease in plan.diseases}:
        raise InputError(
            f"No label of the data ({', '.join(dataset.labels)}) is a disease of {plan.name}. See --guidelines."
        )
    if dataset.from_reports and all(set(case.labels.values()) == {UNCERTAIN} for case in dataset.cases):
        raise InputError("Not one report was understood. They must be the text itself, in English.")


def is_missing(case: Case) -> bool:
    return not case.images or not all(path.is_file() for path in case.images)


def work_through(dataset: Dataset, runs: Sequence[Run], diagnoser: Diagnoser, workers: int) -> None:
    """A case that cannot be read is recorded as such. A failure of magda itself stops the run, to be resumed."""

    def attempt(case: Case) -> list[tuple[int, Prediction, Report | None]]:
        rows = [row for row, run in enumerate(runs) if case.id in run.left]
        if is_missing(case):
            return [(row, Prediction.of(case, status="missing", detail="An image is missing."), None) for row in rows]
        images_sha256 = case.images_digest()
        try:
            reports = diagnoser(case, rows)
        except NotAllowedError:
            raise
        except InputError as error:
            return [(row, Prediction.of(case, status="refused", detail=str(error)), None) for row in rows]
        return [
            (row, Prediction.of(case, report, images_sha256="" if is_incomplete(report) else images_sha256), report)
            for row, report in zip(rows, reports, strict=True)
        ]

    left = [case for case in dataset.cases if any(case.id in run.left for run in runs)]
    total = len(dataset.cases)
    for outcomes in tqdm(
        in_parallel(attempt, left, workers), total=total, initial=total - len(left), unit=" cases", disable=None
    ):
        for row, prediction, report in outcomes:
            runs[row].record(prediction, report)
