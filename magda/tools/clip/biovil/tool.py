"""BioViL-T's preprocessing and scoring."""

from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from magda.engines import NetworkSpec, open_engine
from magda.errors import SetupError
from magda.hub import BIOVIL_T, model_name
from magda.imaging.phantom import phantom, reframed_phantom
from magda.imaging.radiograph import Radiograph, Region
from magda.storage import digest
from magda.tools.clip.contrastive import ContrastiveTool
from magda.tools.protocol import Measurement, ToolContext, ToolInfo, Vectors, unit

if TYPE_CHECKING:
    from torch import nn

    from magda.tools.clip.biovil.text import TextModel

IMAGE_WEIGHTS = "biovil_t_image_model_proj_size_128.pt"
FILES = (IMAGE_WEIGHTS, "model.safetensors", "config.json", "vocab.txt")
RESIZE, CROP = 512, 448
# The first block loses too much in 8 bits. If the others do too, the insides of the later ones may not.
EIGHT_BIT = (r"layer(1\.[12]|[234])\.", r"layer[234]\..*conv[23]")
TEMPERATURE, PSI = 0.5, 0.55
MAP_BLUR = 1.5


class BioViLT(ContrastiveTool):
    def __init__(self, folder: Path, model: str, context: ToolContext) -> None:
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise SetupError(f"{folder} lacks {', '.join(missing)}. Download them from {BIOVIL_T}.")
        self.folder = folder
        hardware, disk_cache = context.hardware, context.disk_cache
        digests = [disk_cache.file_digest(folder / name) for name in FILES]
        self.network_spec = NetworkSpec(
            "biovil-t", digests[0], self._image_model, lambda seed: preprocess(reframed_phantom(seed))[0], EIGHT_BIT
        )
        self._engine = open_engine(self.network_spec, hardware, disk_cache)
        pair_spec = NetworkSpec(
            "biovil-t-pair", digests[0], self._image_model, lambda seed: _stacked(phantom(seed), phantom(seed + 50))
        )
        self._pair_engine = cache(lambda: open_engine(pair_spec, hardware, disk_cache))
        info = ToolInfo(
            "biovil-t", model, digest(digests), supervised=False, engine=self._engine.description, threshold=PSI
        )
        super().__init__(info, TEMPERATURE, MAP_BLUR, disk_cache)

    def pixels(self, film: Radiograph) -> NDArray[np.uint8]:
        return preprocess(film)[0]

    def usual_crop(self, film: Radiograph) -> Region:
        return centre_crop(film)

    def measure(self, film: Radiograph) -> Measurement:
        return self.measure_region(film, centre_crop(film))

    def measure_region(self, film: Radiograph, region: Region) -> Measurement:
        vector, patches = self._engine.run(_cropped(film, region))
        return Measurement(vector, unit(patches), region)

    def measure_pair(self, film: Radiograph, earlier: Radiograph) -> Measurement:
        return Measurement(self._pair_engine().run(_stacked(film, earlier))[0])

    def encode_texts(self, texts: list[str]) -> Vectors:
        return self._text_model.encode(texts)

    @cached_property
    def _text_model(self) -> TextModel:
        from magda.tools.clip.biovil.text import TextModel

        return TextModel(self.folder)

    def _image_model(self) -> nn.Module:
        from magda.tools.clip.biovil.image import load_image_model

        return load_image_model(self.folder / IMAGE_WEIGHTS)


def preprocess(film: Radiograph) -> tuple[NDArray[np.uint8], Region]:
    """The reference's resize to 512 and centre crop to 448, in one step that skips what would be cut off."""
    region = centre_crop(film)
    return _cropped(film, region), region


def centre_crop(film: Radiograph) -> Region:
    width, height = (int(RESIZE * side / min(film.size)) for side in film.size)
    left, top = round((width - CROP) / 2), round((height - CROP) / 2)
    return Region(left / width, top / height, (left + CROP) / width, (top + CROP) / height)


def _cropped(film: Radiograph, region: Region) -> NDArray[np.uint8]:
    crop = film.picture.resize((CROP, CROP), Image.Resampling.BILINEAR, region.in_pixels(film.picture.size))
    return np.asarray(crop)[None]


def _stacked(film: Radiograph, earlier: Radiograph) -> NDArray[np.uint8]:
    return np.concatenate([preprocess(film)[0], preprocess(earlier)[0]])


def load(_kind: str, source: str, context: ToolContext) -> BioViLT:
    folder = context.hub.fetch(source, (*FILES, "tokenizer_config.json"))
    return BioViLT(folder, model_name(source), context)
