"""Random changes that make well-taken films of the fairly healthy look like all the others.

Films are (count, 1, SIDE, SIDE) and masks (count, 3, any, any), both in 0..1.
"""

import torch
from torch import Tensor
from torch.nn import functional

from magda.tools.anatomy.network import mirror_organs
from magda.tools.anatomy.tool import GRID, SIDE

COARSE = SIDE // 4  # Smooth fields are made at this size, to save time.
ACROSS = torch.linspace(-1, 1, COARSE).view(1, 1, 1, -1)
DOWN = ACROSS.transpose(2, 3)


def altered(films: Tensor, masks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The changed films, their masks at the network's grid, and which of them are now mirrored."""
    # A white label can leave the chest itself in the lowest third of the range.
    brightest = _blurred(_shrunk(films), 1.5).amax((2, 3), keepdim=True)
    films = (0.9 * films / (brightest + 1e-3)).clamp(max=1)
    films = _swap_corners(films, masks)
    # Some films keep their own look: the exact borders are learnt from those.
    spared = _chance(films, 0.3)
    harder = _bold_ribs(sicken(films, masks), masks)
    films = torch.where(spared, films, harder)
    films, masks = reframe(films, masks)
    films = _clutter(films)
    films = torch.where(spared, films, expose(films))
    mirrored = _chance(films, 0.5)
    films = torch.where(mirrored, films.flip(3), films)
    masks = torch.where(mirrored, mirror_organs(masks), masks)
    return films, masks, mirrored.flatten()


def sicken(films: Tensor, masks: Tensor) -> Tensor:
    """Paint fluid, consolidation and white-outs, which hide the lung's edge as real ones do."""
    masks = _shrunk(masks)
    lungs = masks[:, :2]
    # Opaque lung is about as bright as the heart, and darker towards the apex and the chest wall.
    small = _shrunk(films)
    heart_shade = _mean_within(small, masks[:, 2:])
    tissue = _blurred((1 - lungs.sum(1, keepdim=True)).clamp(min=0) ** 4, 1) + 1e-3
    surroundings = _blurred(small * tissue, 5) / _blurred(tissue, 5)
    shade = torch.lerp(surroundings, heart_shade, _uniform(films, 0.1, 0.7)) + 0.015 * _clouds(films, 7)

    opacity = torch.zeros_like(small)
    shared = _chance(films, 0.15)  # Oedema and effusions often take both lungs.
    for lung in lungs.split(1, dim=1):
        height = (DOWN - _mean_within(DOWN, lung)) / _mean_within((DOWN - _mean_within(DOWN, lung)).abs(), lung)
        meniscus = _uniform(films, 0, 1.2) * ACROSS.abs() + 0.15 * _clouds(films, 5)
        fluid = (_uniform(films, 1.5, 8) * (height + meniscus - _uniform(films, -0.8, 1.8))).sigmoid()
        patches = (2.5 * _clouds(films, 8) + _clouds(films, 24) + _uniform(films, -2, 3)).sigmoid()
        fluid = fluid * _chance(films, 0.16)
        patches = patches * _uniform(films, 0.5, 1) * (shared | _chance(films, 0.12))
        white_out = _uniform(films, 0.8, 1.15).clamp(max=1) * _chance(films, 0.06)
        reach = (5 * _blurred(lung, 2)).clamp(max=1)  # past the lung's edge, so that no dark rim gives it away
        opacity = opacity.maximum(reach * fluid.maximum(patches).maximum(white_out))

    ribs = (films - _grown(small)).clamp(-0.04, 0.04) * _uniform(films, 0.1, 0.7)
    opaque = _grown(shade.maximum(small)) + ribs
    return torch.lerp(films, opaque, _grown(opacity))


def reframe(films: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """Tilt, stretch, shift and warp, at times so far that lung leaves the picture."""
    angle = _uniform(films, -0.1, 0.1) + _uniform(films, -0.25, 0.25) * _chance(films, 0.25)
    zoom = _uniform(films, 0.78, 1.12) + _uniform(films, 0, 0.45) * _chance(films, 0.12)
    across = zoom * _uniform(films, 0.85, 1.15)
    down = zoom * _uniform(films, 0.85, 1.15)
    far = 1 + 2 * _chance(films, 0.2)
    x = across * (ACROSS * angle.cos() - DOWN * angle.sin()) + far * _uniform(films, -0.09, 0.09)
    y = down * (ACROSS * angle.sin() + DOWN * angle.cos()) + far * _uniform(films, -0.12, 0.1)
    warp = _uniform(films, 0, 0.05)
    points = torch.cat([x + warp * _clouds(films, 5), y + warp * _clouds(films, 5)], 1)
    points = _grown(points * (1 - 1 / COARSE))
    grid = points.permute(0, 2, 3, 1)
    views = functional.grid_sample(films, grid, padding_mode="border", align_corners=False)
    outside = points.abs().amax(1, keepdim=True) > 1
    border = _uniform(films, 0, 1.5).clamp(max=1) * _chance(films, 0.2)
    views = torch.where(outside & _chance(films, 0.6), border, views)
    mask_grid = functional.avg_pool2d(points, SIDE // GRID).permute(0, 2, 3, 1)
    return views, functional.grid_sample(masks, mask_grid, align_corners=False)


def expose(films: Tensor) -> Tensor:
    """Other detectors and processing: flat or harsh contrast, sharpening or blur, uneven light and grain."""
    small = _shrunk(films)
    broad = _grown(_blurred(small, 4))
    sharpening = _uniform(films, -0.5, 1.5) * _chance(films, 0.5)
    equalising = _uniform(films, -0.3, 1.2) * _chance(films, 0.4)
    films = films + sharpening * (films - _grown(small)) + equalising * (films - broad)
    films = (films.clamp(1e-3, 1).log() * _uniform(films, -0.7, 0.7).exp()).exp()
    middle = films.mean((2, 3), keepdim=True)
    films = middle + (films - middle) * (1 + _uniform(films, -0.5, 1) * _chance(films, 0.4))
    films = films + _grown(_uniform(films, 0, 0.08) * _chance(films, 0.5) * _clouds(films, 3))
    grain = _uniform(films, 0, 0.03) * _chance(films, 0.3) * torch.randn(SIDE, SIDE)
    return (films + grain).clamp(0, 1)


def no_chest(films: Tensor, masks: Tensor) -> Tensor:
    """Pictures in which nothing should be outlined: clouds, turned films, and slices drawn as CT shows them."""
    lungs = masks[:, :2].sum(1, keepdim=True)
    vessels = _uniform(films, 0, 0.7) * (_clouds(films, 70, SIDE) > _uniform(films, 1, 1.8))
    haze = _uniform(films, 0, 0.4) * _clouds(films, 10, SIDE).clamp(0, 1)
    fat = _uniform(films, 0, 0.15) * (4 * _clouds(films, 18, SIDE)).tanh()
    air = (6 * (lungs - 0.5)).sigmoid()
    slices = torch.lerp(_uniform(films, 0.5, 0.95) + fat, _uniform(films, 0, 0.25) + vessels + haze, air)
    clouds = 0.5 + 0.2 * _clouds(films, int(2 ** (1 + 5 * torch.rand(()))), SIDE)
    turned = films.rot90(int(torch.randint(1, 4, ())), (2, 3))
    pictures = torch.where(_chance(films, 0.5), slices, torch.where(_chance(films, 0.5), clouds, turned))
    return expose(reframe(pictures.clamp(0, 1), masks)[0])


def _swap_corners(films: Tensor, masks: Tensor) -> Tensor:
    """Side markers sit above the shoulders. Moving them leaves only the anatomy to tell a mirrored film by."""
    lungs = _shrunk(masks[:, :2].sum(1, keepdim=True))
    clear = 1 - (8 * _blurred(lungs + lungs.flip(3), 2)).clamp(max=1)
    corners = (20 * (ACROSS.abs() - 0.35)).sigmoid() * (10 * (-0.2 - DOWN)).sigmoid()
    return torch.lerp(films, films.flip(3), _grown(corners * clear * _chance(films, 0.5)))


def _bold_ribs(films: Tensor, masks: Tensor) -> Tensor:
    """A small child's ribs are as bright as the lung's edge, and an outline must not follow them."""
    chest = _shrunk(masks.sum(1, keepdim=True))
    outwards = (ACROSS - _mean_within(ACROSS, chest)).abs()
    arcs = DOWN - _uniform(films, 0.2, 1.6) * (outwards - _uniform(films, 0.1, 0.3)) ** 2
    phase = _uniform(films, 30, 55) * arcs + _uniform(films, 0, 6) + 0.5 * _clouds(films, 4)
    strength = _uniform(films, 0.1, 0.5) * _chance(films, 0.2) * (2.5 * _blurred(chest, 1.2)).clamp(max=1)
    return films + _grown(strength) * (2 * _grown(phase).sin()).clamp(0, 1) * (1 - films)


def _clutter(films: Tensor) -> Tensor:
    """Labels, blanked-out names and devices."""
    for film in films:
        for top, left, height, width, style in torch.randint(SIDE, (int(torch.randint(4, ())), 5)).tolist():
            patch = film[0, top : top + 2 + height // 10, left : left + 2 + width // 8]
            patch.copy_((torch.rand_like(patch), 0 * patch, patch + 0.3)[style % 3])
    return films


def _uniform(like: Tensor, low: float, high: float) -> Tensor:
    return torch.empty(len(like), 1, 1, 1).uniform_(low, high)


def _chance(like: Tensor, chance: float) -> Tensor:
    return _uniform(like, 0, 1) < chance


def _clouds(like: Tensor, cells: int, side: int = COARSE) -> Tensor:
    return functional.interpolate(torch.randn(len(like), 1, cells, cells), side, mode="bicubic")


def _mean_within(values: Tensor, mask: Tensor) -> Tensor:
    return ((values * mask).sum((2, 3), keepdim=True) + 1e-3) / (mask.sum((2, 3), keepdim=True) + 1e-3)


def _shrunk(pictures: Tensor) -> Tensor:
    return functional.avg_pool2d(pictures, SIDE // COARSE)


def _grown(fields: Tensor) -> Tensor:
    return functional.interpolate(fields, SIDE, mode="bilinear")


def _blurred(fields: Tensor, cells: float) -> Tensor:
    """A Gaussian blur, as two small products of matrices."""
    places = torch.arange(COARSE)
    kernel = (-0.5 * ((places[:, None] - places) / cells) ** 2).clamp(min=-30).softmax(1)
    return kernel @ fields @ kernel.T
