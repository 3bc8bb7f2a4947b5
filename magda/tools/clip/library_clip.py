"""A CLIP model whose network and preprocessing come from another library."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image
from torch import nn

from magda.engines import NetworkSpec, open_engine
from magda.hub import model_name
from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph, Region
from magda.storage import digest
from magda.tools.clip.contrastive import ContrastiveTool
from magda.tools.protocol import Measurement, ToolContext, ToolInfo, Vectors, unit

NEUTRAL_PROMPT = "A chest X-ray."
MAP_BLUR = 1.0
LIBRARIES = {"open-clip", "transformers"}  # As a tool's name, these would not tell one model from another.


@dataclass(frozen=True)
class LibraryModel:
    folder: Path
    tower: nn.Module  # images to unit vectors and, where the model has them, patch tokens in the same space
    prepare: Callable[[Image.Image], Vectors]
    text_tower: nn.Module  # a list of texts to vectors
    logit_scale: float
    crop: float | None  # the share of the short side in the centred square; none where the whole film is squeezed in


class LibraryClip(ContrastiveTool):
    def __init__(self, kind: str, source: str, model: LibraryModel, context: ToolContext) -> None:
        self.model = model
        weights = digest(context.hub.weights_digest(model.folder))
        self.network_spec = NetworkSpec(
            kind, weights, lambda: model.tower, lambda seed: model.prepare(phantom(seed).picture)
        )
        self._engine = open_engine(self.network_spec, context.hardware, context.disk_cache)
        info = ToolInfo(
            name=f"{kind}:{model_name(source)}" if kind in LIBRARIES else kind,
            model=model_name(source),
            digest=weights,
            supervised=False,
            engine=self._engine.description,
            neutral_prompt=NEUTRAL_PROMPT,
        )
        super().__init__(info, 1 / model.logit_scale, MAP_BLUR, context.disk_cache)

    def pixels(self, film: Radiograph) -> Vectors:
        return self.model.prepare(film.picture)

    def measure(self, film: Radiograph) -> Measurement:
        vector, *tokens = self._engine.run(self.pixels(film))
        grid = unit(tokens[0]).reshape(-1, math.isqrt(len(tokens[0])), len(vector)) if tokens else None
        if self.model.crop is None:
            return Measurement(vector, grid)
        across, down = (self.model.crop * min(film.size) / side / 2 for side in film.size)
        return Measurement(vector, grid, Region(0.5 - across, 0.5 - down, 0.5 + across, 0.5 + down))

    def encode_texts(self, texts: list[str]) -> Vectors:
        with torch.no_grad():
            vectors: Vectors = self.model.text_tower(texts).cpu().numpy()
        return vectors
