"""The `compact` network: DINOv2 with a head that scores the film and each of its patches."""

from pathlib import Path

import torch
from torch import Tensor, nn

from magda.tools.compact.concepts import ALL_OUTPUTS, CONCEPTS
from magda.tools.compact.dinov2 import Dinov2

MARGIN = 13  # pixels that the closer look leaves out on each side
ANY_FINDING_SHARE = 0.25  # Each concept gets this much of "any finding", which far more films have taught.


class CompactNetwork(nn.Module):
    """Grey films (batch, 1, side, side) to logits for the film (batch, outputs) and (batch, patches, outputs)."""

    def __init__(self, backbone: Path, outputs: int) -> None:
        super().__init__()
        self.trunk = Dinov2(backbone)
        self.film_head = nn.Linear(2 * self.trunk.width, outputs)
        self.patch_head = nn.Linear(self.trunk.width, outputs)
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


class OneLook(nn.Module):
    """How the tool reads a film: the log-odds of `ALL_OUTPUTS`, and each concept's map (batch, patches, 14)."""

    def __init__(self, network: CompactNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, films: Tensor) -> tuple[Tensor, Tensor]:
        logits, maps = self.network(films)
        others = logits[:, len(CONCEPTS) : len(ALL_OUTPUTS)]
        return torch.cat([_concepts(logits), others], 1), maps[..., : len(CONCEPTS)]


class TwoLooks(nn.Module):
    """Weights of format 1 are two networks: one sees the whole film, and the other a closer mirror image."""

    def __init__(self, backbone: Path, outputs: int) -> None:
        super().__init__()
        self.closer, self.whole = CompactNetwork(backbone, outputs), CompactNetwork(backbone, outputs)

    def forward(self, films: Tensor) -> tuple[Tensor, Tensor]:
        closer = films[..., MARGIN:-MARGIN, MARGIN:-MARGIN]
        mirrored = nn.functional.interpolate(closer, films.shape[2], mode="bilinear").flip(3)
        logits, maps = self.whole(films)
        return _concepts((logits + self.closer(mirrored)[0]) / 2), maps[..., : len(CONCEPTS)]


def _concepts(logits: Tensor) -> Tensor:
    count = len(CONCEPTS)
    return logits[:, :count] + ANY_FINDING_SHARE * logits[:, count : count + 1]
