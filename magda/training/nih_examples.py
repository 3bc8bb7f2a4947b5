"""NIH ChestX-ray14 as tensors to train on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image
from torch import Tensor

from magda.vision.compact.concepts import CONCEPTS

SIDE = 384
BOX_GRID = 48
LABELS = list(CONCEPTS.values())


@dataclass(frozen=True)
class Examples:
    films: Tensor  # (count, 1, SIDE, SIDE), uint8
    labels: Tensor  # (count, 14), 0 or 1
    targets: Tensor  # (count, 18): softened labels, then any finding, AP view, male sex and age / 100
    boxes: Tensor  # (count, 14, BOX_GRID, BOX_GRID), true inside a radiologist's box


def read_examples(root: Path, split: str) -> Examples:
    table = pd.read_csv(next(root.glob("Data_Entry_2017*")), index_col="Image Index")
    names = (root / f"{split}_list.txt").read_text().split()
    paths = {path.stem: path for path in root.glob("images*/**/*.*")}
    films = [Image.open(paths[Path(name).stem]).convert("L").resize((SIDE, SIDE)) for name in names]
    table = table[table["Patient ID"].isin(table.loc[names, "Patient ID"])]
    labels = table["Finding Labels"].str.get_dummies("|").reindex(columns=LABELS, fill_value=0)
    own, rows = labels.loc[names].to_numpy(), table.loc[names]
    soft = np.maximum(0.95 * own, 0.5 * _nearby_rates(table, labels).loc[names].to_numpy())
    extra = [own.any(1), rows["View Position"] == "AP", rows["Patient Gender"] == "M", rows["Patient Age"] / 100]
    return Examples(
        films=torch.from_numpy(np.array(films))[:, None],
        labels=torch.tensor(own),
        targets=torch.tensor(np.column_stack([soft, *extra]).clip(0, 1), dtype=torch.float32),
        boxes=_box_masks(root, names),
    )


def _nearby_rates(table: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """How often each label occurs in the same patient's neighbouring studies.

    Reports often leave out what has not changed, so these fill in labels that the text mining missed.
    """
    rates = []
    for _, studies in table.groupby("Patient ID"):
        order = studies["Follow-up #"].to_numpy()
        distance = np.abs(order[:, None] - order)
        weights = np.where(distance > 0, 0.75 ** (distance - 1.0), 0)
        rate = weights @ labels.loc[studies.index].to_numpy() / (weights.sum(1, keepdims=True) + 0.5)
        rates.append(pd.DataFrame(rate, studies.index))
    return pd.concat(rates)


def _box_masks(root: Path, names: list[str]) -> Tensor:
    masks = torch.zeros(len(names), len(LABELS), BOX_GRID, BOX_GRID, dtype=torch.bool)
    rows = {name: row for row, name in enumerate(names)}
    for name, label, *box in pd.read_csv(root / "BBox_List_2017.csv").iloc[:, :6].itertuples(index=False):
        if name in rows:
            x, y, width, height = np.array(box) * BOX_GRID / 1024
            column = LABELS.index({"Infiltrate": "Infiltration"}.get(label, label))
            masks[rows[name], column, int(y) : int(y + height) + 1, int(x) : int(x + width) + 1] = True
    return masks
