"""Data sets, read as they are distributed."""

import random
from dataclasses import replace
from pathlib import Path

from magda.datasets import chexpert, mimic, nih, plain
from magda.datasets.cases import Case, Dataset, first_file
from magda.errors import InputError

__all__ = ["Case", "Dataset", "read_dataset", "sample"]

# Kind -> its reader, and the files that tell it
KINDS = {
    "nih": (nih.read, ("Data_Entry_2017*",)),
    "nih-lt": (nih.read_long_tail, ("nih-cxr-lt_*",)),
    "chexpert": (chexpert.read, tuple(name for names in chexpert.TABLES.values() for name in names)),
    "mimic": (mimic.read, ("mimic-cxr-*-split.csv*",)),
    "csv": (plain.read, ("labels.csv",)),
}


def read_dataset(root: Path, split: str, kind: str | None = None) -> Dataset:
    kinds = [name for name, (_, marks) in KINDS.items() if first_file(root, *marks)] if root.is_dir() else ["csv"]
    if not (kind or kinds):
        raise InputError(f"{root} is not a data set that magda knows. For your own cases, add a labels.csv.")
    kind = kind or kinds[0]
    if split == "full-test" and kind != "nih-lt":
        raise InputError("Only nih-lt has the split full-test.")
    return KINDS[kind][0](root, split)


def sample(dataset: Dataset, count: int | None) -> Dataset:
    """Always the same cases, and a smaller sample lies within a larger one."""
    if count is None or count >= len(dataset.cases):
        return dataset
    cases = sorted(dataset.cases, key=lambda case: case.id)
    random.Random(0).shuffle(cases)  # noqa: S311
    return replace(dataset, cases=cases[:count])
