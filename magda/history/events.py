"""A history as typed values."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from magda.guidelines.pasted import plain_text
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
    is_whole: bool = True  # False if an attachment was not read, so that the text's silence says nothing

    def __post_init__(self) -> None:
        for part in ("text", "name", "unit"):
            object.__setattr__(self, part, _plain(getattr(self, part)))


def _plain(text: str) -> str:
    """JSON can hold half a surrogate pair, which no report could then quote."""
    return plain_text(text.encode(errors="surrogatepass").decode(errors="replace"))


class Unread(StrEnum):
    """Why a record was not read, in the words of the report's notice. Such a record makes no other fade."""

    UNDATED = "they have no date"
    DATE_TOO_COARSE = "their date does not tell whether they came before the study"
    NO_TEXT = "they hold no text in a form that magda reads"
    ATTACHMENT = "an attachment holds no text in a form that magda reads (the rest was read)"
    NO_RESULT = "they are lab tests without a result"
    OTHER_BODY_PART = "they are of another part of the body"


@dataclass(frozen=True)
class History:
    events: list[Event]
    study_time: Moment | None = None
    patient_ids: frozenset[str] = frozenset()
    unread: tuple[Unread, ...] = ()  # one for each record
    exported: bool = False  # by a record system, whose dates the sender cannot make more exact
    lacks_reports: bool = False  # whether what was not read or fetched may be a radiology report of the chest
