"""Data sets, read as they are distributed."""

import logging
import random
from dataclasses import replace
from pathlib import Path

from magda.datasets import chexpert, films, mimic, nih, plain
from magda.datasets.cases import Case, Dataset, MissingSplitError, first_file
from magda.errors import InputError

__all__ = ["Case", "Dataset", "read_dataset", "sample"]

logger = logging.getLogger(__name__)

# Kind -> its reader, and the files that tell it
KINDS = {
    "nih": (nih.read, ("Data_Entry_2017*",)),
    "nih-lt": (nih.read_long_tail, ("nih-cxr-lt_*",)),
    "chexpert": (chexpert.read, tuple(name for names in chexpert.TABLES.values() for name in names)),
    "mimic": (mimic.read, ("mimic-cxr-*-split.csv*",)),
    "csv": (plain.read, ("labels.csv",)),
}


def read_dataset(root: Path, split: str | None, kind: str | None = None, need_labels: bool = True) -> Dataset:
    """With no `split`, the test split, or the validation split of a set that has no other to test on.

    `split` may name several, as in "train,val". Without `need_labels`, a folder or a list of films will do.
    """
    root = _data_folder(root)
    kinds = _kinds_in(root) if root.is_dir() else ["csv"]
    if not (kind or kinds):
        if not need_labels:
            return films.read(root)
        raise InputError(f"{root} is not a data set that magda knows. For your own cases, add a labels.csv.")
    kind = kind or kinds[0]
    if split:
        return _read(root, kind, [name.strip() for name in split.split(",")], need_labels)
    try:
        return _read(root, kind, ["test"], need_labels)
    except MissingSplitError as no_test:
        try:
            dataset = _read(root, kind, ["val"], need_labels)
        except MissingSplitError:
            raise no_test from None
    logger.warning("%s has no test split, so val is used. Anything that was fitted on val will score too well.", root)
    return dataset


def _read(root: Path, kind: str, splits: list[str], need_labels: bool) -> Dataset:
    """Of several splits, those that the data set has."""
    if "full-test" in splits and kind != "nih-lt":
        raise InputError("Only nih-lt has the split full-test.")
    if not set(splits) <= {"train", "val", "test", "full-test"}:
        raise InputError("A split is train, val or test. Join several with a comma, as in train,val.")
    if kind == "csv":
        return plain.read_splits(root, splits, need_labels)
    parts, missing = [], []
    for split in dict.fromkeys(splits):
        try:
            parts.append(KINDS[kind][0](root, split))
        except MissingSplitError as error:
            missing.append(error)
    if not parts:
        raise missing[0]
    cases = [case for part in parts for case in part.cases]
    others = frozenset.intersection(*(part.other_patients for part in parts)) - {case.patient for case in cases}
    return replace(parts[0], split=",".join(part.split for part in parts), cases=cases, other_patients=others)


def _kinds_in(folder: Path) -> list[str]:
    return [name for name, (_, marks) in KINDS.items() if first_file(folder, *marks)]


def _data_folder(root: Path) -> Path:
    """An archive unpacks into a folder of its own, such as CheXpert-v1.0-small."""
    if not root.is_dir() or _kinds_in(root):
        return root
    inner = [folder for folder in root.iterdir() if folder.is_dir() and _kinds_in(folder)]
    return inner[0] if len(inner) == 1 else root


def sample(dataset: Dataset, count: int | None) -> Dataset:
    """Always the same cases, and a smaller sample lies within a larger one."""
    if count is None or count >= len(dataset.cases):
        return dataset
    cases = sorted(dataset.cases, key=lambda case: case.id)
    random.Random(0).shuffle(cases)  # noqa: S311
    return replace(dataset, cases=cases[:count])
