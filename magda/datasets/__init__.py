"""Data sets, read as they are distributed."""

import logging
import random
from dataclasses import replace
from pathlib import Path

from magda.datasets import chexpert, mimic, nih, plain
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


def read_dataset(root: Path, split: str | None, kind: str | None = None) -> Dataset:
    """With no `split`, the test split, or the validation split of a set that has no other to test on."""
    root = _data_folder(root)
    kinds = _kinds_in(root) if root.is_dir() else ["csv"]
    if not (kind or kinds):
        raise InputError(f"{root} is not a data set that magda knows. For your own cases, add a labels.csv.")
    kind = kind or kinds[0]
    if split == "full-test" and kind != "nih-lt":
        raise InputError("Only nih-lt has the split full-test.")
    read = KINDS[kind][0]
    if split:
        return read(root, split)
    try:
        return read(root, "test")
    except MissingSplitError as no_test:
        try:
            dataset = read(root, "val")
        except MissingSplitError:
            raise no_test from None
    logger.warning("%s has no test split, so val is used. Anything that was fitted on val will score too well.", root)
    return dataset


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
