"""A decoded film, whatever file it came from."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from magda import limits
from magda.errors import LimitError

if TYPE_CHECKING:
    from pydicom import Dataset

# Larger films are shrunk early, but not below twice what any encoder looks at.
KEPT_SIDE = 1024


class Region(NamedTuple):
    """A box as fractions of the film's width and height."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    def in_pixels(self, size: tuple[int, int]) -> tuple[float, float, float, float]:
        return self.left * size[0], self.top * size[1], self.right * size[0], self.bottom * size[1]

    def flipped(self) -> Region:
        """The same box in the film's mirror image."""
        return Region(1 - self.right, self.top, 1 - self.left, self.bottom)


@dataclass(frozen=True)
class Radiograph:
    picture: Image.Image  # 8-bit grey over the whole range, bone white, not mirrored; may be shrunk
    size: tuple[int, int]  # the original's width and height
    tags: Dataset | None = None  # a DICOM source without its pixels

    def tag(self, keyword: str) -> str:
        """A DICOM value as text; empty where it is missing or malformed."""
        try:
            value = self.tags.get(keyword) if self.tags is not None else None
        except Exception:  # pydicom parses a value when it is first read, and fails in many ways.
            return ""
        return "" if value is None else str(value).strip()

    @property
    def mirrored(self) -> bool:
        """True where the file has the patient's right on the right, so that `picture` is its mirror image.

        PatientOrientation names the directions of rows and columns (PS3.3 C.7.6.1.1.1). If it says that the feet
        are not at the bottom, either the gate refuses the film or the tag is wrong and says nothing of the sides.
        """
        directions = re.findall("[A-Z]+", self.tag("PatientOrientation").upper())
        main = [direction[0] for direction in directions if re.fullmatch("[APRLHF]{1,3}", direction)]
        return main in (["R", "F"], ["R"])

    @property
    def stored_picture(self) -> Image.Image:
        """The picture the way round that the file holds it."""
        return ImageOps.mirror(self.picture) if self.mirrored else self.picture

    @cached_property
    def thumbnail(self) -> Image.Image:
        return self.picture.reduce(max(1, min(self.picture.size) // 192))

    @cached_property
    def exposed(self) -> Region:
        """The film without plain borders, even if they carry burned-in labels."""
        pixels = np.asarray(self.thumbnail)
        rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        border = int(np.bincount(rim).argmax())
        content = (pixels < border - 3) | (pixels > border + 3)
        left, right = _longest_run(content.mean(0))
        top, bottom = _longest_run(content.mean(1))
        return Region(left, top, right, bottom)


def _longest_run(shares: NDArray[np.float64]) -> tuple[float, float]:
    edges = np.flatnonzero(np.diff(shares > 0.25 * shares.max(), prepend=False, append=False)).reshape(-1, 2)
    start, end = max(edges / len(shares), key=lambda run: run[1] - run[0], default=(0, 0))
    return (float(start), float(end)) if end - start > 0.25 else (0.0, 1.0)


def check_size(width: int, height: int) -> None:
    if width * height > limits.PIXELS:
        raise LimitError(
            f"The image has {width} x {height} pixels; the limit is {limits.PIXELS // 10**6} megapixels. Shrink it."
        )


def to_grey(pixels: NDArray[Any]) -> NDArray[Any]:
    """Drop alpha and mix colours, keeping the bit depth."""
    if pixels.ndim == 2:
        return pixels
    if pixels.shape[2] < 3:
        return pixels[..., 0]
    if pixels.dtype == np.uint8:
        return np.asarray(Image.fromarray(pixels).convert("L"))
    return pixels[..., 1]  # Green carries most of the brightness, and deep colour films are grey anyway.


def stretch(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Map the values' range onto 0..255.

    8 bits are truncated, as BioViL-T's reference does. Deeper values are rounded: truncating would turn the least
    difference between two exports of one film into a whole level of noise.
    """
    low, high = float(values.min()), float(values.max())
    return np.asarray((values - low) / (high - low or 1) * 255 + 0.5 * (values.dtype != np.uint8)).astype(np.uint8)


def paint(
    pixels: NDArray[Any], low: float, high: float, shades_of: Callable[[NDArray[Any]], NDArray[np.uint8]] = stretch
) -> Image.Image:
    """The picture in which each value from `low` to `high` has its shade, and any other has the nearer end's."""
    if pixels.dtype.kind not in "iu" or pixels.itemsize > 2:
        return Image.fromarray(shades_of(pixels.clip(low, high)))
    # There are far fewer levels to transform than pixels.
    levels = np.arange(int(low), int(high) + 1).astype(pixels.dtype)
    possible = np.arange(256**pixels.itemsize).astype(pixels.dtype).astype(int)
    table = shades_of(levels).take(possible - int(low), mode="clip")
    if pixels.dtype == np.uint8:
        picture = Image.fromarray(pixels)
        return picture if np.array_equal(table, np.arange(256)) else picture.point(table.tolist())
    painted = np.empty(pixels.shape, np.uint8)
    for top in range(0, len(pixels), 64):  # By strips, since indexing widens every pixel to 64 bits.
        table.take(pixels[top : top + 64], out=painted[top : top + 64], mode="wrap")
    return Image.fromarray(painted)


def shrunk(picture: Image.Image) -> Image.Image:
    factor = min(picture.size) // KEPT_SIDE
    return picture.reduce(factor) if factor > 1 else picture
