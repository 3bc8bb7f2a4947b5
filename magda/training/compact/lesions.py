"""Draw nodules, masses and pneumothoraces into real films. Real ones are few, and their labels say not where."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from magda.datasets import nih
from magda.training.compact.examples import BOX_GRID, Examples
from magda.training.compact.targets import ANY_FINDING, SURE
from magda.training.compact.views import smooth_noise, uniform

NODULE, MASS, PNEUMOTHORAX = (nih.LABELS.index(label) for label in ("Nodule", "Mass", "Pneumothorax"))
SHARES = {NODULE: 0.1, MASS: 0.04, PNEUMOTHORAX: 0.06}  # of the films that get each


def with_lesions(batch: Examples) -> Examples:
    films, targets, boxes = batch.films / 255, batch.targets.clone(), batch.boxes.clone()
    has_lungs = batch.lungs.flatten(1).any(1).cpu()
    for label, share in SHARES.items():
        rows = (has_lungs & (torch.rand(len(batch)) < share)).nonzero()[:, 0].to(films.device)
        if len(rows):
            lungs = functional.interpolate(batch.lungs[rows].float(), films.shape[2:], mode="bilinear")
            films[rows], place = _drawn(label, films[rows], lungs)
            boxes[rows, label] |= functional.adaptive_max_pool2d(place, BOX_GRID)[:, 0] > 0.2
            targets[rows, label], targets[rows, ANY_FINDING] = SURE, 1
    return replace(batch, films=255 * films, targets=targets, boxes=boxes)


def _drawn(label: int, films: Tensor, lungs: Tensor) -> tuple[Tensor, Tensor]:
    """The films, and where the lesion is in each."""
    if label == NODULE:
        return _ball(films, lungs, uniform(films, 0.012, 0.034), uniform(films, 0.14, 0.38))
    if label == MASS:
        return _ball(films, lungs, uniform(films, 0.04, 0.09), uniform(films, 0.3, 0.6))
    return _pneumothorax(films, lungs)


def _ball(films: Tensor, lungs: Tensor, radius: Tensor, density: Tensor) -> tuple[Tensor, Tensor]:
    """The shadow of a lumpy ball somewhere in the lungs. `radius` is a share of the film's side."""
    side = films.shape[2]
    centre = (lungs.amax(1) * torch.rand_like(films[:, 0])).flatten(1).argmax(1).view(-1, 1, 1, 1)
    steps = torch.arange(side, device=films.device)
    across, down = (steps - centre % side) / side, (steps[:, None] - centre // side) / side
    stretch = uniform(films, 0.82, 1.22)
    lumps = smooth_noise(films, 20) + 0.6 * smooth_noise(films, 60)
    distance = torch.hypot(across * stretch, down / stretch) / radius * (1 + uniform(films, 0.03, 0.2) * lumps)
    thickness = _blurred((1 - distance**2).clamp(min=0) ** uniform(films, 0.4, 1.2), 3)
    return films + density * thickness * (0.95 - films).clamp(min=0), thickness


def _pneumothorax(films: Tensor, lungs: Tensor) -> tuple[Tensor, Tensor]:
    """One lung shrinks towards its hilum. Beyond its thin edge the chest is darker, and has no vessels."""
    lung = _blurred(torch.where(uniform(films, 0, 1) < 0.5, lungs[:, :1], lungs[:, 1:]), 9)
    steps = torch.linspace(-1, 1, films.shape[2], device=films.device)
    both = lungs.sum(1, keepdim=True) + 1e-6
    middle_x = (both * steps).sum((2, 3), keepdim=True) / both.sum((2, 3), keepdim=True)
    base_y = (both * steps[:, None]).sum((2, 3), keepdim=True) / both.sum((2, 3), keepdim=True) + 0.4
    across, down, zero = uniform(films, 1.0, 1.25), uniform(films, 1.05, 1.3), uniform(films, 0, 0)
    affine = torch.cat([across, zero, middle_x * (1 - across), zero, down, base_y * (1 - down)], 1)
    grid = functional.affine_grid(affine.view(-1, 2, 3), list(films.shape), align_corners=False)
    shrunk = _blurred(functional.grid_sample(lung, grid, align_corners=False), 9)
    outer = ((steps - middle_x).abs() * 8 - 0.8).clamp(0, 1) * ((base_y - 0.3 - steps[:, None]) * 5).clamp(0, 1)
    air = lung * outer * (30 * (0.5 - shrunk)).sigmoid()
    edge = lung * outer * (-(((shrunk - 0.5) / 0.08) ** 2)).exp()
    without_vessels = functional.max_pool2d(-functional.max_pool2d(-films, 5, 1, 2), 5, 1, 2)
    emptied = _blurred(without_vessels, 3) * uniform(films, 0.8, 0.97) + 0.005 * torch.randn_like(films)
    return (torch.lerp(films, emptied, air) + uniform(films, 0.015, 0.06) * edge).clamp(0, 1), air + edge


def _blurred(pictures: Tensor, width: int) -> Tensor:
    return functional.avg_pool2d(pictures, width, 1, width // 2, count_include_pad=False)
