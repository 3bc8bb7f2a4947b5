"""Labelled films as tensors to train on."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from magda.datasets import nih
from magda.imaging.radiograph import Radiograph, Region
from magda.parallel import in_parallel
from magda.storage import digest
from magda.tools.anatomy import Anatomy
from magda.tools.compact.view import fitted_view
from magda.training.anatomy_films import read_film
from magda.training.compact.targets import Labelled

SIDE = 448
BOX_GRID, LUNG_GRID = 48, 112
READERS = 8


@dataclass(frozen=True)
class Examples:
    films: Tensor  # (count, 1, SIDE, SIDE), uint8
    targets: Tensor  # (count, outputs), NaN where unknown
    shares: Tensor  # (count,): the chance that an epoch shows it
    patients: Tensor  # (count,): a number that all of a patient's films share
    views: Tensor  # (count, 2, 4): the exposed film and the view fitted to the lungs, as regions
    lungs: Tensor  # (count, 2, LUNG_GRID, LUNG_GRID): true inside each lung
    boxes: Tensor  # (count, 14, BOX_GRID, BOX_GRID): true inside a radiologist's box

    def __len__(self) -> int:
        return len(self.films)

    def __getitem__(self, rows: Tensor) -> Self:
        return type(self)(*(getattr(self, part.name)[rows] for part in fields(self)))

    def folds(self, count: int) -> Tensor:
        """For each film. Patients are dealt out in turn."""
        places: Tensor = self.patients.unique(return_inverse=True)[1]
        return places % count

    def to(self, device: str) -> Self:
        return type(self)(*(getattr(self, part.name).to(device) for part in fields(self)))


def read_examples(root: Path, cases: Sequence[Labelled], outline: Callable[[Radiograph], Anatomy]) -> Examples:
    """`root` is NIH's folder, which has the boxes."""
    films = np.empty((len(cases), 1, SIDE, SIDE), np.uint8)  # Filled in place: all of NIH takes 15 GB.
    views = np.empty((len(cases), 2, 4), np.float32)
    lungs = np.zeros((len(cases), 2, LUNG_GRID, LUNG_GRID), bool)

    def read(row: int) -> None:
        film = read_film(cases[row].image)
        anatomy = outline(film)
        films[row, 0] = np.asarray(film.picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC))
        views[row] = film.exposed, fitted_view(film.exposed, anatomy.lung_box())
        if anatomy.right_lung and anatomy.left_lung:
            outlines = anatomy.right_lung, anatomy.left_lung
            lungs[row] = [lung.filled(Region(), (LUNG_GRID, LUNG_GRID)) for lung in outlines]

    for _ in tqdm(in_parallel(read, range(len(cases)), READERS), "Reading films", len(cases), disable=None):
        pass
    return Examples(
        films=torch.from_numpy(films),
        targets=torch.tensor(np.array([case.targets for case in cases]), dtype=torch.float32),
        shares=torch.tensor([case.share for case in cases]),
        patients=torch.tensor([int(digest(case.patient)[:8], 16) for case in cases]),
        views=torch.from_numpy(views),
        lungs=torch.from_numpy(lungs),
        boxes=_box_masks(root, cases),
    )


def _box_masks(root: Path, cases: Sequence[Labelled]) -> Tensor:
    masks = torch.zeros(len(cases), len(nih.LABELS), BOX_GRID, BOX_GRID, dtype=torch.bool)
    rows = defaultdict(list)
    for row, case in enumerate(cases):
        rows[case.image.stem].append(row)
    for name, label, box in nih.boxes(root):
        x, y, width, height = np.array(box) * BOX_GRID
        masks[rows[name], nih.LABELS.index(label), int(y) : int(y + height) + 1, int(x) : int(x + width) + 1] = True
    return masks
