"""The screening agent's tool: the probability of a finding in a study's views, and where it lies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from threading import Lock

import numpy as np
from cachetools import LRUCache

from magda.errors import SetupError
from magda.tools.encoder import Axis, Embedding, Encoder, Probe, Vectors


@dataclass(frozen=True)
class Measurement:
    probability: float
    view: int  # the row of the view that shows it best
    axis: Axis


class ClipTool:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._axes: LRUCache[Probe, Axis] = LRUCache(8192)
        self._lock = Lock()

    def prepare(self, probes: Sequence[Probe]) -> list[Axis | None]:
        with self._lock:
            axes = {probe: self._axes.get(probe) for probe in probes if self.encoder.key(probe)}
        if missing := [probe for probe, axis in axes.items() if axis is None]:
            new = dict(zip(missing, self.encoder.axes(missing), strict=True))
            with self._lock:
                self._axes.update(new)
            axes |= new
        return [axes.get(probe) for probe in probes]

    def measure(
        self, views: Sequence[Embedding], probes: Sequence[Probe], average: bool = False
    ) -> list[Measurement | None]:
        """A finding takes its highest probability over the views, or with `average` their mean."""
        axes = self.prepare(probes)
        if not (known := [axis for axis in axes if axis]):
            return [None] * len(probes)
        # einsum, unlike a matrix product, does not wake a pool of threads that would then fight the engine's.
        log_odds = np.einsum("pd,vd->pv", [axis.direction for axis in known], [view.vector for view in views])
        if not np.isfinite(log_odds).all():
            raise SetupError("The encoder gave values that are not numbers. Check its weights with `magda doctor`.")
        by_view = 0.5 + 0.5 * np.tanh(log_odds.astype(np.float64) / 2)
        probabilities = by_view.mean(1) if average else by_view.max(1)
        measured = map(Measurement, probabilities.tolist(), by_view.argmax(1).tolist(), known)
        return [next(measured) if axis else None for axis in axes]

    def heat_map(self, view: Embedding, axis: Axis) -> Vectors | None:
        """Smoothed patch similarities over the view's region."""
        if view.patches is None:
            return None
        grid, blur = np.einsum("rcd,d->rc", view.patches, axis.pointer), self.encoder.facts.map_blur
        smooth: Vectors = _gaussian(grid.shape[0], blur) @ grid @ _gaussian(grid.shape[1], blur).T
        return smooth


@cache
def _gaussian(size: int, sigma: float) -> Vectors:
    """A blur as a matrix, with the border reflected as SciPy does it."""
    cells = np.arange(size)
    images = np.stack([cells, -1 - cells, 2 * size - 1 - cells])
    weights = np.exp(-0.5 * ((cells[:, None, None] - images) / sigma) ** 2).sum(1)
    matrix: Vectors = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
    return matrix
