"""A history as typed values."""

from dataclasses import dataclass
from typing import Literal

from magda.history.times import Moment


@dataclass(frozen=True)
class Event:
    kind: Literal["report", "note", "lab"]
    time: Moment
    field: str  # where it stands in the caller's file, for messages
    text: str = ""
    name: str = ""
    value: float | None = None
    unit: str = ""
    code: str | None = None  # a lab's LOINC code

    def __post_init__(self) -> None:
        for part in ("text", "name", "unit"):  # JSON can hold half a surrogate pair, which no report could then quote.
            object.__setattr__(self, part, getattr(self, part).encode(errors="surrogatepass").decode(errors="replace"))


@dataclass(frozen=True)
class History:
    events: list[Event]
    study_time: Moment | None = None
    patient_ids: frozenset[str] = frozenset()
