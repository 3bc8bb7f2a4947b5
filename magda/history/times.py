"""Times as people write them. What could mean two things is an error."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone
from typing import Literal

from dateutil import parser
from dateutil.relativedelta import relativedelta

from magda.errors import InputError

# Later than this before the study, an event may already describe it.
GAP = timedelta(hours=1)
HINT = "Write it as 2025-03-14T09:30:00+01:00."
DATE_WITH_ZONE = re.compile(r"\d{4}-\d\d-\d\d(?:Z|\+\d\d:\d\d)")  # as XML writes it
YEAR_FIRST = re.compile(r"\d{4}")
# The time zones in use lie this far from UTC.
WESTMOST, EASTMOST = timezone(timedelta(hours=-12)), timezone(timedelta(hours=14))
DICOM_ZONE = r"[+-](0\d|1[0-4])[0-5]\d"
PERIOD_FORMATS = {"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
# From a period's first instant to its last. A timedelta is many times quicker to add, where it will do.
TO_LAST_INSTANT: dict[str, timedelta | relativedelta] = {
    "day": timedelta(days=1, microseconds=-1),
    "month": relativedelta(months=1, microseconds=-1),
    "year": relativedelta(years=1, microseconds=-1),
}


@dataclass(frozen=True)
class Moment:
    start: datetime
    whole_day: bool = False  # a date with no time of day
    period: Literal["day", "month", "year"] = "day"  # how much such a date covers

    def __str__(self) -> str:
        return self.start.strftime(PERIOD_FORMATS[self.period]) if self.whole_day else self.start.isoformat()

    def span(self, beside: Moment) -> tuple[datetime, datetime]:
        """Its earliest and latest reading. A date is taken in the other's time zone."""
        if not self.whole_day:
            return self.start, self.start
        zone = beside.start.tzinfo
        start = self.start if zone is self.start.tzinfo else self.start.replace(tzinfo=zone)
        return start, start + TO_LAST_INSTANT[self.period]

    def lacks_zone_beside(self, other: Moment) -> bool:
        """Whether both have a time of day, and only the other has a zone."""
        return not self.whole_day and not self.start.tzinfo and bool(other.start.tzinfo)

    def since(self, other: Moment) -> tuple[timedelta, timedelta]:
        """The least and the most that it can lie after the other. A zone that only one lacks may be any."""
        (earliest, latest), (other_earliest, other_latest) = self._readings(other), other._readings(self)
        return earliest - other_latest, latest - other_earliest

    def hours_since(self, other: Moment, field: str) -> tuple[float, float]:
        """For a model that reads the hour itself, which any zone would change."""
        if self.lacks_zone_beside(other) or other.lacks_zone_beside(self):
            raise InputError(
                f"{field}: only one of this time and the study's or admission's has a time zone. "
                "Give both one, or neither."
            )
        least, most = self.since(other)
        return least.total_seconds() / 3600, most.total_seconds() / 3600

    def is_before(self, study: Moment) -> bool | None:
        """Whether it lies over an hour before the study. None where it may or may not.

        Where either has no time of day, an earlier date is enough.
        """
        least, most = self.since(study)
        gap = timedelta(0) if self.whole_day or study.whole_day else GAP
        if -most > gap:
            return True
        return False if -least <= GAP else None

    def age_at(self, study: Moment, field: str) -> timedelta | None:
        """How long before the study it lies; none if that is an hour or less, or after it."""
        before = self.is_before(study)
        if before is not None:
            return self._age_at(study) if before else None
        if self.lacks_zone_beside(study) or study.lacks_zone_beside(self):
            raise InputError(
                f"{field}: only one of this time and the study's has a time zone, and the zone decides which came "
                f"first. Give both one; study_time takes the place of the DICOM's time. {HINT}"
            )
        raise InputError(f"{field}: without a time of day, it could lie before or after the study. {HINT}")

    def _readings(self, beside: Moment) -> tuple[datetime, datetime]:
        if self.lacks_zone_beside(beside):
            return self.start.replace(tzinfo=EASTMOST), self.start.replace(tzinfo=WESTMOST)
        return self.span(beside)

    def _age_at(self, study: Moment) -> timedelta:
        """A missing zone is taken to be the study's, or else UTC: the same for all events, which keeps their order."""
        now, then = study.span(self)[0], self.span(study)[0]
        zone = now.tzinfo or UTC
        return now.replace(tzinfo=zone) - then.replace(tzinfo=then.tzinfo or zone)


def read_moment(text: object, field: str) -> Moment:
    if not isinstance(text, str) or not 0 < len(text := text.strip()) <= 64:
        raise InputError(f"{field}: a date is needed, as text. {HINT}")
    if DATE_WITH_ZONE.fullmatch(text):  # Both parsers would take its zone for the time of day.
        text = text[:10]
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
    except ValueError, OverflowError, ArithmeticError:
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


def fhir_moment(text: object, field: str) -> Moment:
    """FHIR's dateTime may also be a month or a year alone."""
    if isinstance(text, str) and (match := re.fullmatch(r"(\d{4})(-\d\d)?", text.strip())):
        first_day = read_moment(f"{match[1]}{match[2] or '-01'}-01", field)
        return replace(first_day, period="month" if match[2] else "year")
    return read_moment(text, field)


def dicom_moment(date: str, time: str, offset: str = "") -> Moment | None:
    """A malformed zone or time of day is left out, and the rest still counts."""
    digits = time.partition(".")[0].replace(":", "")
    zone = offset if re.fullmatch(DICOM_ZONE, offset) else ""
    # Without a date, the time's six digits would be read as one.
    with_time = [f"{date}T{digits.ljust(6, '0')}{zone}"] if digits and date else []
    for text in (*with_time, date):
        with suppress(InputError):
            return read_moment(text, "StudyDate")
    return None
