"""Find the lungs and the heart on a film."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from magda.engines import Hardware, NetworkSpec, open_engine
from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph
from magda.tools.anatomy.anatomy import Anatomy
from magda.tools.anatomy.maps import anatomy_from_maps
from magda.tools.protocol import ToolContext, ToolInfo

if TYPE_CHECKING:
    from torch import nn

WEIGHTS = Path(__file__).with_name("anatomy.safetensors")
SIDE = 160
GRID = SIDE // 2


class AnatomyTool:
    def __init__(self, context: ToolContext, weights: Path = WEIGHTS) -> None:
        self.digest = context.disk_cache.file_digest(weights)
        network_spec = NetworkSpec(
            "anatomy", self.digest, lambda: _network(weights), lambda seed: anatomy_input(phantom(seed))
        )
        # Always on the CPU, like the gate: the network is small, and so needs no torch.
        hardware = Hardware("cpu", context.hardware.precision)
        self._engine = open_engine(network_spec, hardware, context.disk_cache)
        self.engine = self._engine.description
        self.info = ToolInfo("anatomy", "outlines of the lungs and the heart", self.digest, False, self.engine)

    def measure(self, film: Radiograph) -> Anatomy:
        """Safe to call from many threads."""
        maps, mirrored_log_odds = self._engine.run(anatomy_input(film))
        return anatomy_from_maps(maps, bool(mirrored_log_odds[0] > 0), film)


def anatomy_input(film: Radiograph) -> NDArray[np.uint8]:
    box = film.exposed.in_pixels(film.thumbnail.size)
    return np.asarray(film.thumbnail.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box))[None]


def _network(weights: Path) -> nn.Module:
    from magda.tools.anatomy.network import BothWays, load_network

    return BothWays(load_network(weights)).eval()
