"""Blurring a heat map without SciPy, whose import would slow every start."""

from functools import cache

import numpy as np

from magda.tools.protocol import Vectors


def blurred(grid: Vectors, sigma: float) -> Vectors:
    """`sigma` is in cells."""
    rows, columns = grid.shape
    smooth: Vectors = _gaussian(rows, sigma) @ grid @ _gaussian(columns, sigma).T
    return smooth


@cache
def _gaussian(size: int, sigma: float) -> Vectors:
    """A blur as a matrix, with the border reflected as SciPy does it."""
    cells = np.arange(size)
    reflections = np.stack([cells, -1 - cells, 2 * size - 1 - cells])
    weights = np.exp(-0.5 * ((cells[:, None, None] - reflections) / sigma) ** 2).sum(1)
    matrix: Vectors = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
    return matrix
