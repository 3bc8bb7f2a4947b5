"""Random views of films, as other machines and other radiographers would give."""

import torch
from torch import Tensor
from torch.nn import functional

from magda.tools.compact.dinov2 import PATCH
from magda.training.compact.examples import Examples

FITTED_SHARE = 0.8  # The rest are whole films, which the network gets where the lungs cannot be found.


def uniform(like: Tensor, low: float, high: float) -> Tensor:
    """One value for each film, as (batch, 1, 1, 1)."""
    return torch.empty(len(like), 1, 1, 1, device=like.device).uniform_(low, high)


def smooth_noise(like: Tensor, cells: int) -> Tensor:
    noise = torch.randn(len(like), 1, cells, cells, device=like.device)
    return functional.interpolate(noise, like.shape[2:], mode="bilinear")


def resized(films: Tensor, side: int) -> Tensor:
    return functional.interpolate(films, side, mode="bilinear", antialias=True)


def plain_views(batch: Examples, side: int) -> Tensor:
    """As the tool sees each film."""
    identity = torch.eye(2, 3, device=batch.films.device).expand(len(batch), 2, 3)
    grid = _grid(batch.views[:, 1], identity, batch.films.shape[2])
    return resized(functional.grid_sample(batch.films / 255, grid, padding_mode="border", align_corners=False), side)


def random_views(batch: Examples, side: int) -> tuple[Tensor, Tensor]:
    """The views, and the share of each patch inside a box as (batch, patches, 14)."""
    films = batch.films / 255
    is_fitted = uniform(films, 0, 1).view(-1, 1) < FITTED_SHARE
    regions = torch.where(is_fitted, batch.views[:, 1], batch.views[:, 0])
    grid = _grid(regions, _random_affine(films), films.shape[2])
    views = functional.grid_sample(_exposed_otherwise(films), grid, align_corners=False)
    masks = functional.grid_sample(batch.boxes.float(), grid[:, 2::4, 2::4], align_corners=False)
    return resized(views, side), functional.adaptive_avg_pool2d(masks, side // PATCH).flatten(2).transpose(1, 2)


def _random_affine(films: Tensor) -> Tensor:
    angle = uniform(films, -0.15, 0.15)
    zoom = uniform(films, -0.12, 0.08).exp()
    aspect = uniform(films, -0.05, 0.05).exp()
    mirror = uniform(films, -1, 1).sign()
    shift_x, shift_y = uniform(films, -0.07, 0.07), uniform(films, -0.07, 0.07)
    across, down = zoom * aspect * mirror, zoom / aspect
    cos, sin = angle.cos(), angle.sin()
    return torch.cat([across * cos, -down * sin, shift_x, across * sin, down * cos, shift_y], 1).view(-1, 2, 3)


def _grid(regions: Tensor, affine: Tensor, side: int) -> Tensor:
    """Where each pixel of a view lies on its film, from -1 to 1."""
    grid = functional.affine_grid(affine, [len(affine), 1, side, side], align_corners=False)
    starts, ends = regions.view(-1, 1, 1, 4).chunk(2, 3)
    return grid * (ends - starts) + (starts + ends - 1)


def _exposed_otherwise(films: Tensor) -> Tensor:
    films = films ** uniform(films, -0.4, 0.4).exp()
    is_coarse = uniform(films, 0, 1) < 0.12  # Or a set of small pictures would be known by its blur.
    films = torch.where(is_coarse, resized(resized(films, 224), films.shape[2]), films)
    detail = films - functional.avg_pool2d(films, 3, 1, 1, count_include_pad=False)
    broad = resized(resized(films, 16), films.shape[2])
    films = films + uniform(films, -0.4, 1.2) * detail + uniform(films, -0.15, 0.35) * (films - broad)
    return films + uniform(films, -0.01, 0.01).clamp(min=0) * torch.randn_like(films)
