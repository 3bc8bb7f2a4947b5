"""Someone else's labels for the same cases, such as a radiologist's, as if they were magda's verdicts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from magda.datasets import Case, Dataset, chexpert
from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN
from magda.datasets.labelling import OPPOSITE, Diseases, relabelled
from magda.datasets.plain import SiteTable
from magda.errors import InputError
from magda.evaluation.run import Prediction
from magda.guidelines.model import name_key
from magda.reporting.writer import NO_FINDING
from magda.verdicts import Verdict

VERDICTS = {POSITIVE: Verdict.PRESENT, NEGATIVE: Verdict.ABSENT, UNCERTAIN: Verdict.UNDETERMINED}


def read_readers(tables: Sequence[Path], dataset: Dataset, plan: Diseases | None) -> dict[str, list[Prediction]]:
    """By the reader's name, which is the file's, or its whole path where two share one."""
    stems = Counter(table.stem for table in tables)
    return {table.stem if stems[table.stem] == 1 else str(table): readings(table, dataset, plan) for table in tables}


def readings(table: Path, dataset: Dataset, plan: Diseases | None) -> list[Prediction]:
    """One for each case of the data set. Without a plan, columns match by their names alone."""
    theirs = _read(table, dataset)
    if plan:
        theirs = relabelled(theirs, plan)
    if not set(map(name_key, theirs.labels)) & set(map(name_key, dataset.labels)):
        raise InputError(f"{table.name} has none of the data's labels ({', '.join(dataset.labels)}).")
    by_id = {case.id: case for case in theirs.cases}
    if not any(case.id in by_id for case in dataset.cases):
        # A table in another folder names the same film by another path.
        their_films, our_films = _by_film(theirs.cases), _by_film(dataset.cases)
        by_id = {our_films[film].id: their_films[film] for film in our_films.keys() & their_films.keys()}
    if not by_id:
        raise InputError(f"{table.name} has none of the cases of the {dataset.split} split. Name the images alike.")
    return [_as_prediction(case, by_id.get(case.id)) for case in dataset.cases]


def _read(table: Path, dataset: Dataset) -> Dataset:
    """Whole, whatever splits it names."""
    if dataset.kind == "chexpert":
        return replace(dataset, cases=chexpert.read_cases(table, table), other_patients=frozenset())
    site = SiteTable(table)
    site.check_labelled()
    return site.dataset()


def _by_film(cases: Sequence[Case]) -> dict[str, Case]:
    """By a file's name without its folder and ending, if no two are named alike."""
    films = {image.stem: case for case in cases for image in case.images}
    return films if len(films) == sum(len(case.images) for case in cases) else {}


def _as_prediction(case: Case, reading: Case | None) -> Prediction:
    if not reading:
        return Prediction.of(case, status="missing", detail="The table has no reading of it.")
    verdicts = {name: VERDICTS[label] for name, label in reading.labels.items()}
    if reading.abnormal != UNCERTAIN:
        verdicts.setdefault(NO_FINDING, VERDICTS[OPPOSITE[reading.abnormal]])
    return Prediction.of(case, verdicts=verdicts)
