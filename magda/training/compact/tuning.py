"""The loop that tunes a network, whatever it learns from."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import trange

from magda.storage import write_atomically
from magda.tools.compact.network import CompactNetwork

BATCH = 32
SAVED_EVERY = 100  # steps
AVERAGED_SHARE = 0.12  # of the steps: about how far back the average of the weights reaches


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float  # of the last block
    decay: float = 0.85  # of the rate, from each block to the one before
    batch: int = BATCH
    head_rate: float = 1.5e-3
    frozen: int = 0  # blocks, from the first


def tune(network: CompactNetwork, loss: Callable[[], Tensor], schedule: Schedule, checkpoint: Path) -> None:
    """`loss` is that of a fresh batch. Leaves the network at the running average of its weights."""
    optimiser = _optimiser(network, schedule)
    kept_share = max(0, 1 - 1 / (AVERAGED_SHARE * schedule.steps))
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(kept_share))
    rates = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _rate_factor(step, schedule.steps))
    parts: dict[str, Any] = {"network": network, "optimiser": optimiser, "average": average, "rates": rates}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint).items():
            parts[name].load_state_dict(state)
    network.train()
    for step in trange(rates.last_epoch + 1, schedule.steps + 1, mininterval=5, disable=None):
        torch.autograd.backward(loss())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        rates.step()
        average.update_parameters(network)
        if step % SAVED_EVERY == 0 or step == schedule.steps:
            save({name: part.state_dict() for name, part in parts.items()}, checkpoint)
    network.load_state_dict(average.module.state_dict())
    network.eval()


def save(state: object, path: Path) -> None:
    torch.save(state, file := BytesIO())  # Writing by itself, torch would not say that the disk is full.
    write_atomically(path, file.getvalue())


def _rate_factor(step: int, steps: int) -> float:
    warm_up = (step + 1) / (0.08 * steps)
    cosine_decay = 0.05 + 0.475 * (1 + math.cos(math.pi * step / steps))
    return min(warm_up, cosine_decay)


def _optimiser(network: CompactNetwork, schedule: Schedule) -> torch.optim.AdamW:
    heads = [*network.film_head.parameters(), *network.patch_head.parameters()]
    groups = [{"params": heads, "lr": schedule.head_rate}, {"params": [*network.trunk.norm.parameters()], "lr": 1e-4}]
    network.trunk.blocks[: schedule.frozen].requires_grad_(False)
    for depth, block in enumerate(reversed(network.trunk.blocks[schedule.frozen :])):
        groups.append({"params": [*block.parameters()], "lr": schedule.rate * schedule.decay**depth})
    return torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
