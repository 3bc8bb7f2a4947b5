"""Times as people write them. What could mean two things is an error."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dateutil import parser

from magda.errors import InputError

# Later than this before the study, an event may already describe it.
GAP = timedelta(hours=1)
HINT = "Write it as 2025-03-14T09:30:00+01:00."
YEAR_FIRST = re.compile(r"\d{4}")


@dataclass(frozen=True)
class Moment:
    start: datetime
    whole_day: bool = False  # a date with no time of day

    def __str__(self) -> str:
        return self.start.date().isoformat() if self.whole_day else self.start.isoformat()

    def span(self, beside: "Moment") -> tuple[datetime, datetime]:
        """Its earliest and latest reading. A date is taken in the other's time zone."""
        start = self.start.replace(tzinfo=beside.start.tzinfo) if self.whole_day else self.start
        return start, start + timedelta(days=self.whole_day, microseconds=-self.whole_day)

    def since(self, other: "Moment", field: str) -> tuple[timedelta, timedelta]:
        """The least and the most that it can lie after the other."""
        (earliest, latest), (other_earliest, other_latest) = self.span(other), other.span(self)
        if (earliest.tzinfo is None) != (other_earliest.tzinfo is None):
            raise InputError(
                f"{field}: only one of this time and the study's or admission's has a time zone. "
                "Give both one, or neither."
            )
        return earliest - other_latest, latest - other_earliest

    def hours_since(self, other: "Moment", field: str) -> tuple[float, float]:
        least, most = self.since(other, field)
        return least.total_seconds() / 3600, most.total_seconds() / 3600

    def age_at(self, study: "Moment", field: str) -> timedelta | None:
        """How long before the study it lies; none if that is an hour or less, or after it."""
        least, most = self.since(study, field)
        if -most > GAP:
            return study.span(self)[0] - self.span(study)[0]
        if -least <= GAP:
            return None
        raise InputError(f"{field}: without a time of day, it could lie before or after the study. {HINT}")


def read_moment(text: object, field: str) -> Moment:
    if not isinstance(text, str) or not 0 < len(text := text.strip()) <= 64:
        raise InputError(f"{field}: a date is needed, as text. {HINT}")
    try:
        moment = Moment(datetime.fromisoformat(text), whole_day=len(text) <= len("2025-03-14"))
    except ValueError:
        moment = _spelled_otherwise(text, field)
    if not 1800 < moment.start.year < 2400:  # MIMIC moves its dates into the next centuries.
        raise InputError(f"{field}: the year is not plausible. {HINT}")
    return moment


def _spelled_otherwise(text: str, field: str) -> Moment:
    """Read it under different assumptions. What then differs was not stated."""
    day_first = not YEAR_FIRST.match(text)
    try:
        one = parser.parse(text, default=datetime(2000, 1, 1, 0), tzinfos=_zone)
        other = parser.parse(
            text, default=datetime(2004, 3, 3, 1), dayfirst=day_first, yearfirst=not day_first, tzinfos=_zone
        )
        one.utcoffset()
    except (ValueError, OverflowError, ArithmeticError):
        raise InputError(f"{field}: this is not a date, or its time zone is unknown. {HINT}") from None
    if one.date() != other.date() or not re.search(r"\d{4}", text):
        raise InputError(f"{field}: the date is ambiguous or incomplete. {HINT}")
    if re.search(r"(?:GMT|UTC)\s*[+-]", text):  # dateutil reads GMT+1 as POSIX does, the opposite of people.
        raise InputError(f"{field}: the time zone is ambiguous. {HINT}")
    return Moment(one.astimezone(UTC) if one.tzinfo else one, whole_day=one.hour != other.hour)


def _zone(name: str | None, offset: int | None) -> int | None:
    """dateutil would drop a zone that it does not know, with only a warning."""
    if name and offset is None:
        raise ValueError(name)
    return offset


def dicom_moment(date: str, time: str, offset: str = "") -> Moment | None:
    digits = time.partition(".")[0].replace(":", "")
    try:
        return read_moment(f"{date}T{digits.ljust(6, '0')}{offset}" if digits else date, "StudyDate")
    except InputError:
        return None
