"""Timelines as tensors."""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from magda.timeline.model.design import Design
from magda.timeline.model.events import Modality, Timeline, TimelineEvent


class Inputs(NamedTuple):
    """One modality's events. Values are not padded, so that no encoder works on padding."""

    values: Any  # a tensor with a row for each event, or texts for a tuned encoder
    positions: Tensor  # (timelines, events)
    mask: Tensor  # (timelines, events), true where there is an event


Batch = dict[Modality, Inputs]
# An image or a text as the network takes it: a frozen encoder's vector, or a tuned one's pixels or words
Lookup = Callable[[TimelineEvent], Any]


def value_of(event: TimelineEvent, design: Design, lookup: Lookup) -> Any:
    if event.modality == "labs":
        return np.array([event.content.get(name, np.nan) for name in design.labs], np.float32)
    return np.ones(1, np.float32) if event.modality == "presence" else lookup(event)


def collate(views: Sequence[Timeline], design: Design, lookup: Lookup, dropout: float = 0) -> Batch:
    """`dropout` hides that share of the events, though never all of a timeline's, and leaves the others' positions."""
    values: Mapping[Modality, list[Any]] = {modality: [] for modality in design.inputs}
    places: Mapping[Modality, list[list[float]]] = {modality: [[] for _ in views] for modality in design.inputs}
    for row, view in enumerate(views):
        placed = list(zip(view, design.positions(view), strict=True))
        if dropout:
            shown = (torch.rand(len(view)) >= dropout).tolist()
            if any(shown):
                placed = list(compress(placed, shown))
        for event, position in placed:
            values[event.modality].append(value_of(event, design, lookup))
            places[event.modality][row].append(position)
    return {modality: _inputs(values[modality], places[modality]) for modality in design.inputs}


def _inputs(values: list[Any], positions_by_timeline: list[list[float]]) -> Inputs:
    counts = np.array([len(positions) for positions in positions_by_timeline])
    mask = np.arange(counts.max()) < counts[:, None]
    padded = np.zeros(mask.shape, np.float32)
    padded[mask] = [position for positions in positions_by_timeline for position in positions]
    are_arrays = values and not isinstance(values[0], str)
    stacked = torch.from_numpy(np.stack(values)).float() if are_arrays else values
    return Inputs(stacked, torch.from_numpy(padded), torch.from_numpy(mask))
