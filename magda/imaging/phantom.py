"""Generated chest-like pictures: for an engine's check of itself, for examples and for tests."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from magda.imaging.radiograph import Radiograph, stretch

Canvas = NDArray[Any]


class Sketch:
    """Soft shapes on a square whose coordinates run from -1 to 1, with y downwards."""

    def __init__(self, random: np.random.Generator, side: int) -> None:
        self.random, self.side = random, side
        axis = np.linspace(-1, 1, side, dtype=np.float32)
        self.x, self.y = axis[None], axis[:, None]

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def oval(self, x: float, y: float, width: float, height: float, turn: float = 0, soft: float = 0.1) -> Canvas:
        cos, sin = np.float32(np.cos(turn)), np.float32(np.sin(turn))
        along, across = (self.x - x) * cos + (self.y - y) * sin, (self.y - y) * cos - (self.x - x) * sin
        shape: Canvas = np.clip((1 - np.hypot(along / width, across / height)) / soft + 0.5, 0, 1)
        return shape

    def clouds(self, cells: int) -> Canvas:
        """Smooth noise of unit spread, with this many bumps across."""
        noise = self.random.standard_normal((cells, cells), np.float32)
        return np.asarray(Image.fromarray(noise).resize((self.side, self.side), Image.Resampling.BICUBIC))


def phantom(seed: int, side: int = 512) -> Radiograph:
    draw = Sketch(np.random.default_rng(seed), side)
    between, x, y = draw.between, draw.x, draw.y
    apart, floor = between(0.33, 0.4), between(0.3, 0.6)
    body = np.maximum(draw.oval(0, 0.5, between(0.85, 0.98), 2), draw.oval(0, -0.55, 1.3, 0.35))
    body = np.maximum(body * (y > 0.22 * np.abs(x) - 0.98), draw.oval(0, -0.9, 0.3, 0.5))
    lungs = sum(
        draw.oval(way * apart, 0.1, between(0.3, 0.35), between(0.8, 0.9), -way * 0.14, 0.3)
        * (1 - draw.oval(way * 0.3, floor + 0.55 + way * 0.03, 0.58, 0.55, soft=0.08))
        for way in (-1, 1)
    )
    heart = draw.oval(between(0.06, 0.16), floor - 0.15, between(0.28, 0.42), between(0.28, 0.36), 0.5, 0.15)
    air = lungs * (1 - 0.85 * heart) * (1 - draw.oval(0, -0.2, between(0.12, 0.18), 1, soft=0.5))
    ribs = np.clip(2 * np.sin(between(30, 36) * (y - 0.9 * (np.abs(x) - 0.22) ** 2) + between(0, 6)), 0, 1)
    spine = draw.oval(0, 0, 0.09, 3, soft=0.6) * (0.1 + 0.02 * np.sin(45 * y))
    clavicles = sum(draw.oval(way * 0.42, -0.62, 0.36, 0.028, -way * 0.2, 0.5) for way in (-1, 1))
    vessels = np.exp(-8 * draw.clouds(22) ** 2) * np.exp(-4 * (np.abs(x) - 0.2) ** 2 - 3 * y**2)
    film = body * (0.62 + 0.16 * y - 0.22 * x**2 + spine + 0.09 * clavicles + 0.025 * draw.clouds(7))
    film += air * (between(0.05, 0.11) * ribs + 0.1 * vessels + 0.015 * draw.clouds(80) - between(0.34, 0.44))
    for _ in range(draw.random.integers(3)):
        size = between(0.05, 0.3)
        film += 0.22 * air * draw.oval(between(-0.6, 0.6), between(-0.5, 0.4), size, size, soft=between(0.2, 1))
    film = np.clip(film + between(0.002, 0.008) * draw.clouds(side), 0, 1) ** between(0.6, 1.2)
    return Radiograph(Image.fromarray(stretch(film)), (side, side))


def reframed_phantom(seed: int) -> Radiograph:
    """Framed and exposed at random, so that a dozen differ about as much as a dozen real films do."""
    random = np.random.default_rng(seed)
    top, left, bottom, right = random.integers(1, 130, 4)
    pixels = np.asarray(phantom(seed, 700).picture)[top:-bottom, left:-right] ** random.uniform(0.6, 1.6)
    return Radiograph(picture := Image.fromarray(stretch(pixels)), picture.size)
