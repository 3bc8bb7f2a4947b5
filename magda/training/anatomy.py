"""Train the anatomy network: first on films with outlines, then also on its own surest outlines of other films."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from magda.storage import digest, replacing
from magda.tools.anatomy.network import AnatomyNetwork
from magda.tools.anatomy.tool import GRID, SIDE
from magda.training.anatomy_changes import altered, mirror_masks, no_chest
from magda.training.anatomy_films import outlined_films, phantoms, plain_films

# For each round, the share of each set of plain films whose outlines, as the network draws them, are learnt from.
# The rest are the sickest: there it would teach itself to leave opaque lung out.
TRUSTED_SHARES = (0.0, 0.5, 0.65, 0.75, 0.85, 0.85)
BATCH = 16


@dataclass
class Pool:
    """Films and masks in 0..255."""

    films: Tensor
    masks: Tensor
    trusted: Tensor

    def draw(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        # An untrusted film is drawn at times too, since it still shows which way round a chest is.
        rows = torch.multinomial(self.trusted + 0.25, count, replacement=True)
        return self.films[rows] / 255, self.masks[rows] / 255, self.trusted[rows]


def train_anatomy(data: Path, plain: Sequence[Path], out: Path, steps: int, seed: int = 0) -> tuple[float, float]:
    """Write `anatomy.safetensors` into `out`. Returns the Dice of the lungs and the heart on the validation films."""
    torch.manual_seed(seed)
    films, masks = outlined_films(data, "train")
    outlined = Pool(films, masks, torch.ones(len(films)))
    validation = outlined_films(data, "val")
    plain_sets = [*map(plain_films, plain), phantoms(len(films) // 2)]

    network = AnatomyNetwork().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.05)
    parts: dict[str, Any] = {"network": network, "optimiser": optimiser, "schedule": schedule}
    recipe = digest([steps, seed, [int(group.sum()) for group in (films, masks, *plain_sets)]])
    checkpoint = out / f"anatomy-{recipe[:8]}.checkpoint"
    rounds_done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        rounds_done = saved["rounds"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    for number in range(rounds_done, len(TRUSTED_SHARES)):
        torch.manual_seed(seed + number)  # so that a resumed run draws the same batches
        self_taught = _self_taught(network, plain_sets, TRUSTED_SHARES[number])
        outlined_count = 6 if number else 12
        network.train()
        for _ in trange(steps // len(TRUSTED_SHARES), desc=f"Round {number + 1}", mininterval=5):
            drawn = zip(outlined.draw(outlined_count), self_taught.draw(BATCH - 1 - outlined_count), strict=True)
            torch.autograd.backward(_loss(network, *map(torch.cat, drawn)))
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        with replacing(checkpoint) as partial:
            torch.save({"rounds": number + 1} | {name: part.state_dict() for name, part in parts.items()}, partial)

    with replacing(out / "anatomy.safetensors") as partial:
        save_file({name: value.half().contiguous() for name, value in network.state_dict().items()}, partial)
    checkpoint.unlink()
    found = _logits(network.eval(), validation[0]) > 0
    scores = _dice(found.float(), functional.avg_pool2d(validation[1] / 255, SIDE // GRID).round()).mean(0)
    return float(scores[:2].mean()), float(scores[2])


def _loss(network: AnatomyNetwork, films: Tensor, masks: Tensor, trusted: Tensor) -> Tensor:
    """On the altered films and one picture that is no chest."""
    other = no_chest(films[:1], masks[:1])
    films, masks, mirrored = altered(films, masks)
    with torch.autocast("cpu", torch.bfloat16):
        organs, mirror_logits = network(255 * torch.cat([films, other]).contiguous(memory_format=torch.channels_last))
    organs = organs.float().contiguous()
    pixel_losses = functional.binary_cross_entropy_with_logits(organs[:-1], masks, reduction="none").mean((1, 2, 3))
    overlap_losses = 1 - _dice(organs[:-1].sigmoid(), masks).mean(1)
    # The ratio depends on the few pixels at which each organ is widest, so its shadow on the x axis counts too.
    width_losses = functional.binary_cross_entropy_with_logits(organs[:-1].amax(2), masks.amax(2), reduction="none")
    losses = pixel_losses + 0.3 * overlap_losses + 0.4 * width_losses.mean((1, 2))
    outline_loss = (losses * trusted).sum() / trusted.sum()
    other_loss = functional.softplus(organs[-1]).mean()
    mirror_loss = functional.binary_cross_entropy_with_logits(mirror_logits[:-1, 0].float(), 0.01 + 0.98 * mirrored)
    return outline_loss + 0.02 * other_loss + 0.1 * mirror_loss


def _self_taught(network: AnatomyNetwork, plain_sets: list[Tensor], share: float) -> Pool:
    """Outline each film and its mirror image, and trust the films on which the two agree best."""
    films = torch.cat(plain_sets)
    masks = torch.zeros(len(films), 3, SIDE, SIDE, dtype=torch.uint8)
    agreement = torch.zeros(len(films))
    if not share:
        return Pool(films, masks, agreement)
    network.eval()
    for rows in torch.arange(len(films)).split(BATCH):
        direct = _logits(network, films[rows])
        reflected = mirror_masks(_logits(network, films[rows].flip(3)))
        agreement[rows] = _dice(direct.sigmoid(), reflected.sigmoid()).mean(1)
        # The sum is sharper than the mean, which keeps doubt from growing round by round.
        both = functional.interpolate(direct + reflected, SIDE, mode="bilinear")
        masks[rows] = (255 * both.sigmoid()).round().byte()
    by_set = agreement.split([len(group) for group in plain_sets])
    trusted = torch.cat([scores >= scores.quantile(1 - share) for scores in by_set])
    return Pool(films, masks, trusted.float())


def _logits(network: AnatomyNetwork, films: Tensor) -> Tensor:
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        organs: Tensor = network(films.float().contiguous(memory_format=torch.channels_last))[0]
    return organs.float().contiguous()


def _dice(first: Tensor, second: Tensor) -> Tensor:
    """Of each film and organ. Finding nothing scores nothing."""
    return 2 * (first * second).sum((2, 3)) / ((first + second).sum((2, 3)) + 1)
