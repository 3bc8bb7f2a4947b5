"""Learning from labels and boxes, as the teachers do."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from magda.tools.compact.dinov2 import DEPTH, Block
from magda.tools.compact.network import CompactNetwork
from magda.training.compact.examples import Examples
from magda.training.compact.lesions import with_lesions
from magda.training.compact.targets import ANY_FINDING, OUTPUTS
from magda.training.compact.tuning import Schedule, tune
from magda.training.compact.views import random_views
from magda.training.precision import low_precision

SIDE = 392
SKIPPED = 0.1  # the share of films that pass the last block by, so that no block is relied on
EXTRA_WEIGHTS = (1.5, 0.5, 0.5, 0.5)  # beside 1 for each label
BOX_WEIGHT = 0.25


def untaught(backbone: Path) -> CompactNetwork:
    network = CompactNetwork(backbone, OUTPUTS)
    network.patch_head.bias.data[:ANY_FINDING] = -2
    for depth, block in enumerate(network.trunk.blocks):
        assert isinstance(block, Block)
        block.skipped = SKIPPED * depth / (DEPTH - 1)
    return network


def teach(
    network: CompactNetwork, examples: Examples, rows: Tensor, schedule: Schedule, checkpoint: Path, side: int = SIDE
) -> None:
    """It learns from the examples where `rows` is true."""
    device = examples.films.device
    chances = examples.shares * rows
    prevalence = (examples.targets[rows, :ANY_FINDING] > 0.5).float().mean(0).clamp(min=1e-3)
    positive_weight = functional.pad((1 / prevalence - 1).sqrt().clamp(1, 6), (0, len(EXTRA_WEIGHTS)), value=1)
    weights = torch.tensor([1.0] * ANY_FINDING + list(EXTRA_WEIGHTS), device=device) / ANY_FINDING

    def loss() -> Tensor:
        batch = with_lesions(examples[chances.multinomial(schedule.batch, replacement=True)])
        films, boxes = random_views(batch, side)
        with low_precision(films):
            logits, maps = network(films)
        known = weights * ~batch.targets.isnan()
        of_labels = functional.binary_cross_entropy_with_logits(
            logits, batch.targets.nan_to_num(), known, reduction="sum", pos_weight=positive_weight
        )
        return (of_labels + BOX_WEIGHT * _box_loss(maps, boxes)) / schedule.batch

    tune(network, loss, schedule, checkpoint)


def _box_loss(maps: Tensor, boxes: Tensor) -> Tensor:
    """Draws each boxed disease's attention into its box."""
    attention = maps[..., :ANY_FINDING].softmax(1)
    inside = (attention * boxes).sum(1)
    has_box = boxes.amax(1) > 0.2
    return -(has_box * inside.clamp(min=1e-4).log()).sum()
