"""What an engine is built from, and how it checks itself."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from magda.errors import SetupError

if TYPE_CHECKING:
    from torch import nn

Array = NDArray[Any]

# A lower precision is kept only if its RMS error is within this share of the spread between images.
ERROR_BOUND = 0.10
CHECK_SEEDS, CALIBRATION_SEEDS = range(12), range(100, 112)


@dataclass(frozen=True)
class NetworkSpec:
    name: str
    digest: str  # of the weights
    network: Callable[[], nn.Module]  # takes a float batch, returns a tuple; the first output is the one checked
    sample: Callable[[int], Array]  # one generated input for each seed
    eight_bit: tuple[str, ...] = ()  # patterns, widest first, of convolutions whose inputs are never negative


@dataclass(frozen=True)
class Hardware:
    device: str = "auto"
    precision: str = "auto"

    def uses_cuda(self) -> bool:
        # Importing torch takes seconds, so look for a driver first.
        has_driver = Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi")
        if self.device == "cpu" or (self.device == "auto" and not has_driver):
            return False
        import torch

        if self.device == "cuda" and not torch.cuda.is_available():
            raise SetupError("MAGDA_DEVICE is cuda, but torch finds no usable GPU. Mend the driver or choose cpu.")
        return torch.cuda.is_available()


class Engine(Protocol):
    description: str

    def run(self, pixels: Array) -> Sequence[Array]:
        """The network's outputs for one input, both without a batch axis. Safe to call from many threads."""


class Float32Outputs:
    """What the network gives in float32 on generated films."""

    def __init__(self, network_spec: NetworkSpec, network: nn.Module) -> None:
        import torch

        self._inputs = [network_spec.sample(seed) for seed in CHECK_SEEDS]
        with torch.no_grad():
            batches = (torch.tensor(pixels[None]).float() for pixels in self._inputs)
            self._outputs = np.stack([network(batch)[0][0].numpy() for batch in batches])

    def error_of(self, engine: Engine) -> float:
        outputs = np.stack([engine.run(pixels)[0] for pixels in self._inputs])
        return relative_error(outputs, self._outputs)


def relative_error(outputs: Array, expected: Array) -> float:
    """RMS error as a share of the RMS spread between images. Rows are images."""
    return float(np.sqrt(np.mean((outputs - expected) ** 2) / max(expected.var(0).mean(), 1e-20)))
