"""Which events of a history came before the study, and in what order. An unclear order is refused where it matters."""

from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, timedelta
from itertools import pairwise
from typing import NamedTuple

from magda.errors import InputError
from magda.history.events import Event, History

# The names of what an event could change. Two events that share one must have a known order.
Uses = Callable[[Event], set[str]]


class DatedEvent(NamedTuple):
    days: float  # before the study
    event: Event


def earlier_events(history: History, uses: Uses) -> list[DatedEvent]:
    """Newest first. Ties are broken by content, so that the order of the events never matters."""
    events = []
    for event in history.events:
        if not history.study_time:
            raise InputError(
                "The study's time is unknown, so later events cannot be told from earlier. Give study_time."
            )
        if event.time.is_before(history.study_time) is None and not uses(event):
            continue
        if (age := event.time.age_at(history.study_time, f"{event.field}.time")) is not None:
            events.append(DatedEvent(age.total_seconds() / 86_400, event))
    _check_order_is_known([dated.event for dated in events], uses)
    return sorted(events, key=_order)


def _order(dated: DatedEvent) -> tuple[float | str, ...]:
    event = dated.event
    content = event.kind, event.text, event.name, -(event.value or 0), event.unit, event.is_whole
    return dated.days, event.time.start.isoformat(), event.time.whole_day, event.time.period, *content


def _check_order_is_known(events: list[Event], uses: Uses) -> None:
    """The latest word on a disease or a lab counts most, so a missing zone must not decide which that is."""
    timed = [event for event in events if not event.time.whole_day]
    if len({event.time.start.tzinfo is None for event in timed}) < 2:
        return
    timed.sort(key=lambda event: event.time.start.replace(tzinfo=event.time.start.tzinfo or UTC))
    by_use: dict[str, list[Event]] = defaultdict(list)
    for event in timed:
        for use in sorted(uses(event)):
            by_use[use].append(event)
    for rivals in by_use.values():
        for one, other in pairwise(rivals):
            least, most = one.time.since(other.time)
            if least < timedelta(0) < most:
                raise InputError(
                    f"{one.field}.time: only one of this time and {other.field}'s has a time zone, and the zone "
                    "decides which came first. Give both one, or neither."
                )
