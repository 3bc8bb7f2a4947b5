"""Train the gate on frontal films, what can be made of them, and generated pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import save
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from magda.imaging.gate import FRONTAL_PROBABILITY, SIDE, Kind
from magda.imaging.gate_network import GateNetwork
from magda.imaging.phantom import Sketch
from magda.storage import write_atomically
from magda.training import scenes
from magda.training.compact.targets import labelled_films

DRAWN_SIDE = 112


def train_gate(data: Path, more: Sequence[Path], out: Path, steps: int, seed: int = 0) -> tuple[float, float]:
    """Write `gate.safetensors` into `out`. Returns the shares accepted and refused among altered validation films."""
    torch.manual_seed(seed)
    pictures = Pictures(_films(data, more, "train"), seed)
    network = GateNetwork(len(Kind))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.15)
    for _ in trange(steps, desc="Training the gate", mininterval=5, disable=None):
        batch, kinds = pictures.batch()
        (log_probabilities,) = network(batch.contiguous(memory_format=torch.channels_last))
        torch.autograd.backward(functional.cross_entropy(log_probabilities, kinds, label_smoothing=0.02))
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    weights = {name: value.contiguous() for name, value in network.state_dict().items()}
    write_atomically(out / "gate.safetensors", save(weights))

    validation = Pictures(_films(data, more, "val"), seed + 1)
    batches = [validation.batch() for _ in range(30)]
    batch = torch.cat([images for images, _ in batches])
    kinds = torch.cat([batch_kinds for _, batch_kinds in batches])
    with torch.no_grad():
        (log_probabilities,) = network.eval()(batch)
    accepted = (log_probabilities[:, 0].exp() >= FRONTAL_PROBABILITY).float()
    return float(accepted[kinds == 0].mean()), 1 - float(accepted[kinds != 0].mean())


def _films(data: Path, more: Sequence[Path], split: str) -> Tensor:
    films = []
    for case in labelled_films(data, more, split):
        with Image.open(case.image) as picture:
            films.append(np.asarray(picture.convert("L").resize((DRAWN_SIDE, DRAWN_SIDE), Image.Resampling.BILINEAR)))
    return torch.from_numpy(np.stack(films))[:, None]


class Pictures:
    def __init__(self, films: Tensor, seed: int) -> None:
        self.films = films / 255
        draw = Sketch(np.random.default_rng(seed), DRAWN_SIDE)
        plain = self.films[:, 0].numpy()
        others = [scenes.OTHER_SCENES[row % len(scenes.OTHER_SCENES)](draw, film) for row, film in enumerate(plain)]
        self.others = torch.tensor(np.stack(others), dtype=torch.float32)[:, None]
        laterals = [scenes.lateral(draw, film) for film in plain[::2]]
        self.laterals = torch.tensor(np.stack(laterals), dtype=torch.float32)[:, None]

    def batch(self) -> tuple[Tensor, Tensor]:
        """64 pictures in 0..255, and the index of each one's kind."""

        def chests(count: int) -> Tensor:
            return _add_opacities(_sample(self.films, count))

        half = DRAWN_SIDE // 2
        start = int(torch.randint(half, ()))
        corner = start // 2 + half // 4
        mirrored_axes = [3] if start % 2 else []
        groups = [
            (Kind.FRONTAL, chests(26)),
            (Kind.LATERAL, _sample(self.laterals, 6)),
            # One lung beside the spine is much like a lateral view.
            (Kind.LATERAL, _sample(self.films, 4).flip(mirrored_axes)[..., : half + start % 9]),
            (Kind.SIDEWAYS, chests(6).rot90(1, (2, 3))),
            (Kind.UPSIDE_DOWN, chests(3).flip(2)),
            (Kind.NEGATIVE, 1 - chests(3)),
            (Kind.OTHER, _sample(self.others, 12)),
            (Kind.OTHER, _sample(self.others, 1).rot90(start, (2, 3))),
            (Kind.OTHER, _sample(self.films, 1)[..., start : start + 42, corner : corner + 42]),
            (Kind.OTHER, _sample(self.films, 1)[..., half + 14 :, :]),  # the belly alone
            (Kind.OTHER, 1 - _sample(self.films, 1).rot90(1 + start % 3, (2, 3))),
        ]
        pictures = torch.cat([functional.interpolate(group, DRAWN_SIDE, mode="bilinear") for _, group in groups])
        kinds = [list(Kind).index(kind) for kind, group in groups for _ in group]
        pictures = _vary_exposure(pictures.clamp(0, 1))
        pictures = _reframe(pictures)
        pictures = _add_markers(pictures)
        return pictures * 255, torch.tensor(kinds)


def _sample(pool: Tensor, count: int) -> Tensor:
    return pool[torch.randint(len(pool), (count,))]


def _uniform(like: Tensor, low: float, high: float, chance: float = 1.0) -> Tensor:
    """One value a picture, which is zero except by `chance`."""
    shape = (len(like), 1, 1, 1)
    return torch.empty(shape).uniform_(low, high) * (torch.rand(shape) < chance)


def _smooth_noise(like: Tensor, cells: int, side: int, channels: int = 1) -> Tensor:
    return functional.interpolate(torch.randn(len(like), channels, cells, cells), side, mode="bilinear")


def _add_opacities(films: Tensor) -> Tensor:
    """Haze over the lungs, up to a white-out of one side."""
    across = torch.linspace(-1, 1, DRAWN_SIDE) * _uniform(films, -1, 1).sign()
    haze = _uniform(films, 0.2, 0.7, 0.4) * (2 * _smooth_noise(films, 6, DRAWN_SIDE) + 0.5).sigmoid()
    haze = torch.maximum(haze, _uniform(films, 0.5, 0.9, 0.1) * (12 * across).sigmoid())
    return films + haze * (0.8 - films).clamp(min=0) * (8 * films).clamp(max=1)


def _vary_exposure(pictures: Tensor) -> Tensor:
    """Other detectors and processing: flattened or harsh contrast, sharpening, uneven light and grain."""
    broad = functional.interpolate(functional.avg_pool2d(pictures, 14), DRAWN_SIDE, mode="bilinear")
    fine = functional.interpolate(functional.avg_pool2d(pictures, 4), DRAWN_SIDE, mode="bilinear")
    pictures = pictures + _uniform(pictures, 0, 1.2, 0.4) * (pictures - broad)
    pictures = pictures + _uniform(pictures, -0.5, 1.5, 0.5) * (pictures - fine)
    pictures = pictures.clamp(1e-3, 1) ** _uniform(pictures, -0.7, 0.9).exp()
    middle = pictures.mean((2, 3), keepdim=True)
    pictures = middle + (pictures - middle) * (1 + _uniform(pictures, -0.5, 1.5, 0.5))
    pictures = pictures + _uniform(pictures, 0, 0.1, 0.5) * _smooth_noise(pictures, 3, DRAWN_SIDE)
    return (pictures + _uniform(pictures, 0, 0.04, 0.3) * torch.randn_like(pictures)).clamp(0, 1)


def _reframe(pictures: Tensor) -> Tensor:
    """Tilt, shift, warp and mirror, leaving a black or white border or more of the body."""
    angle = _uniform(pictures, -0.12, 0.12) + _uniform(pictures, -0.25, 0.25, 0.25)
    zoom = _uniform(pictures, 0.78, 1.1) + _uniform(pictures, 0, 0.6, 0.25)
    across = zoom * _uniform(pictures, 0.88, 1.14) * _uniform(pictures, -1, 1).sign()
    down = zoom * _uniform(pictures, 0.88, 1.14)
    shift_x, shift_y = _uniform(pictures, -0.14, 0.14), _uniform(pictures, -0.16, 0.16)
    cos, sin = angle.cos(), angle.sin()
    affine = torch.cat([across * cos, -down * sin, shift_x, across * sin, down * cos, shift_y], 1)
    grid = functional.affine_grid(affine.view(-1, 2, 3), [len(pictures), 1, SIDE, SIDE], align_corners=False)
    grid = grid + (_uniform(pictures, 0, 0.04) * _smooth_noise(pictures, 4, SIDE, 2)).permute(0, 2, 3, 1)
    views = functional.grid_sample(pictures, grid, padding_mode="border", align_corners=False)
    outside = (grid[..., 0].abs().maximum(grid[..., 1].abs()) > 1)[:, None]
    has_border = _uniform(pictures, 0, 1) < 0.7
    border_shade = _uniform(pictures, 0, 1.5, 0.2).clamp(max=1)
    return torch.where(outside & has_border, border_shade, views)


def _add_markers(pictures: Tensor) -> Tensor:
    """Burned-in text, markers and blanked-out names."""
    for picture in pictures:
        count = int(torch.randint(4, ()))
        for top, left, height, width, style in torch.randint(SIDE, (count, 5)).tolist():
            patch = picture[0, top : top + 2 + height // 14, left : left + 3 + width // 4]
            patch.copy_(torch.rand_like(patch) if style % 2 else torch.full_like(patch, style % 4 // 2))
    return pictures
