"""What has changed since the earlier film, and since the earlier reports."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from magda.agents.decision import Decision
from magda.agents.history.records import DiseaseRecord, Records, sides_of
from magda.tools.protocol import Measurement, Prompts, Tool
from magda.verdicts import Verdict

# The words of BioViL-T's own temporal classification
COURSES = ("improving", "stable", "worsening")


class Change(StrEnum):
    NEW = "new"
    PERSISTING = "persisting"
    NO_LONGER_DETECTED = "no_longer_detected"
    NEITHER = "neither"
    UNDETERMINED = "undetermined"


# By the verdict then, and now
CHANGES = {
    (Verdict.ABSENT, Verdict.PRESENT): Change.NEW,
    (Verdict.PRESENT, Verdict.PRESENT): Change.PERSISTING,
    (Verdict.PRESENT, Verdict.ABSENT): Change.NO_LONGER_DETECTED,
    (Verdict.ABSENT, Verdict.ABSENT): Change.NEITHER,
}


@dataclass(frozen=True)
class FilmComparison:
    change: Change
    prior: Decision
    progression: dict[str, float] | None


def compare_films(
    on_film: Decision, now_by_rules: Decision, prior: Decision, pair: tuple[Tool, Measurement] | None
) -> FilmComparison:
    """Both films are judged by the same rules and without history. `pair` is both as a temporal tool measured them."""
    change = CHANGES.get((prior.verdict, on_film.verdict), Change.UNDETERMINED)
    if now_by_rules.verdict is not on_film.verdict:  # The LLM left the rules, and it has not seen the earlier film.
        if _states(prior) == _states(on_film):
            prior = Decision(prior.evidence, on_film.verdict, on_film.basis, prior.log_odds)
            change = CHANGES.get((prior.verdict, on_film.verdict), Change.UNDETERMINED)
        else:
            change = Change.UNDETERMINED
    progression = _progression(on_film, *pair) if pair and change is Change.PERSISTING else None
    return FilmComparison(change, prior, progression)


def trend_of(
    decision: Decision, record: DiseaseRecord, records: Records, comparison: FilmComparison | None
) -> Change | None:
    """A disease is new only if a film or a text shows that it was absent, or a reading of the chest omits it."""
    if decision.verdict is Verdict.ABSENT and record.is_reported:
        return Change.NO_LONGER_DETECTED
    if not decision.is_present:
        return None
    if record.is_reported:
        return Change.PERSISTING
    if comparison and comparison.prior.is_present:
        # A text that denies it or calls it healed contradicts the earlier film, or else it went and came back.
        return None if record.latest else Change.PERSISTING
    if comparison:
        return Change.NEW if comparison.change is Change.NEW else None
    if record.may_lack_a_report or (record.latest and record.latest.is_past):  # Today's may be the old one's scar.
        return None
    return Change.NEW if record.latest or (records.chest_was_read and not record.clues) else None


def is_on_other_side(record: DiseaseRecord, sides_on_film: set[str]) -> bool:
    """Whether the film shows the disease only on a side that its latest report did not name."""
    if not (record.latest and record.is_reported and sides_on_film) or "midline" in sides_on_film:
        return False
    return sides_on_film.isdisjoint(sides_of(record.latest.side))


def _states(decision: Decision) -> list[bool]:
    return [observation.found for observation in decision.evidence.counted]


def _progression(decision: Decision, tool: Tool, pair: Measurement) -> dict[str, float]:
    queries = [Prompts(f"The {decision.disease.clinical_name} is {course}.") for course in COURSES]
    odds = np.exp(tool.answer(pair, queries))
    return dict(zip(COURSES, (odds / odds.sum()).round(4).tolist(), strict=True))
