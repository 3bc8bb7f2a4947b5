"""Pool a patient's earlier reports, notes and labs into one record for each disease."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from magda.errors import InputError
from magda.guidelines.model import DiseaseFacts
from magda.history.assertion import statements
from magda.history.events import Event, History
from magda.history.labs import is_raised, is_test
from magda.history.mentions import Kind, Vocabulary
from magda.history.times import Moment

State = Literal["present", "uncertain", "absent"]

HALF_LIFE_DAYS = {"acute": 14, "subacute": 60, "chronic": 1500}
# Within one text, a sentence that finds a disease outweighs one that denies it elsewhere in the chest.
STATE_VALUES: dict[State, float] = {"present": 1.0, "uncertain": 0.5, "absent": -0.1}
CLUE_WEIGHT, CLUE_HALF_LIFE_DAYS = 0.15, 3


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


class WeighedClue(NamedTuple):
    quote: str
    time: Moment
    weight: float


@dataclass(frozen=True)
class DiseaseRecord:
    latest: LatestStatement | None
    clues: Sequence[WeighedClue]
    strength: float  # how far the history favours the disease, from a little below 0 to 1

    @property
    def is_reported(self) -> bool:
        return self.latest is not None and self.latest.state != "absent"


@dataclass(frozen=True)
class Records:
    diseases: Sequence[DiseaseRecord]  # in the plan's order
    events_used: int
    events_ignored: int
    reports_read: int
    labs_in_unknown_units: int


class DatedEvent(NamedTuple):
    days: float  # before the study
    event: Event


@dataclass
class _Pool:
    """One disease's record while the events are read, newest first."""

    disease: DiseaseFacts
    weights: Weights
    latest: LatestStatement | None = None
    total: float = 0.0
    clues: dict[str, WeighedClue | None] = field(default_factory=dict)  # by topic; none where the latest word denies it

    @property
    def fading(self) -> float:
        return self.weights.chronic_fading if self.disease.course == "chronic" else self.weights.fading

    def add_statement(self, statement: LatestStatement, days: float, newer_reports: int) -> None:
        value = STATE_VALUES[statement.state]
        if self.latest is None or (self.latest.time == statement.time and value > STATE_VALUES[self.latest.state]):
            self.latest = statement
        self.total += value * self.fading**newer_reports * 0.5 ** (days / HALF_LIFE_DAYS[self.disease.course])

    def add_clue(self, topic: str, quote: str | None, dated: DatedEvent) -> None:
        """A fever or a lab value says little after a few days."""
        weight = CLUE_WEIGHT * 0.5 ** (dated.days / CLUE_HALF_LIFE_DAYS)
        self.clues.setdefault(topic, WeighedClue(quote, dated.event.time, weight) if quote else None)

    def record(self, reports: int) -> DiseaseRecord:
        share = self.total / (self.weights.doubt + (1 - self.fading**reports) / (1 - self.fading))
        if self.latest and self.latest.state == "absent":  # "Resolved" outdates what came before it.
            share = min(share, share / 4)
        strength = share**self.weights.power if share > 0 else max(share, STATE_VALUES["absent"])
        clues = [clue for clue in self.clues.values() if clue]
        strength = min(1.0, strength + sum(clue.weight for clue in clues))
        recent = [clue for clue in clues if clue.weight > CLUE_WEIGHT / 10]
        return DiseaseRecord(self.latest, recent, round(strength, 4))


def read_records(diseases: Sequence[DiseaseFacts], history: History, weights: Weights | None = None) -> Records:
    events = _earlier_events(history)
    pools = [_Pool(disease, weights or Weights()) for disease in diseases]
    vocabulary = _vocabulary(tuple(map(_terms, diseases)))
    reports = unknown_units = 0
    for dated in events:
        if dated.event.kind == "lab":
            unknown_units += _read_lab(dated, pools)
        else:
            _read_text(dated, pools, vocabulary, newer_reports=reports)
            reports += dated.event.kind == "report"
    return Records(
        diseases=[pool.record(reports) for pool in pools],
        events_used=len(events),
        events_ignored=len(history.events) - len(events),
        reports_read=reports,
        labs_in_unknown_units=unknown_units,
    )


def _earlier_events(history: History) -> list[DatedEvent]:
    """Newest first. Ties are broken by content, so that the order of the events never matters."""
    events = []
    for event in history.events:
        if not history.study_time:
            raise InputError(
                "The study's time is unknown, so later events cannot be told from earlier. Give study_time."
            )
        if (age := event.time.age_at(history.study_time, f"{event.field}.time")) is not None:
            events.append(DatedEvent(age.total_seconds() / 86_400, event))

    def order(dated: DatedEvent) -> tuple[float | str, ...]:
        event = dated.event
        return dated.days, str(event.time), event.kind, event.text, event.name, -(event.value or 0), event.unit

    return sorted(events, key=order)


def _read_lab(dated: DatedEvent, pools: list[_Pool]) -> bool:
    """True where its unit cannot be compared with a guideline's."""
    event, unknown_unit = dated.event, False
    for pool in pools:
        for lab in pool.disease.labs:
            if not is_test(event, lab):
                continue
            raised = is_raised(event, lab)
            if raised is None:
                unknown_unit = True
            else:
                pool.add_clue(lab.names[0], f"{event.name} {event.value:g} {event.unit}" if raised else None, dated)
    return unknown_unit


def _read_text(dated: DatedEvent, pools: list[_Pool], vocabulary: Vocabulary, newer_reports: int) -> None:
    found: dict[int, LatestStatement] = {}
    for statement in statements(dated.event.text, vocabulary, dated.event.kind == "report"):
        row = statement.term.disease
        if statement.term.kind == "symptom" or statement.state == "listed":
            quote = statement.quote if statement.state in {"present", "listed"} else None
            pools[row].add_clue(" ".join(statement.term.words), quote, dated)
        elif statement.state != "past" or pools[row].disease.course == "chronic":
            state: State = "present" if statement.state == "past" else statement.state
            if row not in found or STATE_VALUES[state] > STATE_VALUES[found[row].state]:
                found[row] = LatestStatement(state, statement.quote, dated.event.time)
    for row, latest in found.items():
        pools[row].add_statement(latest, dated.days, newer_reports)


def _terms(disease: DiseaseFacts) -> tuple[tuple[Kind, str], ...]:
    phrases: dict[Kind, Sequence[str]] = {
        "disease": (disease.name, disease.clinical_name, *disease.synonyms),
        "normal": disease.normal,
        "symptom": disease.symptoms,
        "lookalike": disease.lookalikes,
    }
    return tuple((kind, phrase) for kind, of_kind in phrases.items() for phrase in of_kind)


@lru_cache(32)
def _vocabulary(terms: tuple[tuple[tuple[Kind, str], ...], ...]) -> Vocabulary:
    return Vocabulary((row, kind, phrase) for row, of_disease in enumerate(terms) for kind, phrase in of_disease)
