"""Any open_clip model, such as BiomedCLIP."""

from importlib.util import find_spec
from typing import Any

from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from magda.errors import SetupError
from magda.tools.clip.library_clip import LibraryClip, LibraryModel
from magda.tools.protocol import ToolContext, Vectors


class _Tower(nn.Module):
    def __init__(self, visual: Any) -> None:
        super().__init__()
        self.visual = visual

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        visual = self.visual
        if hasattr(visual, "trunk") and getattr(visual.trunk, "global_pool", "") == "token":  # a timm transformer
            tokens = visual.trunk.forward_features(images)
            vector = visual.head(visual.trunk.forward_head(tokens))
            return functional.normalize(vector), visual.head(tokens[:, visual.trunk.num_prefix_tokens :])
        if hasattr(visual, "output_tokens") and visual.attn_pool is None:  # open_clip's own transformer
            visual.output_tokens = True
            vector, tokens = visual(images)
            return functional.normalize(vector), tokens @ visual.proj
        return (functional.normalize(visual(images)),)


class _TextTower(nn.Module):
    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model, self._tokenizer = model, tokenizer

    def forward(self, texts: list[str]) -> Tensor:
        vectors: Tensor = self.model.encode_text(self._tokenizer(texts).to(self.model.logit_scale.device))
        return vectors


def load(kind: str, source: str, context: ToolContext) -> LibraryClip:
    if not find_spec("open_clip"):
        raise SetupError("it needs open_clip. Install magda with its extra `open-clip`.")
    import open_clip

    folder = context.hub.fetch(source, ("open_clip*", "*.json", "*.txt", "*.model"))
    model, transform = open_clip.create_model_from_pretrained(f"local-dir:{folder}")
    tokenizer = open_clip.get_tokenizer(f"local-dir:{folder}")
    model.eval()

    def prepare(picture: Image.Image) -> Vectors:
        pixels: Vectors = transform(picture).numpy()
        return pixels

    visual = model.visual
    del model.visual  # What is left is the text model.
    cropped = visual.preprocess_cfg.get("resize_mode", "shortest") == "shortest"
    library_model = LibraryModel(
        folder,
        _Tower(visual).eval(),
        prepare,
        _TextTower(model, tokenizer).eval(),
        model.logit_scale.exp().item(),
        1.0 if cropped else None,
    )
    return LibraryClip(kind, source, library_model, context)
