"""Studies that have been measured, with whatever is known of each."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from magda.agents.method import METHODS
from magda.datasets import Case, Dataset
from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN
from magda.datasets.columns import columns_of, is_own_name
from magda.datasets.labelling import labelled_for
from magda.errors import InputError
from magda.evaluation.runner import is_missing
from magda.guidelines.plan import Plan, PlannedDisease
from magda.parallel import in_parallel
from magda.service import Magda
from magda.tools.measured import MeasuredStudy
from magda.tools.protocol import Pattern, RegionalTool

METHOD = METHODS["compiled"]
FEWEST_CASES = 3  # of each kind, positive and negative
MOST_MAPS = 2000  # Maps would fill the memory, and this many studies hold enough normal ones.

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Known:
    """Each label is 1, 0, or -1 for unknown."""

    measured: Sequence[MeasuredStudy]
    labels: NDArray[np.int_]  # (studies, the plan's diseases)
    abnormal: NDArray[np.int_]
    patients: Sequence[str]
    source: str  # whose cases they are, as it follows "On 300"
    cases: Sequence[str] = ()  # their ids, where they come from a data set
    unmatched: Sequence[str] = ()  # the label columns that are no disease of the plan
    thinned: Sequence[str] = ()  # the diseases that were labelled mostly where magda had flagged them
    unread: int = 0  # cases that were missing or refused

    @property
    def everything(self) -> Mask:
        return np.ones(len(self.measured), bool)


def has_enough(truth: Mask, fewest: int = FEWEST_CASES) -> bool:
    return bool(min(truth.sum(), (~truth).sum()) >= fewest)


def measure_cases(magda: Magda, plan: Plan, dataset: Dataset) -> Known:
    if "test" in dataset.split:
        raise InputError("Thresholds must not be fitted on a test split. Choose --split val.")
    return measure_any_split(magda, plan, dataset)


def measure_any_split(magda: Magda, plan: Plan, dataset: Dataset) -> Known:
    labelled = labelled_for(dataset, plan)
    maps = _Maps(magda, plan)

    def attempt(case: Case) -> MeasuredStudy | None:
        try:
            return None if is_missing(case) else magda.measure(case.images).measured
        except InputError:
            return None

    order = list(range(len(dataset.cases)))
    random.Random(0).shuffle(order)  # noqa: S311 - The maps that are kept must not be of one ward or month.
    results = in_parallel(attempt, [dataset.cases[row] for row in order], magda.settings.workers)
    read = {}
    for row, study in zip(order, tqdm(results, total=len(order), unit=" cases", disable=None), strict=True):
        if study:
            read[row] = maps.trimmed(study)
    if not read:
        raise InputError("Not one case could be read. Run `magda diagnose` on one to see why.")
    rows = list(read)
    labels = ", labelled by machine from their reports" if labelled.from_reports else ""
    return Known(
        measured=list(read.values()),
        labels=labelled.labels[rows],
        abnormal=labelled.abnormal[rows],
        patients=[dataset.cases[row].patient for row in rows],
        source=f"of this site's cases{labels}" if dataset.kind in ("csv", "films") else f"{dataset.kind} cases",
        cases=[dataset.cases[row].id for row in rows],
        unmatched=labelled.unmatched,
        unread=len(order) - len(rows),
    )


def from_opinions(magda: Magda, plan: Plan, studies: Iterable[tuple[MeasuredStudy, Mapping[str, bool], str]]) -> Known:
    """Each study comes with the clinicians' labels by disease, and a key for its patient."""
    maps = _Maps(magda, plan)
    measured, labels, abnormal, patients = [], [], [], []
    for study, opinions, patient in studies:
        columns = zip(plan.diseases, columns_of(plan.diseases, opinions), strict=True)
        labels.append([_label_by(opinions, names, disease) for disease, names in columns])
        abnormal.append(POSITIVE if any(opinions.values()) else UNCERTAIN)
        measured.append(maps.trimmed(study))
        patients.append(patient)
    if not measured:
        raise InputError("The database holds no study that these encoders measured.")
    source = "of this site's studies, chosen and labelled by its clinicians"
    return Known(measured, np.array(labels), np.array(abnormal), patients, source)


def _label_by(opinions: Mapping[str, bool], names: Sequence[str], disease: PlannedDisease) -> int:
    if any(opinions[name] for name in names):
        return POSITIVE
    return NEGATIVE if any(is_own_name(name, disease) for name in names) else UNCERTAIN


class _Maps:
    def __init__(self, magda: Magda, plan: Plan) -> None:
        findings = [finding for disease in magda.route(plan, METHOD) for finding in disease.findings]
        self._always = {each.tool.info.name for each in findings if each.tool and isinstance(each.query, Pattern)}
        self._at_first = {tool.info.name for tool in magda.tools if isinstance(tool, RegionalTool)}
        self._count = 0

    def trimmed(self, study: MeasuredStudy) -> MeasuredStudy:
        """Only findings with a place need a map."""
        self._count += 1
        kept = self._at_first if self._count <= MOST_MAPS else self._always
        views = []
        for view in study.views:
            trimmed = {
                name: each if name in kept else replace(each, grid=None) for name, each in view.measurements.items()
            }
            views.append(replace(view, measurements=trimmed))
        return MeasuredStudy(views)
