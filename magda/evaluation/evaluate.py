"""One evaluation from start to finish: in this process, through a service, or of someone else's readings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from magda import limits
from magda.agents.method import Method
from magda.datasets import Dataset, chexpert, plain
from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN
from magda.evaluation.client import Client
from magda.evaluation.results import score, write_results
from magda.evaluation.results_page import write_page
from magda.evaluation.run import Prediction, describe, made_with, open_run, read_run
from magda.evaluation.runner import Diagnoser, Variant, check_labels, in_process, work_through
from magda.guidelines.plan import Plan
from magda.service import Magda
from magda.storage import digest, file_digest, read_file
from magda.verdicts import Verdict

VERDICTS = {POSITIVE: Verdict.PRESENT, NEGATIVE: Verdict.ABSENT, UNCERTAIN: Verdict.UNDETERMINED}


@dataclass(frozen=True)
class Evaluation:
    """Each way of running returns the run's folder and its results."""

    dataset: Dataset
    out: Path | None = None
    uncertain: str = "ignore"
    resamples: int = 200

    def in_process(
        self, magda: Magda, plan: Plan, method: Method, workers: int | None = None
    ) -> tuple[Path, dict[str, Any]]:
        check_labels(self.dataset, plan)
        variant = Variant(plan, method, magda.llm)
        return self._run(
            method.name, variant.settings(magda), in_process(magda, [variant]), workers or magda.settings.workers
        )

    def through_service(
        self, url: str, api_key: str | None, guidelines: str | None, method: str | None, workers: int | None = None
    ) -> tuple[Path, dict[str, Any]]:
        path = Path(guidelines) if guidelines and Path(guidelines).is_file() else None
        fields = {name: value for name, value in (("guidelines", not path and guidelines), ("method", method)) if value}
        client = Client(url, api_key, fields, (path.name, read_file(path, limits.GUIDELINE_BYTES)) if path else None)
        settings = {"url": client.url, **fields, "guidelines_sha256": path and file_digest(path)}
        return self._run("service", settings, lambda case, _: [client.diagnose(case)], workers or 4)

    def of_readings(self, table: Path) -> tuple[Path, dict[str, Any]]:
        """Score a table of labels, such as a radiologist's, as if it were magda's verdicts."""
        cases = (
            chexpert.read_cases(table, table)
            if self.dataset.kind == "chexpert"
            else plain.read(table, self.dataset.split).cases
        )
        readings = {case.id: {name: VERDICTS[label] for name, label in case.labels.items()} for case in cases}
        config = describe(self.dataset, {"readings": table.name, "readings_sha256": file_digest(table)})
        with open_run(self._folder(table.stem, config), self.dataset, config) as run:
            for case in (case for case in self.dataset.cases if case.id in run.left):
                absent = {"status": "missing", "detail": "The table has no reading of it."}
                run.record(
                    Prediction.of(case, None, **{"verdicts": readings[case.id]} if case.id in readings else absent),
                    None,
                )
        return run.folder, self.finish(run.folder)

    def finish(self, folder: Path) -> dict[str, Any]:
        config, predictions = read_run(folder)
        results = score(predictions, self.dataset.single_label, self.uncertain, self.resamples) | made_with(config)
        write_results(folder, results)
        write_page(folder, config, results, predictions, self.dataset)
        return results

    def _run(
        self, name: str, settings: dict[str, Any], diagnoser: Diagnoser, workers: int
    ) -> tuple[Path, dict[str, Any]]:
        config = describe(self.dataset, settings)
        with open_run(self._folder(name, config), self.dataset, config) as run:
            work_through(self.dataset, [run], diagnoser, workers)
        return run.folder, self.finish(run.folder)

    def _folder(self, name: str, config: dict[str, Any]) -> Path:
        config["settings"]["uncertain_labels"] = self.uncertain
        identity = digest([config[key] for key in ("data", "settings", "source_sha256")])[:8]
        return self.out or Path("runs") / f"{self.dataset.kind}_{self.dataset.split}_{name}_{identity}"
