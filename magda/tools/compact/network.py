"""The `compact` network: DINOv2-small with a head that scores the film and each of its patches."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from magda.storage import replacing
from magda.tools.compact.concepts import CONCEPTS
from magda.tools.compact.dinov2 import WIDTH, Dinov2

# A tuned matrix is stored as its change from the backbone, in steps of this share of that change's spread.
STEP = 0.6
MARGIN = 13  # pixels that the closer look leaves out on each side


class CompactNetwork(nn.Module):
    """Grey films (batch, 1, side, side) to logits for the film (batch, outputs) and (batch, patches, outputs)."""

    def __init__(self, backbone: Path, outputs: int) -> None:
        super().__init__()
        self.trunk = Dinov2(backbone)
        self.film_head = nn.Linear(2 * WIDTH, outputs)
        self.patch_head = nn.Linear(WIDTH, outputs)
        for parameter in (*self.film_head.parameters(), *self.patch_head.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, films: Tensor) -> tuple[Tensor, Tensor]:
        # Standardising each film makes its brightness and contrast irrelevant.
        centred = films - films.mean((2, 3), keepdim=True)
        tokens = self.trunk(centred / (centred.square().mean((2, 3), keepdim=True).sqrt() + 1e-6))
        with torch.autocast(films.device.type, enabled=False):
            patches = tokens[:, 1:]
            maps = self.patch_head(patches)
            whole = self.film_head(torch.cat([tokens[:, 0], patches.mean(1)], 1))
            # A soft maximum lets one small lesion speak for the film.
            return 0.5 * whole + (maps.softmax(1) * maps).sum(1), maps


class TwoLooks(nn.Module):
    """How the network reads a film once trained: each concept's log-odds (batch, 14) and map (batch, patches, 14).

    One network sees the whole film and another a closer mirror image. Each concept gets a share of "any finding".
    """

    def __init__(self, backbone: Path, outputs: int) -> None:
        super().__init__()
        self.closer, self.whole = CompactNetwork(backbone, outputs), CompactNetwork(backbone, outputs)

    def forward(self, films: Tensor) -> tuple[Tensor, Tensor]:
        side, count = films.shape[2], len(CONCEPTS)
        mirrored = nn.functional.interpolate(films[..., MARGIN:-MARGIN, MARGIN:-MARGIN], side, mode="bilinear").flip(3)
        logits, maps = self.whole(films)
        mean = (logits + self.closer(mirrored)[0]) / 2
        return mean[:, :count] + 0.25 * mean[:, count : count + 1], maps[..., :count]


def save_changes(tuned: Mapping[str, Tensor], start: Mapping[str, Tensor], path: Path) -> None:
    """Store what training changed. As small integers, it compresses to a twelfth of the weights' size."""
    arrays: dict[str, Any] = {}
    for name, weight in tuned.items():
        change = (weight.cpu() - start[name]).numpy()
        step = 1.0
        if ".trunk." in name and change.ndim > 1:
            step = max(STEP * change.std(), np.abs(change).max() / 127, 1e-12)
            change = np.round(change / step).astype(np.int8)
        arrays |= {name: change, f"{name}:step": np.float32(step)}
    with replacing(path) as partial:
        np.savez_compressed(partial, allow_pickle=False, **arrays)


def load_tuned(backbone: Path, changes: Path) -> TwoLooks:
    with np.load(changes) as arrays:
        network = TwoLooks(backbone, outputs=len(arrays["whole.film_head.bias"]))
        for name, weight in network.state_dict().items():
            weight.add_(torch.from_numpy(arrays[name] * arrays[f"{name}:step"]))
    return network.eval()
