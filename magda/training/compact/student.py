"""The network that ships learns from the teachers alone, and never sees a label."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from magda.tools.compact.dinov2 import PATCH
from magda.tools.compact.network import CompactNetwork
from magda.training.compact.examples import Examples
from magda.training.compact.lesions import with_lesions
from magda.training.compact.targets import ANY_FINDING
from magda.training.compact.teachers import SIDE as TEACHERS_SIDE
from magda.training.compact.tuning import Schedule, tune
from magda.training.compact.views import random_views, resized
from magda.training.precision import low_precision

SIDES = (280, 336, 336, 392)
MAP_WEIGHT = 0.25


def distil(
    student: CompactNetwork,
    teachers: Sequence[CompactNetwork],
    examples: Examples,
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Each film is shown to the one teacher that never saw its patient.

    So no film's score comes from its own label, and the training films can still be used to calibrate.
    """
    folds = examples.folds(len(teachers))

    def loss() -> Tensor:
        fold = random.randrange(len(teachers))  # noqa: S311
        chances = examples.shares * (folds == fold)
        batch = with_lesions(examples[chances.multinomial(schedule.batch, replacement=True)])
        films, _ = random_views(batch, TEACHERS_SIDE)
        own = random.choice(SIDES)  # noqa: S311
        with low_precision(films):
            with torch.no_grad():
                wanted_logits, wanted_maps = teachers[fold](films)
            logits, maps = student(resized(films, own))
        of_maps = _map_loss(maps[..., :ANY_FINDING], _regridded(wanted_maps[..., :ANY_FINDING], own // PATCH))
        return functional.mse_loss(logits, wanted_logits) + MAP_WEIGHT * of_maps

    tune(student, loss, schedule, checkpoint)


def _regridded(maps: Tensor, cells: int) -> Tensor:
    """Maps are (batch, patches, labels)."""
    side = round(maps.shape[1] ** 0.5)
    grids = maps.transpose(1, 2).unflatten(2, (side, side))
    return resized(grids, cells).flatten(2).transpose(1, 2)


def _map_loss(maps: Tensor, wanted: Tensor) -> Tensor:
    """The levels serve findings with a place, and the peaks serve the heat maps."""
    peaks = functional.kl_div(maps.log_softmax(1), wanted.log_softmax(1), reduction="none", log_target=True)
    return functional.mse_loss(maps, wanted) + peaks.sum(1).mean()
