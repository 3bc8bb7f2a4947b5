"""Mark some of a network's convolutions for 8 bits, in the form that OpenVINO runs as integer arithmetic."""

import copy
import re

import torch
from torch import Tensor, nn

# Real films have sharper edges than generated ones, and so higher peaks.
HEADROOM = 1.6
# A channel that was quiet on the generated films may not be on real ones.
QUIETEST = 0.15


class _EightBit(nn.Module):
    """A convolution whose input is never negative. `peaks` and `means` are those of each input channel."""

    def __init__(self, layer: nn.Conv2d, peaks: Tensor, means: Tensor) -> None:
        super().__init__()
        # Quiet channels would get only a few of the 256 levels. They are raised halfway, and their weights lowered.
        gains = (peaks / peaks.max()).clamp(min=QUIETEST).rsqrt()
        self.layer, self.step = layer, HEADROOM * float(peaks.max()) / 255
        self.gains = nn.Buffer(gains.view(1, -1, 1, 1))
        self.weight = nn.Buffer(layer.weight / self.gains)
        self.steps = nn.Buffer(self.weight.abs().amax((1, 2, 3)).clamp(min=1e-12) / 127)
        self.zeros = nn.Buffer(torch.zeros(len(self.steps), dtype=torch.int32))
        # Rounded weights shift every output the same way, which no later averaging would undo.
        shift = (self.weight - self._weight()).sum((2, 3)) @ (means * gains)
        self.bias = nn.Buffer(shift if layer.bias is None else shift + layer.bias)

    def _weight(self) -> Tensor:
        return torch.fake_quantize_per_channel_affine(self.weight, self.steps, self.zeros, 0, -127, 127)

    def forward(self, values: Tensor) -> Tensor:
        rounded = torch.fake_quantize_per_tensor_affine(values * self.gains, self.step, 0, 0, 255)
        return nn.functional.conv2d(rounded, self._weight(), self.bias, self.layer.stride, self.layer.padding)


@torch.no_grad()
def quantised(network: nn.Module, pattern: str, samples: list[Tensor]) -> nn.Module:
    """A copy in which the convolutions named by `pattern` are rounded, to ranges seen on `samples`."""
    network = copy.deepcopy(network)
    layers = {
        name: each for name, each in network.named_modules() if isinstance(each, nn.Conv2d) and re.search(pattern, name)
    }
    seen: dict[nn.Module, list[tuple[Tensor, Tensor]]] = {layer: [] for layer in layers.values()}
    hooks = [
        layer.register_forward_pre_hook(
            lambda layer, given: seen[layer].append((given[0].amax((0, 2, 3)), given[0].mean((0, 2, 3))))
        )
        for layer in layers.values()
    ]
    for sample in samples:
        network(sample)
    for hook, (name, layer) in zip(hooks, layers.items(), strict=True):
        hook.remove()
        peaks, means = map(torch.stack, zip(*seen[layer], strict=True))
        network.set_submodule(name, _EightBit(layer, peaks.amax(0), means.mean(0)).eval())
    return network
