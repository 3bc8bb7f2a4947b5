"""Any CLIP or SigLIP model of the transformers library, such as MedSigLIP."""

from typing import Any

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoImageProcessor, AutoModel, AutoTokenizer

from magda import hub
from magda.errors import SetupError
from magda.tools.clip.library_clip import LibraryClip, LibraryModel
from magda.tools.protocol import ToolContext, Vectors


class _Tower(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.vision, self.projection = model.vision_model, getattr(model, "visual_projection", None)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        output = self.vision(pixel_values=images)
        tokens = output.last_hidden_state
        if self.projection:
            patches = self.projection(self.vision.post_layernorm(tokens[:, 1:]))
            return functional.normalize(self.projection(output.pooler_output)), patches
        # SigLIP pools by attention, so a patch's embedding is what the pooling makes of it alone.
        patches = self.vision.head(tokens.flatten(0, 1)[:, None]).unflatten(0, tokens.shape[:2])
        return functional.normalize(output.pooler_output), patches


class _TextTower(nn.Module):
    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model, self._tokenizer = model, tokenizer

    def forward(self, texts: list[str]) -> Tensor:
        # SigLIP pools the last position, so any other padding would change the embedding.
        length = self.model.config.text_config.max_position_embeddings
        tokens = self._tokenizer(texts, padding="max_length", max_length=length, truncation=True, return_tensors="pt")
        vectors: Tensor = self.model.get_text_features(**tokens.to(self.model.logit_scale.device)).pooler_output
        return vectors


def load(kind: str, source: str, context: ToolContext) -> LibraryClip:
    folder = context.hub.fetch(source, hub.TRANSFORMERS_FILES)
    if (family := AutoConfig.from_pretrained(folder, trust_remote_code=False).model_type) not in {"clip", "siglip"}:
        raise SetupError(f"it is a {family} model, not CLIP or SigLIP. Name one of those.")
    model = AutoModel.from_pretrained(folder, dtype=torch.float32).eval()
    processor: Any = AutoImageProcessor.from_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)

    def prepare(picture: Image.Image) -> Vectors:
        pixels: Vectors = processor(picture.convert("RGB"), return_tensors="np")["pixel_values"][0]
        return pixels

    crops = getattr(processor, "do_center_crop", False) and processor.size.get("shortest_edge")
    crop = processor.crop_size["height"] / crops if crops else None
    tower = _Tower(model).eval()
    del model.vision_model  # What is left is the text model.
    library_model = LibraryModel(
        folder, tower, prepare, _TextTower(model, tokenizer).eval(), model.logit_scale.exp().item(), crop
    )
    return LibraryClip(kind, source, library_model, context)
