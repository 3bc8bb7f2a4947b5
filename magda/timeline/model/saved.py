"""A trained model as one safetensors file, which also says what it is and how well it did."""

import json
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from magda.errors import SetupError, whole_message
from magda.reporting.report import TestMetrics
from magda.storage import file_digest, write_atomically
from magda.timeline.model.batches import collate
from magda.timeline.model.design import Design
from magda.timeline.model.encoders import Encoders, ImageEncoder, TextEncoder
from magda.timeline.model.events import Modality, Timeline, TimelineEvent
from magda.timeline.model.network import Network
from magda.tools.compact.tool import EARLIER_WEIGHTS

FORMAT = 1
MODEL = "model.safetensors"


class Card(BaseModel):
    format: int = FORMAT
    design: Design
    sizes: dict[Modality, int]
    encoder_digests: dict[Modality, str]
    trials: dict[str, TestMetrics]  # by label


def save_model(path: Path, network: Network, card: Card) -> None:
    tensors = {name: tensor.cpu().contiguous().clone() for name, tensor in network.state_dict().items()}
    write_atomically(path, save(tensors, {"magda": card.model_dump_json()}))


class TrainedModel:
    """`source` is the file, or the run's folder."""

    def __init__(self, source: Path, task: str, encoders: Encoders) -> None:
        path = source / MODEL if source.is_dir() else source
        self.card, self.digest = _read_card(path), file_digest(path)
        self.design = self.card.design
        if self.design.task != task:
            raise SetupError(f"{path} is a {self.design.task} model, not a {task} model.")
        if "presence" in self.design.inputs:
            raise SetupError(f"{path} is a control, which knows only whether there is a note. Choose another arm.")
        self.encoders = encoders.of(self.design, self.card.encoder_digests)
        for modality, encoder in self.encoders.items():
            if encoder.digest != self.card.encoder_digests[modality]:
                raise SetupError(
                    f"{path} was trained on other weights of {self.design.encoders[modality]}. "
                    f"Train it again, or name those weights with --encoder KIND:FOLDER. {EARLIER_WEIGHTS}"
                )
        self._network = Network(self.design, self.card.sizes, self.encoders)
        self._network.load_state_dict(load_file(path))
        self._network.to(encoders.device)
        self._lock = Lock()  # A tokenizer cannot be shared between threads.

    def predict(self, view: Timeline) -> dict[str, float]:
        """Each label's probability, from events that `design.view` chose."""
        with self._lock:
            texts = self._texts([event.content for event in view if event.modality == "text"])
            batch = collate([view], self.design, lambda e: texts[e.content] if e.modality == "text" else self._image(e))
            return dict(zip(self.design.labels, self._network.probabilities(batch)[0].tolist(), strict=True))

    def _texts(self, texts: Sequence[str]) -> dict[str, Any]:
        encoder = self.encoders.get("text")
        if isinstance(encoder, TextEncoder) and not self.design.tuned:
            return dict(encoder.embed(texts))
        return {text: text for text in texts}

    def _image(self, event: TimelineEvent) -> Any:
        encoder = self.encoders["image"]
        assert isinstance(encoder, ImageEncoder)
        if isinstance(event.content, np.ndarray):
            return event.content
        return encoder.pixels(event.content) if self.design.tuned else encoder.embed(event.content)


def _read_card(path: Path) -> Card:
    try:
        with safe_open(path, "pt") as file:
            stored = json.loads((file.metadata() or {})["magda"])
        if stored["format"] != FORMAT:
            raise SetupError(f"{path} was written by a newer magda.")
        return Card.model_validate(stored)
    except (OSError, SafetensorError, LookupError, ValueError, ValidationError) as error:
        raise SetupError(
            f"{path} is not a model from `magda train` ({whole_message(error)}). Name a run's folder."
        ) from None
