"""Train `compact` on NIH ChestX-ray14. docs/compact.md explains the recipe."""

import math
from io import BytesIO
from pathlib import Path
from typing import Any

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from magda.storage import write_atomically
from magda.tools.compact.dinov2 import DEPTH, PATCH
from magda.tools.compact.network import CompactNetwork, TwoLooks, save_changes
from magda.training.nih_examples import LABELS, Examples, read_examples

BATCH = 16
FROZEN_BLOCKS = 2
EARLY_SIDE, FINAL_SIDE = 224, 336


def train_compact(data: Path, backbone: Path, out: Path, epochs: int) -> float | None:
    """Write `compact.npz` into `out`, resuming from the checkpoints there. Returns the validation macro AUROC."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    train, validation = read_examples(data, "train"), read_examples(data, "val")
    model = TwoLooks(backbone, train.targets.shape[1])
    start = {name: weight.clone() for name, weight in model.state_dict().items()}
    out.mkdir(parents=True, exist_ok=True)
    for seed, (name, network) in enumerate(model.to(device).named_children()):
        assert isinstance(network, CompactNetwork)
        _tune(network, train, out / f"{name}.pt", epochs, seed, device)
    save_changes(model.state_dict(), start, out / "compact.npz")
    return _validate(model, validation, device)


def _tune(network: CompactNetwork, train: Examples, checkpoint: Path, epochs: int, seed: int, device: str) -> None:
    """Leaves the network at the running average of its weights."""
    network.patch_head.bias.data[: len(LABELS)] = -2
    optimiser = _optimiser(network)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.995))
    steps = epochs * math.ceil(len(_epoch_order(train)) / BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _rate_factor(step, steps))
    parts: dict[str, Any] = {"network": network, "optimiser": optimiser, "average": average, "schedule": schedule}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["epochs"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    prevalence = train.labels.float().mean(0).clamp(min=1e-3)
    positive_weight = (1 / prevalence - 1).sqrt().clamp(1, 6).to(device)
    for epoch in range(done, epochs):
        torch.manual_seed(seed * 1000 + epoch)
        side = EARLY_SIDE if epoch < 0.5 * epochs else FINAL_SIDE
        batches = _epoch_order(train).split(BATCH)
        for rows in tqdm(batches, f"{checkpoint.stem}, epoch {epoch + 1}", mininterval=5, disable=None):
            films, boxes = _augment(train.films[rows].to(device), train.boxes[rows].to(device), side)
            with torch.autocast(device, torch.bfloat16):
                logits, maps = network(films)
            loss = _label_loss(logits, train.targets[rows].to(device), positive_weight)
            torch.autograd.backward(loss + _box_loss(maps, boxes))
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            average.update_parameters(network)
        state = {"epochs": epoch + 1} | {name: part.state_dict() for name, part in parts.items()}
        torch.save(state, file := BytesIO())  # Writing by itself, torch would not say that the disk is full.
        write_atomically(checkpoint, file.getvalue())
    network.load_state_dict(average.module.state_dict())


def _rate_factor(step: int, steps: int) -> float:
    warm_up = (step + 1) / (0.08 * steps)
    cosine_decay = 0.05 + 0.475 * (1 + math.cos(math.pi * step / steps))
    return min(warm_up, cosine_decay)


def _optimiser(network: CompactNetwork) -> torch.optim.AdamW:
    heads = [*network.film_head.parameters(), *network.patch_head.parameters()]
    groups = [{"params": heads, "lr": 1.2e-3}, {"params": [*network.trunk.norm.parameters()], "lr": 1e-4}]
    for depth, block in enumerate(network.trunk.blocks):
        if depth < FROZEN_BLOCKS:
            block.requires_grad_(False)
        else:
            groups.append({"params": [*block.parameters()], "lr": 1.3e-5 * 0.85 ** (DEPTH - 1 - depth)})
    return torch.optim.AdamW(groups, weight_decay=0.0, fused=True)


def _epoch_order(examples: Examples) -> Tensor:
    """Every abnormal film and a fresh half of the normal ones, which teach less."""
    is_abnormal = examples.labels.any(1)
    abnormal, normal = is_abnormal.nonzero()[:, 0], (~is_abnormal).nonzero()[:, 0]
    shuffled_normal = normal[torch.randperm(len(normal))]
    rows = torch.cat([abnormal, shuffled_normal[: len(normal) // 2]])
    return rows[torch.randperm(len(rows))]


def _augment(films: Tensor, boxes: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """Random views of the films, and the share of each patch inside a box as (batch, patches, 14)."""

    def uniform(low: float, high: float) -> Tensor:
        return torch.empty(len(films), device=films.device).uniform_(low, high)

    angle, zoom, aspect = uniform(-0.17, 0.17), uniform(0.82, 1.04), uniform(0.93, 1.07)
    mirror = uniform(-1, 1).sign()
    shift_x, shift_y = uniform(-0.08, 0.08), uniform(-0.08, 0.08)
    across, down = zoom * aspect * mirror, zoom / aspect
    cos, sin = angle.cos(), angle.sin()
    affine = torch.stack([across * cos, -down * sin, shift_x, across * sin, down * cos, shift_y], 1)
    grid = functional.affine_grid(affine.view(-1, 2, 3), [len(films), 1, side, side], align_corners=False)
    gamma = uniform(-0.4, 0.4).exp().view(-1, 1, 1, 1)
    sharpening = uniform(-0.4, 1).view(-1, 1, 1, 1)
    grey = (films / 255) ** gamma
    detail = grey - functional.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)
    views = functional.grid_sample(grey + sharpening * detail, grid, align_corners=False)
    masks = functional.grid_sample(boxes.float(), grid[:, 3::7, 3::7], align_corners=False)
    return views, functional.adaptive_avg_pool2d(masks, side // PATCH).flatten(2).transpose(1, 2)


def _label_loss(logits: Tensor, targets: Tensor, positive_weight: Tensor) -> Tensor:
    count = len(LABELS)
    diseases = functional.binary_cross_entropy_with_logits(
        logits[:, :count], targets[:, :count], pos_weight=positive_weight
    )
    return diseases + 0.15 * functional.binary_cross_entropy_with_logits(logits[:, count:], targets[:, count:])


def _box_loss(maps: Tensor, boxes: Tensor) -> Tensor:
    """Draw each boxed disease's attention into its box."""
    attention = maps[..., : len(LABELS)].softmax(1)
    inside = (attention * boxes).sum(1)
    has_box = boxes.amax(1) > 0.2
    return -0.25 * inside[has_box].clamp(min=1e-4).log().sum() / len(maps)


@torch.no_grad()
def _validate(network: torch.nn.Module, examples: Examples, device: str) -> float | None:
    """None if no disease is both present and absent among the examples."""
    network.eval()
    logits = []
    with torch.autocast(device, torch.bfloat16):
        for films in examples.films.split(4):
            resized = functional.interpolate(films.to(device) / 255, FINAL_SIDE, mode="bilinear", antialias=True)
            logits.append(network(resized)[0].cpu())
    positive = examples.labels.bool()
    has_both_outcomes = positive.any(0) & ~positive.all(0)
    if not has_both_outcomes.any():
        return None
    return float(roc_auc_score(examples.labels[:, has_both_outcomes], torch.cat(logits)[:, has_both_outcomes]))
