"""An encoder whose model and preprocessing come from another library."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image
from torch import nn

from magda import hub
from magda.engines import Blueprint, Hardware, open_engine
from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph, Region
from magda.storage import Store, digest
from magda.vision.contrastive import NEUTRAL, ContrastiveEncoder
from magda.vision.encoder import Embedding, EncoderFacts, Vectors, unit


@dataclass(frozen=True)
class Library:
    tower: nn.Module  # images to unit vectors and, where the model has them, patch tokens in the same space
    prepare: Callable[[Image.Image], Vectors]
    encode_texts: Callable[[list[str]], Vectors]
    logit_scale: float
    crop: float | None  # the share of the short side in the centred square; none where the whole film is squeezed in


class LibraryClip(ContrastiveEncoder):
    def __init__(self, name: str, folder: Path, library: Library, hardware: Hardware, store: Store) -> None:
        self._library = library
        weights = digest(hub.weights_digest(folder, store))
        blueprint = Blueprint(name, weights, lambda: library.tower, lambda seed: library.prepare(phantom(seed).picture))
        self._engine = open_engine(blueprint, hardware, store)
        facts = EncoderFacts(name, weights, self._engine.description, threshold=0.5, map_blur=1.0, neutral=NEUTRAL)
        super().__init__(facts, 1 / library.logit_scale, store)

    def embed(self, film: Radiograph) -> Embedding:
        vector, *tokens = self._engine.run(self._library.prepare(film.picture))
        patches = unit(tokens[0]).reshape(-1, math.isqrt(len(tokens[0])), len(vector)) if tokens else None
        if self._library.crop is None:
            return Embedding(vector, patches, Region())
        across, down = (self._library.crop * min(film.size) / side / 2 for side in film.size)
        return Embedding(vector, patches, Region(0.5 - across, 0.5 - down, 0.5 + across, 0.5 + down))

    def _encode_texts(self, texts: list[str]) -> Vectors:
        return self._library.encode_texts(texts)
