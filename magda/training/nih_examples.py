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
    films = [Image.open(case.images[0]).convert("L").resize((SIDE, SIDE)) for case in cases]
    own = np.array([list(case.labels.values()) for case in cases])
    soft = np.maximum(0.95 * own, 0.5 * _nearby_rates(root, cases))
    extra = [(case.view == "AP", case.sex == "M", (case.age or 0) / 100) for case in cases]
    return Examples(
        films=torch.from_numpy(np.array(films))[:, None],
        labels=torch.tensor(own),
        targets=torch.tensor(np.column_stack([soft, own.any(1), extra]).clip(0, 1), dtype=torch.float32),
        boxes=_box_masks(root, cases),
    )


def _nearby_rates(root: Path, cases: list[Case]) -> NDArray[np.float64]:
    """How often each label occurs in the same patient's neighbouring studies.

    Reports often leave out what has not changed, so these fill in labels that the text mining missed.
    """
    rows = nih.entries(root)
    by_patient = defaultdict(list)
    for name, row in rows.items():
        by_patient[nih.patient_of(name)].append(row)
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
