"""BioViL-T's temporal path: a small transformer that reads the current image beside an earlier one."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, HEADS, GRID = 256, 8, 14


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        names = ("proj_q", "proj_k", "proj_v", "proj")
        self.attn = nn.ModuleDict({name: nn.Linear(WIDTH, WIDTH, bias=name == "proj") for name in names})
        self.mlp = nn.ModuleDict({name: nn.Linear(WIDTH, WIDTH) for name in ("fc1", "fc2")})

    def forward(self, tokens: Tensor, places: Tensor) -> Tensor:
        # Position and image type feed the values too, and never join the residual stream.
        marked = self.norm1(tokens) + places
        query, key, value = (
            self.attn[f"proj_{role}"](marked).unflatten(2, (HEADS, -1)).transpose(1, 2) for role in "qkv"
        )
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = tokens.add(self.attn["proj"](attended.transpose(1, 2).flatten(2)))
        return tokens.add(self.mlp["fc2"](functional.gelu(self.mlp["fc1"](self.norm2(tokens)))))


class Pooler(nn.Module):
    """Two grids (batch, 256, 14, 14), current and earlier, to one that describes the change."""

    def __init__(self) -> None:
        super().__init__()
        self.type_embed = nn.Parameter(torch.zeros(2, 1, WIDTH))
        self.blocks = nn.ModuleList(_Block() for _ in range(3))
        self.norm_post = nn.LayerNorm(WIDTH, 1e-6)
        self._positions = nn.Buffer(_sine_positions(), persistent=False)

    def forward(self, current: Tensor, earlier: Tensor) -> Tensor:
        tokens = torch.cat([current.flatten(2), earlier.flatten(2)], 2).transpose(1, 2)
        places = (self._positions + self.type_embed).flatten(0, 1)
        for block in self.blocks:
            tokens = block(tokens, places)
        change: Tensor = self.norm_post(tokens[:, : GRID * GRID]).transpose(1, 2).unflatten(2, (GRID, GRID))
        return change


def _sine_positions() -> Tensor:
    channels = torch.arange(WIDTH // 2)
    angles = (2 * math.pi * torch.arange(1, GRID + 1) / (GRID + 1e-6))[:, None] / 10_000 ** (
        4 * (channels // 2) / WIDTH
    )
    waves = torch.where(channels % 2 == 0, angles.sin(), angles.cos())
    return torch.cat([waves.repeat_interleave(GRID, 0), waves.repeat(GRID, 1)], 1)
