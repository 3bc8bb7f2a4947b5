"""Pool a patient's earlier reports, notes and labs into one record for each disease."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from magda.agents.history.order import DatedEvent, earlier_events
from magda.agents.history.unlisted import unlisted_diseases
from magda.guidelines.model import DiseaseFacts
from magda.history.events import Event, History
from magda.history.lab_names import is_test
from magda.history.labs import is_raised
from magda.history.text.assertion import Side
from magda.history.text.reading import DiseaseStatement, Reading, State, TextReader
from magda.history.times import Moment

HALF_LIFE_DAYS = {"acute": 14, "subacute": 60, "chronic": 1500}
# How long a reported disease is taken to last, if nothing more is said. Tuberculosis may be treated for two years.
ACTIVE_DAYS = {"acute": 30, "subacute": 120, "chronic": 730}
STATE_VALUES: dict[State, float] = {"present": 1.0, "uncertain": 0.5, "absent": -0.1}
CLUE_WEIGHT, CLUE_HALF_LIFE_DAYS = 0.15, 3
MOST_UNCLEAR_QUOTES = 3
TEXTS = "reports and notes"


@dataclass(frozen=True)
class Weights:
    """docs/history.md says how these were chosen."""

    fading: float = 0.4  # the weight that a text keeps for each newer report
    chronic_fading: float = 0.7
    doubt: float = 1.0  # the weight of the assumption that there is no disease
    power: float = 0.5  # below 1, so that one mention among many reports still counts


class LatestStatement(NamedTuple):
    state: State
    quote: str
    time: Moment
    side: Side | None
    active: bool  # reported or suspected of late, and not as old or healed
    is_past: bool = False  # over, as far as the statement tells, so that it says nothing of today


class WeighedClue(NamedTuple):
    quote: str
    time: Moment
    weight: float


@dataclass(frozen=True)
class DiseaseRecord:
    latest: LatestStatement | None
    clues: Sequence[WeighedClue]
    unclear: Sequence[WeighedClue]  # mentions that were not understood, no older than `latest`; they weigh nothing
    strength: float  # how far the history favours the disease, from a little below 0 to 1
    may_lack_a_report: bool  # whether something that was not read or understood may have reported it

    @property
    def is_reported(self) -> bool:
        return self.latest is not None and self.latest.state != "absent" and not self.latest.is_past


@dataclass(frozen=True)
class Records:
    diseases: Sequence[DiseaseRecord]  # in the plan's order
    active_unlisted: Mapping[str, LatestStatement]  # by clinical name: grave diseases that the plan leaves out
    events_used: int
    events_ignored: int
    chest_was_read: bool  # evidently, by the latest report, so that a disease which none mentions was not there
    texts_not_read: int  # in whole or in part, because they are not English
    labs_in_unknown_units: int


@dataclass
class _Pool:
    """One disease's record while the events are read, newest first."""

    disease: DiseaseFacts
    weights: Weights
    latest: LatestStatement | None = None
    total: float = 0.0
    clues: dict[str, WeighedClue | None] = field(default_factory=dict)  # by topic; none where the latest word denies it
    unclear: list[WeighedClue] = field(default_factory=list)
    denied_sides: set[str] = field(default_factory=set)
    past: LatestStatement | None = None  # the latest mention of it as past, which stands in if there is no `latest`
    ended: dict[str, Moment] = field(default_factory=dict)  # by side: when it was last called old or healed

    @property
    def fading(self) -> float:
        return self.weights.chronic_fading if self.disease.course == "chronic" else self.weights.fading

    def add_statement(self, statement: DiseaseStatement, dated: DatedEvent, newer_reports: int) -> None:
        course, time = self.disease.course, dated.event.time
        # A history of pneumonia or tuberculosis says nothing of today, though one of emphysema does.
        if not statement.active and (statement.is_over or statement.heals or course != "chronic"):
            self._add_past(statement, time)
            return
        if self.past and (dated.days > ACTIVE_DAYS[course] or self._has_ended(statement.side, time)):
            return
        if self._is_latest(statement, time):
            is_active = statement.active and statement.state != "absent" and dated.days <= ACTIVE_DAYS[course]
            self.latest = LatestStatement(statement.state, statement.quote, time, statement.side, is_active)
        if statement.state == "absent":
            self.denied_sides |= sides_of(statement.side)
        age_weight = 0.5 ** (dated.days / HALF_LIFE_DAYS[course])
        self.total += STATE_VALUES[statement.state] * self.fading**newer_reports * age_weight

    def _add_past(self, statement: DiseaseStatement, time: Moment) -> None:
        if statement.is_over:
            self.ended = dict.fromkeys(sides_of(statement.side), time) | self.ended
        if self.past is None and (statement.is_over or statement.heals):
            self.past = LatestStatement(statement.state, statement.quote, time, statement.side, False, is_past=True)

    def _has_ended(self, side: Side | None, time: Moment) -> bool:
        """Whether a later text calls it old or healed. An old fracture on the left does not end one on the right."""
        ended = {ended_side for ended_side, when in self.ended.items() if when != time}
        return sides_of(side) <= ended if side else bool(ended)

    def _is_latest(self, statement: DiseaseStatement, time: Moment) -> bool:
        if self.latest is None:
            return True
        if self.latest.time == time:
            return STATE_VALUES[statement.state] > STATE_VALUES[self.latest.state]
        # "No left effusion" does not outdate one on the right.
        is_outdated = statement.side is None or sides_of(statement.side) <= self.denied_sides
        return self.latest.state == "absent" and statement.state != "absent" and not is_outdated

    def add_unclear(self, quote: str, time: Moment) -> None:
        clue = WeighedClue(quote, time, 0.0)
        is_outdated = self.latest is not None and self.latest.time != time
        if not is_outdated and clue not in self.unclear and len(self.unclear) < MOST_UNCLEAR_QUOTES:
            self.unclear.append(clue)

    def add_clue(self, topic: str, quote: str | None, dated: DatedEvent) -> None:
        """A fever or a lab value says little after a few days."""
        weight = CLUE_WEIGHT * 0.5 ** (dated.days / CLUE_HALF_LIFE_DAYS)
        self.clues.setdefault(topic, WeighedClue(quote, dated.event.time, weight) if quote else None)

    def record(self, reports: int, has_unread: bool) -> DiseaseRecord:
        share = self.total / (self.weights.doubt + (1 - self.fading**reports) / (1 - self.fading))
        if self.latest and self.latest.state == "absent":  # "Resolved" outdates what came before it.
            share = min(share, share / 4)
        strength = share**self.weights.power if share > 0 else max(share, STATE_VALUES["absent"])
        clues = [clue for clue in self.clues.values() if clue]
        strength = min(1.0, strength + sum(clue.weight for clue in clues))
        recent = [clue for clue in clues if clue.weight > CLUE_WEIGHT / 10]
        latest = self.latest or self.past
        return DiseaseRecord(latest, recent, self.unclear, round(strength, 4), has_unread or bool(self.unclear))


def read_records(diseases: Sequence[DiseaseFacts], history: History, weights: Weights | None = None) -> Records:
    sought = [*diseases, *unlisted_diseases(diseases)]
    pools = [_Pool(disease, weights or Weights()) for disease in sought]
    listed, unlisted = pools[: len(diseases)], pools[len(diseases) :]
    reader = TextReader(sought)
    events = earlier_events(history, lambda event: _uses(event, diseases, reader))
    texts = [dated for dated in events if dated.event.kind != "lab"]
    readings = reader.read_all([(dated.event.text, dated.event.kind == "report") for dated in texts])
    reports = not_read = unknown_units = 0
    has_report = chest_was_read = False
    for dated in events:
        if dated.event.kind == "lab":
            unknown_units += _read_lab(dated, pools)
            continue
        is_report = dated.event.kind == "report"
        reading = next(readings)
        _add_reading(reading, dated, pools, newer_reports=reports)
        if is_report and reading.has_english:  # A report that was not read whole outdates no other.
            if not has_report:
                chest_was_read = reading.reads_the_chest and dated.event.is_whole
            reports += dated.event.is_whole
            has_report = True
        if reading.has_foreign:
            not_read += 1
    has_unread = history.lacks_reports or not_read > 0
    return Records(
        diseases=[pool.record(max(reports, int(has_report)), has_unread) for pool in listed],
        active_unlisted={
            pool.disease.clinical_name: pool.latest for pool in unlisted if pool.latest and pool.latest.active
        },
        events_used=len(events),
        events_ignored=len(history.events) - len(events),
        chest_was_read=chest_was_read,
        texts_not_read=not_read,
        labs_in_unknown_units=unknown_units,
    )


def sides_of(side: Side | None) -> set[str]:
    """A statement that names no side may be of either."""
    return {side} if side in ("left", "right") else {"left", "right"}


def _uses(event: Event, diseases: Sequence[DiseaseFacts], reader: TextReader) -> set[str]:
    """What the event could change: the word of the texts, or a guideline's lab. A report counts even by its silence."""
    if event.kind == "report":
        return {TEXTS}
    if event.kind == "note":
        reading = reader.read(event.text, is_report=False)
        return {TEXTS} if reading.statements or reading.clues else set()
    labs = [lab for disease in diseases for lab in disease.labs if is_test(lab, event.name, event.unit, event.code)]
    return {lab.names[0] for lab in labs if is_raised(event, lab) is not None}


def _read_lab(dated: DatedEvent, pools: list[_Pool]) -> bool:
    """True where its unit cannot be compared with a guideline's."""
    event, unknown_unit = dated.event, False
    for pool in pools:
        for lab in pool.disease.labs:
            if not is_test(lab, event.name, event.unit, event.code):
                continue
            raised = is_raised(event, lab)
            if raised is None:
                unknown_unit = True
            else:
                pool.add_clue(lab.names[0], f"{event.name} {event.value:g} {event.unit}" if raised else None, dated)
    return unknown_unit


def _add_reading(reading: Reading, dated: DatedEvent, pools: list[_Pool], newer_reports: int) -> None:
    for row, statement in reading.statements.items():
        pools[row].add_statement(statement, dated, newer_reports)
    for clue in reading.clues:
        pool = pools[clue.disease]
        if clue.kind == "unclear":
            pool.add_unclear(clue.quote, dated.event.time)
        else:
            pool.add_clue(clue.topic, None if clue.kind == "denied_symptom" else clue.quote, dated)
