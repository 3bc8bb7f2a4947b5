"""Mark some of a network's convolutions for 8 bits, in the form that OpenVINO runs as integer arithmetic."""

import copy
import re
from collections import defaultdict

import torch
from torch import Tensor, nn

# Real films have sharper edges than generated ones, and so higher peaks.
HEADROOM = 1.25
# A channel that had low peaks on the generated films may have higher ones on real films.
MIN_PEAK_SHARE = 0.1
# How far to distrust what a few generated films say of which channels go together
DAMPING = 0.01


class _EightBit(nn.Module):
    """A convolution whose input is never negative. `seen` holds samples of that input, as (channels, samples)."""

    def __init__(self, layer: nn.Conv2d, seen: Tensor) -> None:
        super().__init__()
        peaks = seen.amax(1)
        self.layer, self.step = layer, HEADROOM * float(peaks.max()) / 255
        # Small channels would get only a few of the 256 levels. They are raised halfway, and their weights lowered.
        peak_shares = (peaks / peaks.max()).clamp(min=MIN_PEAK_SHARE)
        self.gains = nn.Buffer(peak_shares.rsqrt().view(1, -1, 1, 1))
        exact = layer.weight / self.gains
        raised = seen * self.gains.view(-1, 1)
        self.steps = nn.Buffer(exact.abs().amax((1, 2, 3)).clamp(min=1e-12) / 127)
        self.zeros = nn.Buffer(torch.zeros(len(self.steps), dtype=torch.int32))
        steps = self.steps.view(-1, 1, 1, 1)
        self.weight = nn.Buffer(steps * _rounded(exact / steps, raised.cov()))
        # Rounded weights shift every output the same way, which no later averaging would undo.
        shift = (exact - self.weight).sum((2, 3)) @ raised.mean(1)
        self.bias = nn.Buffer(shift if layer.bias is None else shift + layer.bias)

    def forward(self, values: Tensor) -> Tensor:
        rounded = torch.fake_quantize_per_tensor_affine(values * self.gains, self.step, 0, 0, 255)
        weight = torch.fake_quantize_per_channel_affine(self.weight, self.steps, self.zeros, 0, -127, 127)
        return nn.functional.conv2d(rounded, weight, self.bias, self.layer.stride, self.layer.padding)


def _rounded(weight: Tensor, covariance: Tensor) -> Tensor:
    """Whole numbers whose errors cancel: correlated channels (as in GPTQ) and the next tap make up for each."""
    damped = covariance + torch.eye(len(covariance)) * (DAMPING * covariance.diag().mean() + 1e-12)
    shares = torch.linalg.cholesky(damped.double().inverse(), upper=True)
    shares = (shares / shares.diag()[:, None]).float()
    taps = []
    remainder = torch.zeros(weight.shape[1], len(weight))
    for tap in weight.flatten(2).permute(2, 1, 0):
        target = remainder + tap
        adjusted = target.contiguous().clone()
        for channel, row in enumerate(adjusted):
            error = row - row.round().clamp(-127, 127)
            adjusted[channel:].addr_(shares[channel, channel:], error, alpha=-1)
        rounded = adjusted.round()
        taps.append(rounded)
        remainder = target - rounded
    return torch.stack(taps).permute(2, 1, 0).reshape(weight.shape).contiguous()


@torch.no_grad()
def quantised(network: nn.Module, pattern: str, samples: list[Tensor]) -> nn.Module:
    """A copy in which the convolutions named by `pattern` are rounded, to suit what they see on `samples`."""
    network = copy.deepcopy(network)
    layers = {
        name: module
        for name, module in network.named_modules()
        if isinstance(module, nn.Conv2d) and re.search(pattern, name)
    }
    seen: dict[nn.Module, list[Tensor]] = defaultdict(list)

    def record_input(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        seen[layer].append(inputs[0][0].flatten(1).half())

    hooks = [layer.register_forward_pre_hook(record_input) for layer in layers.values()]
    for sample in samples:
        network(sample)
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        layer_inputs = torch.cat(seen.pop(layer), 1).float()
        network.set_submodule(name, _EightBit(layer, layer_inputs).eval())
    return network
