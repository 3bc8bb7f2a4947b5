"""Train the anatomy network: first on films with outlines, then also on its own surest outlines of other films."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from magda.storage import digest, replacing
from magda.tools.anatomy.network import AnatomyNetwork, mirror_organs
from magda.tools.anatomy.tool import GRID, SIDE
from magda.training.anatomy_changes import altered, no_chest
from magda.training.anatomy_films import outlined_films, phantoms, plain_films
from magda.training.precision import low_precision

# For each round, the share of each set of plain films whose outlines, as the network draws them, are learnt from.
# The rest are the sickest: there it would teach itself to leave opaque lung out.
TRUSTED_SHARES = (0.0, 0.55, 0.75, 0.85)
CHESTS = 11  # in a batch, beside one picture that is no chest


class Batch(NamedTuple):
    pictures: Tensor  # in 0..1: the chests, then one picture that is no chest
    # These are of the chests alone.
    masks: Tensor
    mirrored: Tensor
    trusted: Tensor


@dataclass
class Pool:
    """Films and masks in 0..255, and 1 for each film whose mask may be learnt from."""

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
    validation_films, validation_masks = outlined_films(data, "val")
    plain_sets = [plain_films(root) for root in plain]
    plain_sets.append(phantoms(len(films) // 2))

    network = AnatomyNetwork().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    warm_up = max(0.05, 2 / steps)  # The schedule divides by zero if it warms up for one step.
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=warm_up)
    parts: dict[str, Any] = {"network": network, "optimiser": optimiser, "schedule": schedule}
    # A run on other films, or of another length, must not take up this one's checkpoint.
    sums = [int(group.numpy().sum()) for group in (films, masks, *plain_sets)]
    checkpoint = out / f"anatomy-{digest([steps, seed, sums])[:8]}.checkpoint"
    rounds_done = _resume(checkpoint, parts)

    round_steps = steps // len(TRUSTED_SHARES)
    for number in range(rounds_done, len(TRUSTED_SHARES)):
        torch.manual_seed(seed + number)  # so that a resumed run draws the same batches
        self_taught = _self_taught(network, plain_sets, TRUSTED_SHARES[number])
        batches = islice(_batches(outlined, self_taught), round_steps)
        network.train()
        for batch in tqdm(batches, desc=f"Round {number + 1}", total=round_steps, mininterval=5, disable=None):
            torch.autograd.backward(_loss(network, batch))
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        states = {name: part.state_dict() for name, part in parts.items()}
        with replacing(checkpoint) as partial:
            torch.save({"rounds": number + 1, **states}, partial)

    with replacing(out / "anatomy.safetensors") as partial:
        save_file({name: value.half().contiguous() for name, value in network.state_dict().items()}, partial)
    checkpoint.unlink()
    return _validate(network, validation_films, validation_masks)


def _resume(checkpoint: Path, parts: dict[str, Any]) -> int:
    """The number of rounds that are done."""
    if not checkpoint.exists():
        return 0
    saved = torch.load(checkpoint)
    for name, part in parts.items():
        part.load_state_dict(saved[name])
    return int(saved["rounds"])


def _batches(outlined: Pool, self_taught: Pool) -> Iterator[Batch]:
    outlined_count = 6 if self_taught.trusted.any() else 9
    while True:
        drawn = zip(outlined.draw(outlined_count), self_taught.draw(CHESTS - outlined_count), strict=True)
        films, masks, trusted = map(torch.cat, drawn)
        other = no_chest(films[:1], masks[:1])
        films, masks, mirrored = altered(films, masks)
        pictures = torch.cat([films, other])
        yield Batch(pictures, masks, mirrored, trusted)
        # Altering films costs nearly as much as learning from them, so each batch serves again as its mirror image.
        yield Batch(pictures.flip(3), mirror_organs(masks), ~mirrored, trusted)


def _loss(network: AnatomyNetwork, batch: Batch) -> Tensor:
    organs, mirror_logits = _run(network, 255 * batch.pictures)
    chests, other = organs[:-1], organs[-1]
    cross_entropy = functional.binary_cross_entropy_with_logits
    pixel_losses = cross_entropy(chests, batch.masks, reduction="none").mean((1, 2, 3))
    overlap_losses = 1 - _dice(chests.sigmoid(), batch.masks).mean(1)
    # The ratio depends on the few pixels at which each organ is widest, so its shadow on the x axis counts too.
    width_losses = cross_entropy(chests.amax(2), batch.masks.amax(2), reduction="none").mean((1, 2))
    losses = pixel_losses + 0.3 * overlap_losses + 0.7 * width_losses
    outline_loss = (losses * batch.trusted).sum() / batch.trusted.sum()
    other_loss = functional.softplus(other).mean()
    mirror_loss = cross_entropy(mirror_logits[:-1, 0], 0.01 + 0.98 * batch.mirrored)
    return outline_loss + 0.02 * other_loss + 0.1 * mirror_loss


@torch.no_grad()
def _self_taught(network: AnatomyNetwork, plain_sets: list[Tensor], share: float) -> Pool:
    """Outline each film and its mirror image, and trust the films on which the two agree best."""
    films = torch.cat(plain_sets)
    masks = torch.zeros(len(films), 3, SIDE, SIDE, dtype=torch.uint8)
    agreement = torch.zeros(len(films))
    if not share:
        return Pool(films, masks, agreement)
    network.eval()
    for rows in torch.arange(len(films)).split(CHESTS + 1):
        direct, _ = _run(network, films[rows])
        reflected, _ = _run(network, films[rows].flip(3))
        reflected = mirror_organs(reflected)
        agreement[rows] = _dice(direct.sigmoid(), reflected.sigmoid()).mean(1)
        # The sum is sharper than the mean, which keeps doubt from growing round by round.
        both = functional.interpolate(direct + reflected, SIDE, mode="bilinear")
        masks[rows] = (255 * both.sigmoid()).round().byte()
    by_set = agreement.split([len(group) for group in plain_sets])
    trusted = torch.cat([scores >= scores.quantile(1 - share) for scores in by_set])
    return Pool(films, masks, trusted.float())


@torch.no_grad()
def _validate(network: AnatomyNetwork, films: Tensor, masks: Tensor) -> tuple[float, float]:
    organs, _ = _run(network.eval(), films)
    found = (organs > 0).float()
    true = functional.avg_pool2d(masks / 255, SIDE // GRID).round()
    scores = _dice(found, true).mean(0)
    return float(scores[:2].mean()), float(scores[2])


def _run(network: AnatomyNetwork, pictures: Tensor) -> tuple[Tensor, Tensor]:
    pictures = pictures.float().contiguous(memory_format=torch.channels_last)
    with low_precision(pictures):
        organs, mirrored = network(pictures)
    return organs.float().contiguous(), mirrored.float()


def _dice(first: Tensor, second: Tensor) -> Tensor:
    """Of each film and organ. Finding nothing scores nothing."""
    return 2 * (first * second).sum((2, 3)) / ((first + second).sum((2, 3)) + 1)
