"""NIH ChestX-ray14 as tensors to train on."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from magda.datasets import Case, nih
from magda.datasets.nih_splits import patient_of
from magda.errors import InputError

SIDE = 384
BOX_GRID = 48
LABELS = nih.LABELS


@dataclass(frozen=True)
class Examples:
    films: Tensor  # (count, 1, SIDE, SIDE), uint8
    labels: Tensor  # (count, 14), 0 or 1
    targets: Tensor  # (count, 18): softened labels, then any finding, AP view, male sex and age / 100
    boxes: Tensor  # (count, 14, BOX_GRID, BOX_GRID), true inside a radiologist's box


def read_examples(root: Path, split: str) -> Examples:
    cases = nih.read(root, split).cases
    own = np.array([list(case.labels.values()) for case in cases])
    soft = np.maximum(0.95 * own, 0.5 * _nearby_rates(root, cases))
    extra = [(case.view == "AP", case.sex == "M", (case.age or 0) / 100) for case in cases]
    return Examples(
        films=_films(cases),
        labels=torch.tensor(own),
        targets=torch.tensor(np.column_stack([soft, own.any(1), extra]).clip(0, 1), dtype=torch.float32),
        boxes=_box_masks(root, cases),
    )


def _films(cases: list[Case]) -> Tensor:
    """Filled in place, since NIH's whole training split takes 11 GB."""
    paths = [case.images[0] for case in cases]
    if missing := [path for path in paths if not path.is_file()]:
        raise InputError(f"{len(missing)} of {len(paths)} images are missing, such as {missing[0]}. Unpack them all.")
    films = np.empty((len(paths), 1, SIDE, SIDE), np.uint8)
    for row, path in enumerate(paths):
        with Image.open(path) as picture:
            films[row, 0] = np.asarray(picture.convert("L").resize((SIDE, SIDE)))
    return torch.from_numpy(films)


def _nearby_rates(root: Path, cases: list[Case]) -> NDArray[np.float64]:
    """How often each label occurs in the same patient's neighbouring studies.

    Reports often leave out what has not changed, so these fill in labels that the text mining missed.
    """
    rows = nih.entries(root)
    by_patient = defaultdict(list)
    for name, row in rows.items():
        by_patient[patient_of(name)].append(row)
    rates = []
    for case in cases:
        studies = by_patient[case.patient]
        own_number = int(rows[case.id].get("Follow-up #"))
        distance = np.abs([int(row.get("Follow-up #")) - own_number for row in studies])
        weights = np.where(distance > 0, 0.75 ** (distance - 1.0), 0)
        labels = [list(nih.labels_in(row).values()) for row in studies]
        rates.append(weights @ labels / (weights.sum() + 0.5))
    return np.array(rates)


def _box_masks(root: Path, cases: list[Case]) -> Tensor:
    masks = torch.zeros(len(cases), len(LABELS), BOX_GRID, BOX_GRID, dtype=torch.bool)
    rows = {case.id: row for row, case in enumerate(cases)}
    for name, label, box in nih.boxes(root):
        if name in rows:
            x, y, width, height = np.array(box) * BOX_GRID
            masks[rows[name], LABELS.index(label), int(y) : int(y + height) + 1, int(x) : int(x + width) + 1] = True
    return masks
