"""What magda asks of any tool: measure a film once, then answer queries from that measurement alone."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from magda.engines import Hardware, NetworkSpec
from magda.engines.spec import Array
from magda.guidelines.model import Where
from magda.hub import Hub
from magda.imaging.radiograph import Radiograph, Region
from magda.settings import Settings
from magda.storage import DiskCache

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Prompts:
    """A query for a CLIP model: which of two sentences fits the film?"""

    positive: str
    negative: str | None = None

    @property
    def key(self) -> str:
        return self.positive if self.negative is None else f"{self.positive} / {self.negative}"


@dataclass(frozen=True)
class Concept:
    """A query for a classifier: does the film resemble those with this label?"""

    name: str  # lower case, with hyphens between the words

    @property
    def key(self) -> str:
        return self.name


@dataclass(frozen=True)
class Pattern(Concept):
    """A query for a `RegionalTool`: does this part of the lungs look as it does with that label?"""

    where: Where

    @property
    def key(self) -> str:
        return f"{self.name} in {self.where.zone or 'any'} zone on {self.where.side or 'any'} side"


@dataclass(frozen=True)
class Measure:
    """A query for the anatomy: does this measure pass its limit?"""

    name: str
    limit: float
    is_above: bool

    @property
    def key(self) -> str:
        return f"{self.name} {'above' if self.is_above else 'below'} {self.limit}"


Query = Prompts | Concept | Measure


@dataclass(frozen=True)
class Measurement:
    """All that a tool keeps of one film. It is plain data with no pixels, so it can be stored and asked about later."""

    vector: Vectors  # (dimensions,)
    grid: Vectors | None = None  # (rows, columns, dimensions), tiling `region`; for heat maps
    region: Region = field(default_factory=Region)  # the part of the film that the tool saw


@dataclass(frozen=True)
class ToolInfo:
    name: str  # what `--encoder` and a finding's `tool` call it
    model: str  # which weights these are, for people
    digest: str  # changes whenever its answers would; a calibration is tied to it
    supervised: bool  # trained on disease labels, and so not zero-shot
    engine: str = "its own"
    threshold: float = 0.5  # the paper's psi: the probability above which an uncalibrated finding counts as found
    neutral_prompt: str | None = None  # what a lone positive prompt is weighed against
    max_history_shift: float = 0.1  # in log-odds: the gap to a threshold that a patient's history may close
    calibration: Path | None = None  # the one that ships with the weights
    # Keys of queries whose heat map was shown, on held-out boxes, to peak on the true side, or in the true zone
    tells_side: Container[str] = ()
    tells_zone: Container[str] = ()


@runtime_checkable
class Tool(Protocol):
    """Every method must be safe to call from many threads."""

    info: ToolInfo

    def can_answer(self, query: Query) -> bool:
        """True only for what the tool really measures. Similar wording is no match."""

    def measure(self, film: Radiograph) -> Measurement:
        """The only step that sees pixels."""

    def answer(self, measurement: Measurement, queries: Sequence[Query]) -> Sequence[float]:
        """The log-odds of each query."""

    def heat_map(self, measurement: Measurement, query: Query) -> Vectors | None:
        """Where the evidence lies, as (rows, columns) over the measurement's region; none if the tool cannot tell."""


@runtime_checkable
class TemporalTool(Protocol):
    def measure_pair(self, film: Radiograph, earlier: Radiograph) -> Measurement:
        """The film as it looks in the light of an earlier one."""


@runtime_checkable
class LungTool(Protocol):
    def measure_lungs(self, film: Radiograph, lungs: Region | None) -> Measurement:
        """Called in place of `measure`, with the box around both lungs if they were found."""


@runtime_checkable
class RegionalTool(Tool, Protocol):
    def can_place(self, concept: Concept) -> bool:
        """True for a label that shows in a part of the lungs."""

    def patch_log_odds(self, measurement: Measurement, concept: Concept) -> Vectors:
        """As (rows, columns) over the measurement's region."""


@runtime_checkable
class TunableTool(Protocol):
    network_spec: NetworkSpec

    def pixels(self, film: Radiograph) -> Array:
        """The film as the network takes it."""


@dataclass(frozen=True)
class ToolContext:
    """What a tool may use while it loads."""

    hardware: Hardware
    disk_cache: DiskCache
    hub: Hub

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        disk_cache = DiskCache(settings.cache)
        return cls(Hardware(settings.device, settings.precision), disk_cache, Hub(disk_cache, settings.state))


def unit(vectors: Vectors) -> Vectors:
    normalised: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return normalised
