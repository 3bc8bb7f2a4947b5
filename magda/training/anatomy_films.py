"""The films that the anatomy network learns from: a few with outlines, and many without."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from magda.datasets import read_dataset, sample
from magda.errors import InputError
from magda.imaging.phantom import phantom, reframed_phantom
from magda.imaging.radiograph import Radiograph
from magda.imaging.reader import read_radiograph
from magda.tools.anatomy.tool import SIDE, anatomy_input

MOST_FILMS = 2000  # of each set without outlines: every round outlines them all again
FIRST_PHANTOM = 10_000  # Tests and the engines' checks use the seeds below.
# The split of each film in a run of ten, in the order of their names.
SPLITS = ("train", "train", "val", "train", "test", "train", "train", "train", "train", "test")


def outlined_paths(root: Path, split: str) -> list[Path]:
    paths = sorted((root / "images").glob("[!.]*.*"))
    if len(paths) < len(SPLITS):
        raise InputError(f"{root} needs {len(SPLITS)} films or more in images/, each with its mask in masks/.")
    return [path for row, path in enumerate(paths) if SPLITS[row % len(SPLITS)] == split]


def read_film(path: Path) -> Radiograph:
    try:
        return read_radiograph(path.read_bytes())
    except (InputError, OSError) as error:
        raise InputError(f"{path} cannot be read. {error}") from None


def read_mask(film_path: Path) -> NDArray[np.bool_]:
    """(rows, columns, 3): the patient's right lung, the left lung and the heart."""
    path = film_path.parents[1] / "masks" / f"{film_path.stem}.png"
    colours = "It must show the right lung red, the left green and the heart blue."
    try:
        mask = np.asarray(Image.open(path).convert("RGB")) > 127
    except OSError:
        raise InputError(f"{path} is missing or is no picture. {colours}") from None
    has_each_colour_alone = all((mask[..., channel] & (mask.sum(2) == 1)).any() for channel in range(3))
    if not has_each_colour_alone:
        raise InputError(f"{path} lacks an organ. {colours}")
    # A few masks carry the lung on behind the heart; most do not.
    mask[..., :2] &= ~mask[..., 2:]
    return mask


def outlined_films(root: Path, split: str) -> tuple[Tensor, Tensor]:
    """Films (count, 1, SIDE, SIDE) and their masks (count, 3, SIDE, SIDE), both in 0..255."""
    films, masks = [], []
    for path in outlined_paths(root, split):
        film = read_film(path)
        mask = Image.fromarray(read_mask(path) * np.uint8(255))
        films.append(anatomy_input(film))
        masks.append(mask.resize((SIDE, SIDE), Image.Resampling.BILINEAR, film.exposed.in_pixels(mask.size)))
    return torch.from_numpy(np.stack(films)), torch.from_numpy(np.array(masks)).permute(0, 3, 1, 2)


def plain_films(root: Path) -> Tensor:
    """The training split of any data set that magda reads."""
    cases = sample(read_dataset(root, "train"), MOST_FILMS).cases
    return _stacked(read_film(case.images[0]) for case in cases)


def phantoms(count: int) -> Tensor:
    seeds = range(FIRST_PHANTOM, FIRST_PHANTOM + count)
    return _stacked(phantom(seed, 256) if seed % 3 else reframed_phantom(seed) for seed in seeds)


def _stacked(films: Iterable[Radiograph]) -> Tensor:
    return torch.from_numpy(np.stack([anatomy_input(film) for film in films]))
