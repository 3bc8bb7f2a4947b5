"""What magda asks of any image encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from magda.engines.spec import Array, NetworkSpec
from magda.imaging.radiograph import Radiograph, Region

Vectors = NDArray[np.float32]


class Probe(NamedTuple):
    """One question about an image."""

    positive: str
    negative: str | None
    concept: str | None = None


@dataclass(frozen=True)
class Embedding:
    vector: Vectors  # (dimensions,)
    patches: Vectors | None  # (rows, columns, dimensions), tiling `region`
    region: Region


class Axis(NamedTuple):
    """A probe in the encoder's space."""

    direction: Vectors  # vector @ direction is the finding's log-odds
    pointer: Vectors  # patches @ pointer is its heat map


@dataclass(frozen=True)
class EncoderFacts:
    name: str
    digest: str
    engine: str
    threshold: float  # psi
    map_blur: float  # in patches
    neutral: str | None = None  # what a lone positive prompt is weighed against
    max_history_shift: float = (
        0.1  # in log-odds: a gap to a threshold that is small for this encoder, and that history may close
    )
    supervised: bool = False
    calibration: Path | None = None  # thresholds that ship with the weights


@runtime_checkable
class TemporalEncoder(Protocol):
    def embed_pair(self, film: Radiograph, earlier: Radiograph) -> Embedding:
        """The film as it looks in the light of an earlier one."""


@runtime_checkable
class TunableEncoder(Protocol):
    network_spec: NetworkSpec

    def pixels(self, film: Radiograph) -> Array:
        """The film as the blueprint's network takes it."""


class Encoder(Protocol):
    facts: EncoderFacts

    def embed(self, film: Radiograph) -> Embedding: ...

    def key(self, probe: Probe) -> str | None:
        """What the encoder takes the probe to ask; none if it cannot answer."""

    def axes(self, probes: Sequence[Probe]) -> list[Axis]:
        """Only for probes that have a key."""


def unit(vectors: Vectors) -> Vectors:
    normalised: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return normalised
