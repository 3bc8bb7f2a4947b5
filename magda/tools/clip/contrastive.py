"""What all CLIP-like encoders share: prompts to cached text vectors, and those to axes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from threading import Lock

import numpy as np

from magda.storage import DiskCache
from magda.tools.encoder import Axis, EncoderFacts, Probe, Vectors, unit

TEXT_BATCH = 64
NEUTRAL = "A chest X-ray."


class ContrastiveEncoder(ABC):
    def __init__(self, facts: EncoderFacts, temperature: float, disk_cache: DiskCache) -> None:
        self.facts, self._temperature, self._disk_cache = facts, temperature, disk_cache
        self._lock = Lock()

    @abstractmethod
    def _encode_texts(self, texts: list[str]) -> Vectors: ...

    def key(self, probe: Probe) -> str | None:
        return probe.positive if probe.negative is None else f"{probe.positive} / {probe.negative}"

    def axes(self, probes: Sequence[Probe]) -> list[Axis]:
        """The softmax over two cosines is the sigmoid of their difference, so a pair of prompts is one direction."""
        vectors = self.text_vectors([text for probe in probes for text in probe[:2] if text])
        return [
            Axis((vectors[positive] - (vectors[negative] if negative else 0)) / self._temperature, vectors[positive])
            for positive, negative, _ in probes
        ]

    def text_vectors(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """From the disk where possible, so that the text model is seldom loaded at all."""
        stored = {text: self._disk_cache.get("text", self.facts.digest, text) for text in set(texts)}
        vectors = {text: np.frombuffer(value, np.float32) for text, value in stored.items() if value}
        missing = sorted(stored.keys() - vectors.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(missing), TEXT_BATCH):
            batch = missing[start : start + TEXT_BATCH]
            with self._lock:
                vectors |= zip(batch, unit(self._encode_texts(batch)), strict=True)
            for text in batch:
                self._disk_cache.put("text", self.facts.digest, text, value=vectors[text].tobytes())
        return vectors
