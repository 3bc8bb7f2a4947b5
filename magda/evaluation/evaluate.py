"""One evaluation from start to finish: in this process, through a service, or of someone else's readings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from magda import limits
from magda.agents.method import Method
from magda.datasets import Dataset
from magda.datasets.labelling import Diseases, relabelled
from magda.evaluation.client import Client
from magda.evaluation.readers import read_readers, readings
from magda.evaluation.results import score, write_results
from magda.evaluation.results_page import write_page
from magda.evaluation.run import Prediction, describe, made_with, open_run, read_run
from magda.evaluation.runner import Diagnoser, Variant, check_labels, in_process, work_through
from magda.guidelines.plan import Plan
from magda.service import Magda
from magda.storage import digest, file_digest, read_file


@dataclass(frozen=True)
class Evaluation:
    """Each way of running returns the run's folder and its results."""

    dataset: Dataset
    out: Path | None = None
    uncertain: str = "ignore"
    resamples: int = 200
    min_positives: int = 0  # that a disease needs to count in the macro mean
    readers: Sequence[Path] = ()  # tables of other readers' labels, to score beside the run

    def in_process(
        self, magda: Magda, plan: Plan, method: Method, workers: int | None = None
    ) -> tuple[Path, dict[str, Any]]:
        dataset = relabelled(self.dataset, plan)
        check_labels(dataset, plan)
        variant = Variant(plan, method, magda.llm)
        diagnoser = in_process(magda, [variant])
        return self._run(
            dataset, plan, method.name, variant.settings(magda), diagnoser, workers or magda.settings.workers
        )

    def through_service(
        self, url: str, api_key: str | None, guidelines: str | None, method: str | None, workers: int | None = None
    ) -> tuple[Path, dict[str, Any]]:
        path = Path(guidelines) if guidelines and Path(guidelines).is_file() else None
        fields = {name: value for name, value in (("guidelines", not path and guidelines), ("method", method)) if value}
        client = Client(url, api_key, fields, (path.name, read_file(path, limits.GUIDELINE_BYTES)) if path else None)
        settings = {"url": client.url, **fields, "guidelines_sha256": path and file_digest(path)}
        plan = client.guidelines()
        dataset = relabelled(self.dataset, plan) if plan else self.dataset
        return self._run(dataset, plan, "service", settings, lambda case, _: [client.diagnose(case)], workers or 4)

    def of_readings(self, table: Path, plan: Diseases | None = None) -> tuple[Path, dict[str, Any]]:
        """Score a table of labels, such as a radiologist's, as if it were magda's verdicts."""
        dataset = relabelled(self.dataset, plan) if plan else self.dataset
        predictions, readers = readings(table, dataset, plan), read_readers(self.readers, dataset, plan)
        config = describe(dataset, {"readings": table.name, "readings_sha256": file_digest(table)})
        with open_run(self._folder(table.stem, config), dataset, config) as run:
            for prediction in predictions:
                if prediction.case in run.left:
                    run.record(prediction, None)
        return run.folder, self._finish(run.folder, dataset, readers)

    def _run(
        self,
        dataset: Dataset,
        plan: Diseases | None,
        name: str,
        settings: dict[str, Any],
        diagnoser: Diagnoser,
        workers: int,
    ) -> tuple[Path, dict[str, Any]]:
        readers = read_readers(self.readers, dataset, plan)  # first, so that a faulty table costs no run
        config = describe(dataset, settings)
        with open_run(self._folder(name, config), dataset, config) as run:
            work_through(dataset, [run], diagnoser, workers)
        return run.folder, self._finish(run.folder, dataset, readers)

    def _finish(self, folder: Path, dataset: Dataset, readers: dict[str, list[Prediction]]) -> dict[str, Any]:
        config, predictions = read_run(folder)
        results = score(predictions, dataset.single_label, self.uncertain, self.resamples, self.min_positives, readers)
        results |= {"labels_from_reports": dataset.from_reports} | made_with(config)
        write_results(folder, results)
        write_page(folder, config, results, predictions, dataset)
        return results

    def _folder(self, name: str, config: dict[str, Any]) -> Path:
        config["settings"]["uncertain_labels"] = self.uncertain
        identity = digest([config[key] for key in ("data", "settings", "source_sha256")])[:8]
        return self.out or Path("runs") / f"{self.dataset.kind}_{self.dataset.split}_{name}_{identity}"
