"""The gate's small convolutional network."""

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, nn

# Channels and stride of each layer. Together they reduce a side of 96 to 3.
LAYERS = ((16, 2), (32, 2), (32, 1), (64, 2), (64, 1), (96, 2), (128, 2))


class GateNetwork(nn.Module):
    """Grey pictures (batch, 1, 96, 96) in 0..255 to the log-probability of each kind of picture."""

    def __init__(self, kinds: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        before = 1
        for channels, stride in LAYERS:
            self.layers.extend([nn.Conv2d(before, channels, 3, stride, 1, bias=False), nn.BatchNorm2d(channels)])
            self.layers.append(nn.ReLU())
            before = channels
        self.layers.extend([nn.Flatten(), nn.Dropout(0.2), nn.Linear(9 * before, kinds), nn.LogSoftmax(1)])

    def forward(self, pictures: Tensor) -> tuple[Tensor]:
        centred = pictures - pictures.mean((2, 3), keepdim=True)
        return (self.layers(centred / (centred.square().mean((2, 3), keepdim=True).sqrt() + 2)),)


def load_gate(weights: Path, kinds: int) -> GateNetwork:
    network = GateNetwork(kinds)
    network.load_state_dict(load_file(weights))
    return network.eval()
