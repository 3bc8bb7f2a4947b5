"""An encoder whose model and preprocessing come from another library."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image
from torch import nn

from magda import hub
from magda.engines import Hardware, NetworkSpec, open_engine
from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph, Region
from magda.storage import DiskCache, digest
from magda.tools.clip.contrastive import NEUTRAL, ContrastiveEncoder
from magda.tools.encoder import Embedding, EncoderFacts, Vectors, unit


@dataclass(frozen=True)
class Library:
    tower: nn.Module  # images to unit vectors and, where the model has them, patch tokens in the same space
    prepare: Callable[[Image.Image], Vectors]
    text_tower: nn.Module  # a list of texts to vectors
    logit_scale: float
    crop: float | None  # the share of the short side in the centred square; none where the whole film is squeezed in


class LibraryClip(ContrastiveEncoder):
    def __init__(self, name: str, folder: Path, library: Library, hardware: Hardware, disk_cache: DiskCache) -> None:
        self.library = library
        weights = digest(hub.weights_digest(folder, disk_cache))
        self.network_spec = NetworkSpec(
            name, weights, lambda: library.tower, lambda seed: library.prepare(phantom(seed).picture)
        )
        self._engine = open_engine(self.network_spec, hardware, disk_cache)
        facts = EncoderFacts(name, weights, self._engine.description, threshold=0.5, map_blur=1.0, neutral=NEUTRAL)
        super().__init__(facts, 1 / library.logit_scale, disk_cache)

    def pixels(self, film: Radiograph) -> Vectors:
        return self.library.prepare(film.picture)

    def embed(self, film: Radiograph) -> Embedding:
        vector, *tokens = self._engine.run(self.pixels(film))
        patches = unit(tokens[0]).reshape(-1, math.isqrt(len(tokens[0])), len(vector)) if tokens else None
        if self.library.crop is None:
            return Embedding(vector, patches, Region())
        across, down = (self.library.crop * min(film.size) / side / 2 for side in film.size)
        return Embedding(vector, patches, Region(0.5 - across, 0.5 - down, 0.5 + across, 0.5 + down))

    def _encode_texts(self, texts: list[str]) -> Vectors:
        with torch.no_grad():
            vectors: Vectors = self.library.text_tower(texts).cpu().numpy()
        return vectors
