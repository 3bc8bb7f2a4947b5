"""A data set's labels for the diseases of a guideline set: from its columns, or else from its reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN, Case, Dataset
from magda.datasets.columns import ABNORMAL_NAMES, NORMAL_NAMES, columns_of, is_among, is_own_name
from magda.datasets.other_findings import DEVICES, other_findings
from magda.datasets.report_labels import ReportLabeller, ReportLabels
from magda.errors import InputError
from magda.guidelines.model import DiseaseFacts, name_key
from magda.reporting.writer import NO_FINDING

OPPOSITE = {POSITIVE: NEGATIVE, NEGATIVE: POSITIVE, UNCERTAIN: UNCERTAIN}


class Diseases(Protocol):
    """A plan or a guideline set."""

    @property
    def diseases(self) -> Sequence[DiseaseFacts]: ...


@dataclass(frozen=True)
class Labelled:
    """Each label is 1, 0, or -1 for unknown."""

    labels: NDArray[np.int_]  # (cases, the plan's diseases)
    abnormal: NDArray[np.int_]  # (cases,)
    unmatched: list[str]  # the label columns that are no disease of the plan
    from_reports: bool  # whether any label was read from free text, now or by `magda label`
    reports: Sequence[ReportLabels] = ()  # for each case, if its report was needed


def labelled_for(dataset: Dataset, plan: Diseases) -> Labelled:
    """A disease that has a column takes all its labels from there, so a cell that a reviewer cleared stays unknown."""
    _check_readable(dataset, plan)
    columns = columns_of(plan.diseases, dataset.labels)
    labels = np.full((len(dataset.cases), len(plan.diseases)), UNCERTAIN)
    for row, disease in enumerate(plan.diseases):
        if columns[row]:
            labels[:, row] = _merged(dataset, disease, columns[row])
    overall = overall_columns(dataset.labels)
    without_column = [row for row, names in enumerate(columns) if not names]
    reports = []
    if any(case.report for case in dataset.cases) and (without_column or not overall):
        labeller = ReportLabeller(plan.diseases)
        reports = [labeller.label(case.report) for case in dataset.cases]
        labels[:, without_column] = [[read.diseases[row].value for row in without_column] for read in reports]
    matched = {name for names in columns for name in names}
    unmatched = [name for name in dataset.labels if name not in matched and name not in overall]
    abnormal = _abnormal(dataset, overall, matched, reports)
    return Labelled(labels, abnormal, unmatched, dataset.from_reports or bool(reports), reports)


def relabelled(dataset: Dataset, plan: Diseases) -> Dataset:
    """The data set with one label for each disease that it knows of, under that disease's name."""
    labelled = labelled_for(dataset, plan)
    columns = columns_of(plan.diseases, dataset.labels)
    spelled = {name_key(label): label for label in dataset.labels}
    rows = {
        spelled.get(name_key(disease.name), disease.name): row
        for row, disease in enumerate(plan.diseases)
        if columns[row] or labelled.reports
    }
    # "No Finding" is scored as a label too, as CheXpert and NIH-CXR-LT define it.
    kept = [label for label in dataset.labels if label in labelled.unmatched or name_key(label) == name_key(NO_FINDING)]
    names = dict.fromkeys([*(label for label in dataset.labels if label in rows or label in kept), *rows])
    cases = []
    for case, labels, abnormal in zip(dataset.cases, labelled.labels.tolist(), labelled.abnormal.tolist(), strict=True):
        by_name = {name: labels[rows[name]] if name in rows else case.labels[name] for name in names}
        cases.append(replace(case, labels=by_name, abnormal=abnormal))
    return replace(dataset, cases=cases, from_reports=labelled.from_reports)


def _check_readable(dataset: Dataset, plan: Diseases) -> None:
    """A column of other things than labels is harmless, unless it is named as if it held labels."""
    named = [name for names in columns_of(plan.diseases, dataset.unreadable) for name in names]
    for name in (*named, *overall_columns(list(dataset.unreadable))):
        raise InputError(dataset.unreadable[name])


def _merged(dataset: Dataset, disease: DiseaseFacts, columns: list[str]) -> NDArray[np.int_]:
    """Positive if any column is. Negative if all are, or one that has the disease's own name."""
    values = np.array([[case.labels[column] for column in columns] for case in dataset.cases])
    own = values[:, [is_own_name(column, disease) for column in columns]]
    disagree = (own == POSITIVE).any(1) & (own == NEGATIVE).any(1)
    if disagree.any():
        raise InputError(
            f"The columns {' and '.join(columns)} are all {disease.name}, but disagree on {disagree.sum()} cases. "
            "Keep one of them."
        )
    negative = (values == NEGATIVE).all(1) | (own == NEGATIVE).any(1)
    return np.select([(values == POSITIVE).any(1), negative], [POSITIVE, NEGATIVE], UNCERTAIN)


def overall_columns(columns: Sequence[str]) -> dict[str, bool]:
    """Those that speak of the whole film, and whether a 1 in them means abnormal."""
    overall = [column for column in columns if is_among(column, (*ABNORMAL_NAMES, *NORMAL_NAMES))]
    return {column: is_among(column, ABNORMAL_NAMES) for column in overall}


def _abnormal(
    dataset: Dataset, overall: Mapping[str, bool], matched: set[str], reports: Sequence[ReportLabels]
) -> NDArray[np.int_]:
    findings = {name for name in dataset.labels if name not in overall}
    if reports or dataset.from_reports:
        # An export has other columns of yes and no, such as "portable".
        known = {name for names in columns_of(other_findings(), findings) for name in names}
        findings = {name for name in matched | known if not is_among(name, [DEVICES])}
    has_finding = np.array([any(case.labels[name] == POSITIVE for name in findings) for case in dataset.cases])
    if overall:
        stated = np.array([_stated_overall(case, overall) for case in dataset.cases])
        # A reviewer who corrects a disease to 1 may not think of the machine's 0 under Abnormal.
        return np.where(has_finding & dataset.from_reports, POSITIVE, stated)
    if reports:
        return np.where(has_finding, POSITIVE, [read.abnormal.value for read in reports])
    # NIH's table says "No Finding" where it lists none of its labels. A site's table may just lack the column.
    return np.where(has_finding, POSITIVE, NEGATIVE if dataset.kind == "nih" else UNCERTAIN)


def _stated_overall(case: Case, overall: Mapping[str, bool]) -> int:
    said = {case.labels[name] if means else OPPOSITE[case.labels[name]] for name, means in overall.items()}
    known = said - {UNCERTAIN}
    return known.pop() if len(known) == 1 else UNCERTAIN
