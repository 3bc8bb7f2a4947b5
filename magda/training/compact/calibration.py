"""The calibration that goes with a `compact`'s weights: from NIH's labels, and then from radiologists'."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from magda.calibration.model import Calibration
from magda.datasets import Dataset, nih, read_dataset
from magda.datasets.cases import POSITIVE, UNCERTAIN
from magda.datasets.nih_splits import patient_of
from magda.evaluation.calibrate import Targets, calibrate
from magda.evaluation.calibrate.figures import figures_of
from magda.evaluation.calibrate.known import Known, has_enough, measure_any_split, measure_cases
from magda.evaluation.calibrate.normal_films import normal_films
from magda.evaluation.calibrate.selection import alarms_of
from magda.guidelines.plan import Plan
from magda.service import Magda

FEWEST_READ = 25  # A disease that the radiologists found less often keeps what NIH's many more cases gave.
FEWEST_TESTED = 10
BY_NIH = "NIH films, labelled by machine from their reports"
BY_RADIOLOGISTS = "NIH PA films, most of them abnormal, read by three radiologists"


def fit_calibration(magda: Magda, data: Path, split: str, experts: Path | None, more: Sequence[Path]) -> Calibration:
    """`magda` has the new weights alone."""
    plan = magda.plan("nih")
    dataset = read_dataset(data, split, "nih")
    known = replace(measure_cases(magda, plan, dataset), source=BY_NIH)
    read = measure_cases(magda, plan, _unseen(read_dataset(experts, "train,val"), data, dataset)) if experts else None
    others = [measure_cases(magda, plan, read_dataset(folder, "val")) for folder in more]
    calibration = _fitted(magda, plan, dataset, known, read, others)
    for folder, source in ((data, BY_NIH), (experts, BY_RADIOLOGISTS)):
        if folder:
            test = replace(measure_any_split(magda, plan, read_dataset(folder, "test")), source=f"other {source}")
            calibration = _with_test_figures(calibration, magda, plan, test)
    return calibration


def _with_test_figures(calibration: Calibration, magda: Magda, plan: Plan, test: Known) -> Calibration:
    """They change no threshold. A report quotes them where they are worse than the held-out figures."""
    alarms, entries = alarms_of(magda.as_if_shipped(calibration), plan, test), []
    columns = {disease.clinical_name: column for column, disease in enumerate(plan.diseases)}
    for entry in calibration.diseases:
        column = columns[entry.disease]
        labels = test.labels[:, column]
        can_be_told = has_enough(labels[labels != UNCERTAIN] == POSITIVE, FEWEST_TESTED)
        figures = [figures_of(alarms[:, column], labels, test.source)] if can_be_told else []
        entries.append(entry.model_copy(update={"tests": (*entry.tests, *figures)}))
    return calibration.model_copy(update={"diseases": entries})


def _fitted(
    magda: Magda, plan: Plan, dataset: Dataset, known: Known, read: Known | None, others: Sequence[Known]
) -> Calibration:
    calibration = calibrate(magda, plan, known, Targets()).calibration
    if read:
        labels = read.labels.copy()
        labels[:, (labels == POSITIVE).sum(0) < FEWEST_READ] = UNCERTAIN
        read = replace(read, labels=labels, source=BY_RADIOLOGISTS)
        better = calibrate(magda.as_if_shipped(calibration), plan, read, Targets()).calibration
        entries = {entry.disease: entry for entry in (*calibration.diseases, *better.diseases)}
        changes = {"diseases": list(entries.values()), "abnormal": better.abnormal or calibration.abnormal}
        calibration = calibration.model_copy(update=changes | {"data": f"{calibration.data}, and {better.data}"})
    if others:
        whole = _as_whole_films(read or known, others)
        abnormal = calibrate(magda.as_if_shipped(calibration), plan, whole, Targets()).calibration.abnormal
        calibration = calibration.model_copy(update={"abnormal": abnormal or calibration.abnormal})
    healthy = _healthy_cases(dataset)
    studies = [study for study, case in zip(known.measured, known.cases, strict=True) if case in healthy]
    # A trial on noisy labels must not take a disease away from every site.
    encoders = [encoder.model_copy(update={"trials": ()}) for encoder in calibration.encoders]
    return calibration.model_copy(update={"normal_films": normal_films(magda.tools, studies), "encoders": encoders})


def _as_whole_films(first: Known, others: Sequence[Known]) -> Known:
    """Labelled only as normal or not. As in training, one of `others` with no positive label is normal."""
    sets = [first, *others]
    return Known(
        measured=[study for each in sets for study in each.measured],
        labels=np.full((sum(len(each.measured) for each in sets), first.labels.shape[1]), UNCERTAIN),
        abnormal=np.concatenate([first.abnormal, *(each.abnormal == POSITIVE for each in others)]),
        patients=[f"{number}/{patient}" for number, each in enumerate(sets) for patient in each.patients],
        source=first.source,
    )


def _unseen(experts: Dataset, data: Path, unseen: Dataset) -> Dataset:
    """Without those of NIH's training films whose labels the network has seen."""
    seen = _names(read_dataset(data, "train", "nih")) - _names(unseen)
    return replace(experts, cases=[case for case in experts.cases if case.images[0].stem not in seen])


def _names(dataset: Dataset) -> set[str]:
    return {case.images[0].stem for case in dataset.cases}


def _healthy_cases(dataset: Dataset) -> set[str]:
    """PA films of patients with no finding in any study: on others, NIH's "No Finding" often means "no change"."""
    rows = nih.entries(dataset.root)
    ever_sick = {patient_of(name) for name, row in rows.items() if POSITIVE in nih.labels_in(row).values()}
    return {case.id for case in dataset.cases if case.view == "PA" and case.patient not in ever_sick}
