"""General models of the transformers library, such as DINOv2 and BERT, as encoders."""

from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor, nn
from transformers import AutoImageProcessor, AutoModel

from magda.tools.protocol import Vectors

MOST_TOKENS = 512


class ImageBackbone(nn.Module):
    """A vision transformer's class token beside the mean of its patches."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(folder, dtype=torch.float32, trust_remote_code=False)

    def forward(self, images: Tensor) -> tuple[Tensor]:
        tokens = self.model(pixel_values=images).last_hidden_state
        return (torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1),)


class WholeFilm:
    """The model's own preprocessing, but for its centre crop, which would cut off the apices and the bases."""

    def __init__(self, folder: Path) -> None:
        self._processor: Any = AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
        crops = getattr(self._processor, "do_center_crop", False)
        size = self._processor.crop_size if crops else self._processor.size
        self._size = size["width"], size["height"]

    def __call__(self, picture: Image.Image) -> Vectors:
        square = picture.resize(self._size, Image.Resampling.BICUBIC).convert("RGB")
        pixels: Vectors = self._processor(square, do_resize=False, do_center_crop=False, return_tensors="np")[
            "pixel_values"
        ][0]
        return pixels


class TextBackbone(nn.Module):
    """The mean of a text's tokens. Without tuning it says more than the class token does."""

    def __init__(self, folder: Path, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model = model.from_pretrained(folder, dtype=torch.float32, trust_remote_code=False)
        self._tokenizer = tokenizer.from_pretrained(folder, split_special_tokens=True, trust_remote_code=False)
        self._length = min(MOST_TOKENS, self._tokenizer.model_max_length, self.model.config.max_position_embeddings)

    def forward(self, texts: list[str]) -> Tensor:
        tokens = self._tokenizer(texts, padding=True, truncation=True, max_length=self._length, return_tensors="pt")
        tokens = tokens.to(self.model.device)
        weights = tokens["attention_mask"][..., None]
        mean: Tensor = (self.model(**tokens).last_hidden_state * weights).sum(1) / weights.sum(1)
        return mean
