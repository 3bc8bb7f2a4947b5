"""The anatomy tool's small U-Net."""

from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

# Channels at each scale, from a half of the picture's side to a thirty-second.
WIDTHS = (16, 48, 64, 96, 128)


class AnatomyNetwork(nn.Module):
    """Grey pictures (batch, 1, side, side) in 0..255 to two sets of log-odds.

    The first is (batch, 3, side / 2, side / 2): the lung on the picture's left, the lung on its right, and the heart.
    The second is (batch, 1): that the picture is mirrored.
    """

    def __init__(self) -> None:
        super().__init__()
        scales = list(pairwise(WIDTHS))
        self.stem = _convolution(1, WIDTHS[0], kernel=4, stride=2)
        self.down = nn.ModuleList(
            nn.Sequential(_convolution(fine, coarse, stride=2), _convolution(coarse, coarse)) for fine, coarse in scales
        )
        self.whole_chest = nn.Sequential(_convolution(WIDTHS[-1], WIDTHS[-1]), _convolution(WIDTHS[-1], WIDTHS[-1]))
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in reversed(scales))
        self.up = nn.ModuleList(_convolution(fine, fine) for fine, _ in reversed(scales))
        self.organs = nn.Conv2d(WIDTHS[0], 3, 1)
        self.mirrored = nn.Linear(WIDTHS[-1], 1)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        centred = pictures - pictures.mean((2, 3), keepdim=True)
        spread = centred.square().mean((2, 3), keepdim=True).sqrt()
        scales = [self.stem(centred / (spread + 2))]
        for down in self.down:
            scales.append(down(scales[-1]))
        features = scales.pop()
        # An opaque lung can be placed only from the rest of the chest.
        features = features + self.whole_chest(features)
        mirrored = self.mirrored(features.mean((2, 3)))
        for narrow, up in zip(self.narrow, self.up, strict=True):
            features = up(scales.pop() + functional.interpolate(narrow(features), scale_factor=2.0))
        return self.organs(features), mirrored


class BothWays(nn.Module):
    """The mean of what the network finds in a picture and in its mirror image, so that both get the same measures."""

    def __init__(self, network: AnatomyNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        organs, mirrored = self.network(torch.cat([pictures, pictures.flip(3)]))
        direct_organs, reflected_organs = organs.chunk(2)
        direct_mirrored, reflected_mirrored = mirrored.chunk(2)
        return (direct_organs + mirror_organs(reflected_organs)) / 2, (direct_mirrored - reflected_mirrored) / 2


def mirror_organs(maps: Tensor) -> Tensor:
    """The lungs are told apart by their side of the picture, so they change channels."""
    return maps.flip(3)[:, [1, 0, 2]]


def _convolution(before: int, after: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(before, after, kernel, stride, padding=1, bias=False), nn.BatchNorm2d(after), nn.ReLU(inplace=True)
    )


def load_network(weights: Path) -> AnatomyNetwork:
    network = AnatomyNetwork()
    network.load_state_dict(load_file(weights))
    return network.eval()
