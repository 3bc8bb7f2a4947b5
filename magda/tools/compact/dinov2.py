"""DINOv2's vision transformer for grey films, with the tensor names of the hub's checkpoint.

It is spelled out here so that our stored changes keep their names whatever a library renames.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

HEAD_WIDTH, DEPTH, PATCH = 64, 12, 14


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.skipped = 0.0  # the share of films that pass each branch by, in training
        self.norm1, self.norm2 = nn.LayerNorm(width, 1e-6), nn.LayerNorm(width, 1e-6)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.fc1, self.fc2 = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.scale1, self.scale2 = nn.Parameter(torch.ones(width)), nn.Parameter(torch.ones(width))

    def forward(self, tokens: Tensor) -> Tensor:
        qkv = self.qkv(self.norm1(tokens)).unflatten(2, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(qkv[0], qkv[1], qkv[2])
        tokens = tokens.addcmul(self._kept(self.scale1, tokens), self.out(attended.transpose(1, 2).flatten(2)))
        return tokens.addcmul(self._kept(self.scale2, tokens), self.fc2(functional.gelu(self.fc1(self.norm2(tokens)))))

    def _kept(self, scale: Tensor, tokens: Tensor) -> Tensor:
        if not (self.training and self.skipped):
            return scale
        return scale * functional.dropout(torch.ones_like(tokens[:, :1, :1]), self.skipped)


class Dinov2(nn.Module):
    """Standardised films (batch, 1, side, side) to tokens (batch, 1 + patches, width), the class token first."""

    def __init__(self, checkpoint: Path) -> None:
        super().__init__()
        stored = {name: tensor.float() for name, tensor in load_file(checkpoint).items()}
        self.width = len(stored["layernorm.weight"])
        self.blocks = nn.ModuleList(Block(self.width) for _ in range(DEPTH))
        for index, block in enumerate(self.blocks):
            block.load_state_dict(_block_tensors(stored, f"encoder.layer.{index}."))
        self.norm = nn.LayerNorm(self.width, 1e-6)
        self.norm.load_state_dict({part: stored[f"layernorm.{part}"] for part in ("weight", "bias")})
        # The three colour channels would be equal, so their filters fold into one.
        self._filters = nn.Buffer(
            stored["embeddings.patch_embeddings.projection.weight"].sum(1, keepdim=True), persistent=False
        )
        self._bias = nn.Buffer(stored["embeddings.patch_embeddings.projection.bias"], persistent=False)
        positions = stored["embeddings.position_embeddings"]
        self._first = nn.Buffer(stored["embeddings.cls_token"] + positions[:, :1], persistent=False)
        self._positions = nn.Buffer(positions[:, 1:].transpose(1, 2).unflatten(2, (37, 37)), persistent=False)

    def forward(self, films: Tensor) -> Tensor:
        grid = functional.conv2d(films, self._filters, self._bias, stride=PATCH)
        grid = grid + functional.interpolate(self._positions, grid.shape[2:], mode="bicubic")
        tokens = grid.flatten(2).transpose(1, 2)
        tokens = torch.cat([self._first.expand(tokens.shape[0], -1, -1), tokens], 1)
        for block in self.blocks:
            tokens = block(tokens)
        return functional.layer_norm(tokens, (self.width,), self.norm.weight, self.norm.bias, self.norm.eps)


def _block_tensors(stored: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    layers = {"norm1": "norm1", "norm2": "norm2", "out": "attention.output.dense", "fc1": "mlp.fc1", "fc2": "mlp.fc2"}
    tensors = {f"scale{number}": stored[f"{prefix}layer_scale{number}.lambda1"] for number in (1, 2)}
    for part in ("weight", "bias"):
        tensors |= {f"{ours}.{part}": stored[f"{prefix}{theirs}.{part}"] for ours, theirs in layers.items()}
        tensors[f"qkv.{part}"] = torch.cat(
            [stored[f"{prefix}attention.attention.{role}.{part}"] for role in ("query", "key", "value")]
        )
    return tensors
