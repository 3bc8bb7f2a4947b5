"""Images and texts to vectors, by the service's encoders or by a general backbone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from torch import nn

from magda.engines import NetworkSpec, open_engine
from magda.engines.spec import Array
from magda.errors import SetupError
from magda.hub import TRANSFORMERS_FILES
from magda.imaging.phantom import phantom
from magda.imaging.radiograph import Radiograph
from magda.storage import digest
from magda.timeline.model.design import Design
from magda.timeline.model.events import Modality
from magda.tools.clip.biovil.tool import BioViLT
from magda.tools.clip.library_clip import LibraryClip
from magda.tools.loading import cause_and_remedy, open_tool
from magda.tools.protocol import Tool, ToolContext, TunableTool, Vectors, unit

BACKBONE = "backbone:"
TEXT_BATCH = 16


@dataclass(frozen=True)
class ImageEncoder:
    digest: str
    embed: Callable[[Radiograph], Vectors]  # frozen, on the machine's fastest engine
    pixels: Callable[[Radiograph], Array]
    tower: Callable[[], nn.Module]


@dataclass(frozen=True)
class TextEncoder:
    digest: str
    tower: Callable[[], nn.Module]
    device: str

    def embed(self, texts: Sequence[str]) -> Iterator[tuple[str, Vectors]]:
        tower, ordered = self.tower().to(self.device), sorted(set(texts), key=lambda text: (len(text), text))
        for start in range(0, len(ordered), TEXT_BATCH):
            with torch.no_grad():
                vectors = tower(batch := ordered[start : start + TEXT_BATCH]).cpu().numpy()
            yield from zip(batch, unit(vectors), strict=True)


class Encoders:
    """Loads each once. `loaded` holds encoders that the service has already."""

    def __init__(self, context: ToolContext, loaded: Mapping[str, Tool] | None = None) -> None:
        self._context = context
        self._loaded = dict(loaded or {})
        self.device = "cuda" if context.hardware.uses_cuda() else "cpu"
        self.image, self.text = cache(self._image), cache(self._text)

    def of(
        self, design: Design, digests: Mapping[Modality, str] | None = None
    ) -> dict[Modality, ImageEncoder | TextEncoder]:
        """A loaded encoder with one of the `digests` is used, whatever it was called in training."""
        loaded = {tool.info.digest: spec for spec, tool in self._loaded.items()}
        found: dict[Modality, ImageEncoder | TextEncoder] = {}
        for modality, named in design.encoders.items():
            spec = loaded.get((digests or {}).get(modality, ""), named)
            try:
                found[modality] = self.image(spec) if modality == "image" else self.text(spec)
            except Exception as error:  # Model libraries fail in many ways on files that are not what they expect.
                raise SetupError(
                    f"The {modality} encoder {spec} cannot be loaded: {cause_and_remedy(error)} "
                    f"Or train with another --{modality}-encoder."
                ) from error
        return found

    def digests(self, design: Design) -> dict[Modality, str]:
        return {modality: encoder.digest for modality, encoder in self.of(design).items()}

    def _image(self, spec: str) -> ImageEncoder:
        if not spec.startswith(BACKBONE):
            encoder = self._service_encoder(spec)
            if not isinstance(encoder, TunableTool):
                raise SetupError("it does not give its network.")
            return ImageEncoder(
                encoder.info.digest,
                lambda film: encoder.measure(film).vector,
                encoder.pixels,
                encoder.network_spec.network,
            )
        from magda.timeline.model.backbones import ImageBackbone, WholeFilm

        folder, weights = self._backbone(spec)
        prepare = WholeFilm(folder)
        network_spec = NetworkSpec(
            "backbone", weights, lambda: ImageBackbone(folder).eval(), lambda seed: prepare(phantom(seed).picture)
        )
        engine = open_engine(network_spec, self._context.hardware, self._context.disk_cache)
        return ImageEncoder(
            weights,
            lambda film: engine.run(prepare(film.picture))[0],
            lambda film: prepare(film.picture),
            network_spec.network,
        )

    def _text(self, spec: str) -> TextEncoder:
        from transformers import AutoModel, AutoTokenizer, BertModel, BertTokenizer

        from magda.timeline.model.backbones import TextBackbone

        tower: nn.Module
        if spec.startswith(BACKBONE):
            folder, weights = self._backbone(spec)
            tower = TextBackbone(folder, AutoModel, AutoTokenizer)
        elif isinstance(encoder := self._service_encoder(spec), LibraryClip):
            tower, weights = encoder.model.text_tower, encoder.info.digest
        elif isinstance(encoder, BioViLT):  # Its text model is a BERT, which the service runs without torch.
            folder, weights = encoder.folder, encoder.info.digest
            tower = TextBackbone(folder, BertModel, BertTokenizer)
        else:
            raise SetupError("it has no text model.")
        return TextEncoder(weights, tower.eval, self.device)

    def _service_encoder(self, spec: str) -> Tool:
        if spec not in self._loaded:
            self._loaded[spec] = open_tool(spec, self._context)
        return self._loaded[spec]

    def _backbone(self, spec: str) -> tuple[Path, str]:
        folder = self._context.hub.fetch(spec.removeprefix(BACKBONE), TRANSFORMERS_FILES, needs="config.json")
        return folder, digest(self._context.hub.weights_digest(folder))
