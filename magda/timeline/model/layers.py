"""The time-aware backbone: attention with rotary positions, and Mamba."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from magda.timeline.model.design import LAST_POSITION, Design

BASE = 10_000


class Tokens(NamedTuple):
    values: Tensor  # (timelines, tokens, width)
    positions: Tensor  # (timelines, tokens)
    mask: Tensor  # false for padding


def joined(parts: Iterable[Tokens]) -> Tokens:
    values, positions, masks = zip(*parts, strict=True)
    return Tokens(torch.cat(values, 1), torch.cat(positions, 1), torch.cat(masks, 1))


def in_order(tokens: Tokens) -> Tokens:
    """Padding first, and then oldest to newest, as Mamba must read them."""
    order = tokens.positions.masked_fill(~tokens.mask, -1).argsort(dim=1, stable=True)
    most_events = int(tokens.mask.sum(1).max())
    order = order[:, order.shape[1] - most_events :]
    rows = torch.arange(len(order), device=order.device)[:, None]
    return Tokens(tokens.values[rows, order], tokens.positions[rows, order], tokens.mask[rows, order])


def now(values: Tensor) -> Tokens:
    """Tokens that sit at the moment of prediction."""
    shape = values.shape[:2]
    return Tokens(values, values.new_full(shape, LAST_POSITION), values.new_ones(shape, dtype=torch.bool))


def angles(positions: Tensor, count: int) -> Tensor:
    return positions[..., None] * BASE ** -(torch.arange(count, device=positions.device) / count)


def rotated(values: Tensor, positions: Tensor) -> Tensor:
    """RoPE: after it, the product of a query and a key depends on the time between them."""
    first, second = values.chunk(2, -1)
    angle = angles(positions, first.shape[-1])[:, None]
    cos, sin = angle.cos(), angle.sin()
    return torch.cat([first * cos - second * sin, first * sin + second * cos], -1)


class Attention(nn.Module):
    """Only queries and keys are normalised. A value keeps its size, so that a rare finding can weigh heavily."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.heads, self.rotary, width = design.heads, design.time_encoding == "rope", design.width
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(design.dropout)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(self, tokens: Tokens, others: Tokens | None = None) -> Tokens:
        source = others or tokens
        query = self._split_heads(self.query(self.norm(tokens.values)))
        key = self._split_heads(self.key(self.norm(source.values)))
        value = self._split_heads(self.value(source.values))
        if self.rotary:
            query, key = rotated(query, tokens.positions), rotated(key, source.positions)
        attended = functional.scaled_dot_product_attention(query, key, value, source.mask[:, None, None])
        merged = attended.transpose(1, 2).flatten(2)
        return tokens._replace(values=tokens.values + self.dropout(self.out(merged)))

    def _split_heads(self, values: Tensor) -> Tensor:
        """(timelines, tokens, width) to (timelines, heads, tokens, width of a head)."""
        return torch.unflatten(values, 2, (self.heads, -1)).transpose(1, 2)


class FeedForward(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        width = design.width
        self.layers = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.GELU(),
            nn.Linear(4 * width, width),
            nn.Dropout(design.dropout),
        )

    def forward(self, tokens: Tokens) -> Tokens:
        return tokens._replace(values=tokens.values + self.layers(tokens.values))


class Mamba(nn.Module):
    def __init__(self, design: Design) -> None:
        from transformers.models.mamba.configuration_mamba import MambaConfig
        from transformers.models.mamba.modeling_mamba import MambaMixer

        super().__init__()
        self.norm, self.mixer = nn.LayerNorm(design.width), MambaMixer(MambaConfig(hidden_size=design.width), 0)

    def forward(self, tokens: Tokens) -> Tokens:
        return tokens._replace(values=tokens.values + self.mixer(self.norm(tokens.values), attention_mask=tokens.mask))


class TransformerLayer(nn.Module):
    """With `last_only`, it works out the last token alone, which saves most of its cost."""

    def __init__(self, design: Design, last_only: bool = False) -> None:
        super().__init__()
        self.attention, self.feed_forward, self.last_only = Attention(design), FeedForward(design), last_only

    def forward(self, tokens: Tokens) -> Tokens:
        queries = tokens
        if self.last_only:
            queries = Tokens(tokens.values[:, -1:], tokens.positions[:, -1:], tokens.mask[:, -1:])
        read: Tokens = self.feed_forward(self.attention(queries, tokens))
        return read


class Backbone(nn.Module):
    """Events to a class token that has read them. With `keep_events`, they stand before it."""

    def __init__(self, design: Design, layers: int, keep_events: bool = False) -> None:
        super().__init__()
        self.class_token = nn.Parameter(0.02 * torch.randn(1, 1, design.width))
        self.layers = nn.Sequential()
        for number in range(1, layers + 1):
            if design.backbone == "mixed":
                self.layers.append(Mamba(design))
            self.layers.append(TransformerLayer(design, last_only=number == layers and not keep_events))

    def forward(self, events: Tokens) -> Tokens:
        ordered = in_order(events)
        class_token = now(self.class_token.expand(len(events.mask), -1, -1))
        read: Tokens = self.layers(joined([ordered, class_token]))
        return read
