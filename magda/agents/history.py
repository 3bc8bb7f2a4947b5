"""The history agent: what do earlier records say of each disease, and how much should that count?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from magda.agents.plan import PlannedDisease
from magda.agents.screening import Leaning
from magda.errors import InputError
from magda.history.events import Event, History
from magda.history.labs import is_raised, is_test
from magda.history.reading import TextReader
from magda.history.times import Moment
from magda.reporting.report import SPOKEN, Clue, Diagnosis, HistoryNote, HistorySummary

State = Literal["present", "uncertain", "absent"]


@dataclass(frozen=True)
class Weights:
    """docs/history.md says how these were chosen."""

    fading: float = 0.4  # what a text keeps of its say for each newer report
    chronic_fading: float = 0.7
    doubt: float = 1.0  # the say of the assumption that there is no disease
    power: float = 0.5  # below 1, so that one mention among many reports still counts
    score: float = 8.0  # the largest shift of a score beyond its thresholds', in units of the encoder's leeway


HALF_LIFE_DAYS = {"acute": 14, "subacute": 60, "chronic": 1500}
# Within one text, a sentence that finds a disease outweighs one that denies it elsewhere in the chest.
VALUES: dict[State, float] = {"present": 1.0, "uncertain": 0.5, "absent": -0.1}
CLUE = 0.15


@dataclass
class Evidence:
    """All that the history holds on one disease."""

    latest: tuple[State, str, Moment] | None = None
    said: float = 0.0
    clues: dict[str, tuple[float, Clue | None]] = field(default_factory=dict)
    unclear: list[Clue] = field(default_factory=list)
    strength: float = 0.0  # from a little below 0 to 1


class HistoryAgent:
    def __init__(
        self,
        diseases: Sequence[PlannedDisease],
        history: History,
        max_history_shift: float,
        weights: Weights | None = None,
    ) -> None:
        if not (study := history.study_time) and history.events:
            raise InputError(
                "The study's time is unknown, so later events cannot be told from earlier. Give study_time."
            )
        self._diseases, self._max_history_shift, self._weights = diseases, max_history_shift, weights or Weights()
        aged = [(event.time.age_at(study, f"{event.field}.time"), event) for event in history.events if study]
        earlier = [(age.total_seconds() / 86_400, event) for age, event in aged if age is not None]
        self._evidence = [Evidence() for _ in diseases]
        self._strange_units = 0
        # Newest first. Ties are broken by content, so that the order of the events never matters.
        self._read(
            sorted(
                earlier,
                key=lambda pair: (
                    pair[0],
                    str(pair[1].time),
                    pair[1].kind,
                    pair[1].text,
                    pair[1].name,
                    -(pair[1].value or 0),
                    pair[1].unit,
                ),
            )
        )
        self.summary = HistorySummary(
            events_used=len(earlier), events_ignored=len(aged) - len(earlier), labs_in_unknown_units=self._strange_units
        )

    def leanings(self) -> list[Leaning]:
        """Thresholds move by the leeway at most, and never against an urgent disease."""
        return [
            Leaning(
                self._max_history_shift * (max(each.strength, 0) if disease.urgency == "urgent" else each.strength),
                self._max_history_shift * self._weights.score * each.strength,
            )
            for disease, each in zip(self._diseases, self._evidence, strict=True)
        ]

    def latest(self) -> list[tuple[State, str, Moment] | None]:
        return [each.latest for each in self._evidence]

    def notes(
        self, diagnoses: Sequence[Diagnosis], without: Sequence[Diagnosis], same_method: bool
    ) -> list[HistoryNote]:
        """`without` holds the same study's diagnoses with no history; its verdicts count only by the same method."""
        return [_note(*each, same_method) for each in zip(self._evidence, diagnoses, without, strict=True)]

    def _read(self, events: list[tuple[float, Event]]) -> None:
        reader, weights = TextReader(self._diseases), self._weights
        fadings = [weights.chronic_fading if each.course == "chronic" else weights.fading for each in self._diseases]
        newer_reports = 0
        for days, event in events:
            if event.kind == "lab":
                self._read_lab(days, event)
                continue
            for row, (state, quote) in self._read_text(days, event, reader).items():
                evidence = self._evidence[row]
                if evidence.latest is None or (
                    evidence.latest[2] == event.time and VALUES[state] > VALUES[evidence.latest[0]]
                ):
                    evidence.latest = state, quote, event.time
                evidence.said += (
                    fadings[row] ** newer_reports
                    * VALUES[state]
                    * 0.5 ** (days / HALF_LIFE_DAYS[self._diseases[row].course])
                )
            newer_reports += event.kind == "report"
        for evidence, fading in zip(self._evidence, fadings, strict=True):
            share = evidence.said / (weights.doubt + (1 - fading**newer_reports) / (1 - fading))
            if evidence.latest and evidence.latest[0] == "absent":  # "Resolved" outdates what came before it.
                share = min(share, share / 4)
            clues = sum(weight for weight, clue in evidence.clues.values() if clue)
            strength = share**weights.power if share > 0 else max(share, VALUES["absent"])
            evidence.strength = round(min(1.0, strength + clues), 4)

    def _read_text(self, days: float, event: Event, reader: TextReader) -> dict[int, tuple[State, str]]:
        reading = reader.read(event.text, event.kind == "report")
        for found in reading.clues:
            if found.kind == "unclear":
                self._evidence[found.disease].unclear.append(Clue(quote=found.quote, time=str(event.time)))
            else:
                clue = None if found.kind == "denied_symptom" else Clue(quote=found.quote, time=str(event.time))
                self._evidence[found.disease].clues.setdefault(found.topic, (_clue_weight(days), clue))
        return {
            row: (statement.state, statement.quote)
            for row, statement in reading.statements.items()
            if statement.active or self._diseases[row].course == "chronic"
        }

    def _read_lab(self, days: float, event: Event) -> None:
        tests = [
            (row, lab) for row, disease in enumerate(self._diseases) for lab in disease.labs if is_test(event, lab)
        ]
        for row, lab in tests:
            if (raised := is_raised(event, lab)) is None:
                self._strange_units += 1
                continue
            clue = Clue(quote=f"{event.name} {event.value:g} {event.unit}", time=str(event.time)) if raised else None
            self._evidence[row].clues.setdefault(lab.names[0], (_clue_weight(days), clue))


def _clue_weight(days: float) -> float:
    """A fever or a lab value says little after a few days."""
    return float(CLUE * 0.5 ** (days / 3))


def _note(evidence: Evidence, diagnosis: Diagnosis, without: Diagnosis, same_method: bool) -> HistoryNote:
    state, quote, time = evidence.latest or ("not_mentioned", None, None)
    reported = state in {"present", "uncertain"}
    trends = {("present", True): "persisting", ("present", False): "new", ("absent", True): "no_longer_detected"}
    return HistoryNote.model_validate(
        {
            "state": state,
            "quote": quote,
            "time": time and str(time),
            "trend": trends.get((diagnosis.verdict, reported)),
            "clues": [clue for weight, clue in evidence.clues.values() if clue and weight > CLUE / 10]
            + evidence.unclear[:3],
            "effect": " ".join(_effects(diagnosis, without, same_method)) or "History changed nothing.",
            "score_without_history": without.score,
            "verdict_without_history": without.verdict if same_method else None,
        }
    )


def _effects(diagnosis: Diagnosis, without: Diagnosis, same_method: bool) -> Iterator[str]:
    if same_method and diagnosis.verdict != without.verdict:
        yield f"Without history the verdict would be: {SPOKEN[without.verdict]}."
    if diagnosis.score is not None and without.score is not None and abs(diagnosis.score - without.score) >= 0.005:
        yield f"History moved the score from {without.score:.2f} to {diagnosis.score:.2f}."
    for now, before in zip(diagnosis.findings, without.findings, strict=True):
        if now.state != before.state:
            yield (
                f"It moved the threshold of {now.name} from {before.threshold:.2f} to {now.threshold:.2f}, "
                f"so that is now {'seen' if now.state == 'present' else 'not seen'}."
            )
