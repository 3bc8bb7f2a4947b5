"""What all CLIP models share: prompts become cached text vectors, which are compared with a film's."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from magda.storage import DiskCache
from magda.tools.protocol import Measurement, Prompts, Query, ToolInfo, Vectors, unit
from magda.tools.smoothing import blurred

TEXT_BATCH = 64
KEPT_PROMPTS = 8192


class EncodedPrompts(NamedTuple):
    direction: Vectors  # a film's vector times this is the log-odds
    heat_map_vector: Vectors  # a patch's vector times this is its heat


class ContrastiveTool(ABC):
    def __init__(self, info: ToolInfo, temperature: float, map_blur: float, disk_cache: DiskCache) -> None:
        self.info = info
        self._temperature, self._map_blur, self._disk_cache = temperature, map_blur, disk_cache
        self._encoded: LRUCache[Query, EncodedPrompts] = LRUCache(KEPT_PROMPTS)
        self._cache_lock, self._text_model_lock = Lock(), Lock()

    @abstractmethod
    def encode_texts(self, texts: list[str]) -> Vectors: ...

    def can_answer(self, query: Query) -> bool:
        return isinstance(query, Prompts)

    def answer(self, measurement: Measurement, queries: Sequence[Query]) -> list[float]:
        directions = [encoded.direction for encoded in self._encode(queries)]
        # einsum, unlike a matrix product, does not wake a pool of threads that would then fight the engine's.
        log_odds: list[float] = np.einsum("qd,d->q", directions, measurement.vector).tolist()
        return log_odds

    def heat_map(self, measurement: Measurement, query: Query) -> Vectors | None:
        if measurement.grid is None:
            return None
        (encoded,) = self._encode([query])
        return blurred(np.einsum("rcd,d->rc", measurement.grid, encoded.heat_map_vector), self._map_blur)

    def _encode(self, queries: Sequence[Query]) -> list[EncodedPrompts]:
        with self._cache_lock:
            known = {query: encoded for query in queries if (encoded := self._encoded.get(query))}
        if missing := [query for query in queries if query not in known and isinstance(query, Prompts)]:
            vectors = self._text_vectors({text for pair in missing for text in (pair.positive, pair.negative) if text})
            for pair in missing:
                positive = vectors[pair.positive]
                negative = vectors[pair.negative] if pair.negative else 0
                # The softmax over two cosines is the sigmoid of their difference, so a pair is one direction.
                known[pair] = EncodedPrompts((positive - negative) / self._temperature, positive)
            with self._cache_lock:
                self._encoded.update(known)
        return [known[query] for query in queries]

    def _text_vectors(self, texts: set[str]) -> dict[str, Vectors]:
        """From the disk where possible, so that the text model is seldom loaded at all."""
        stored = {text: self._disk_cache.get("text", self.info.digest, text) for text in texts}
        vectors = {text: np.frombuffer(value, np.float32) for text, value in stored.items() if value}
        missing = sorted(texts - vectors.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(missing), TEXT_BATCH):
            batch = missing[start : start + TEXT_BATCH]
            with self._text_model_lock:
                vectors |= zip(batch, unit(self.encode_texts(batch)), strict=True)
            for text in batch:
                self._disk_cache.put("text", self.info.digest, text, value=vectors[text].tobytes())
        return vectors
