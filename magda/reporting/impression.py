"""The impression, in a radiologist's order: what is likely, what is possible, what to do, and what is left open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from magda.agents.conclusion import Interpretation
from magda.calibration.estimates import LIKELY
from magda.guidelines.plan import Plan
from magda.guidelines.reader import built_in_actions
from magda.reporting.known_diseases import known_sentence, unlisted_sentences
from magda.reporting.report import TIPPED, URGENCIES, Diagnosis, by_importance, percent
from magda.reporting.summary import sentence
from magda.verdicts import Verdict

# One shadow raises several of these, and a film seldom tells which it is. So they are named together.
OVERLAPPING = {
    "lung opacity": ("lung opacity", "pneumonia", "consolidation", "atelectasis", "infiltration"),
    "lung lesion": ("lung lesion", "lung mass", "lung nodule"),
    "pleural abnormality": ("pleural abnormality", "pleural thickening"),
}
CHANGES = {"new": "New since the earlier film", "no_longer_detected": "No longer detected"}


@dataclass(frozen=True)
class _Statement:
    """One shadow: the diseases that are present for it, the surest first."""

    heading: str
    diagnoses: list[Diagnosis]

    @property
    def first(self) -> Diagnosis:
        return self.diagnoses[0]


class ImpressionWriter:
    def __init__(self, diagnoses: list[Diagnosis], plan: Plan, interpretation: Interpretation) -> None:
        self._plan, self._interpretation = plan, interpretation
        self._in_order = diagnoses
        self._by_verdict = {
            verdict: [diagnosis for diagnosis in by_importance(diagnoses) if diagnosis.verdict is verdict]
            for verdict in Verdict
        }

    def write(self) -> str:
        statements = self._statements()
        sentences = [
            *map(self._stated, statements),
            *self._not_detected(),
            *self._probable_but_not_flagged(),
            *self._outside_the_set(),
            *self._disagreements(),
            *self._since_the_earlier_film(),
            *self._from_history(),
            *self._next_steps(statements),
            *self._left_open(),
        ]
        return " ".join(sentences)

    def _term(self, diagnosis: Diagnosis) -> str:
        return self._plan.diseases[self._plan.row_of(diagnosis.name)].clinical_name

    def _statements(self) -> list[_Statement]:
        grouped: dict[str, list[Diagnosis]] = {}
        for diagnosis in sorted(self._by_verdict[Verdict.PRESENT], key=lambda each: each.certainty != "likely"):
            term = self._term(diagnosis)
            heading = next((heading for heading, terms in OVERLAPPING.items() if term.casefold() in terms), term)
            stands_alone = diagnosis.urgency == "urgent" or diagnosis.tipped_by_history
            grouped.setdefault(f"{term} alone" if stands_alone else heading, []).append(diagnosis)
        return [_Statement(heading, diagnoses) for heading, diagnoses in grouped.items()]

    def _stated(self, statement: _Statement) -> str:
        first = statement.first
        kinds = [each for each in statement.diagnoses if self._term(each).casefold() != statement.heading]
        if not kinds or (len(kinds) == 1 and kinds[0].certainty == first.certainty):
            named = kinds[0] if kinds else first
            text = f"{named.certainty} {self._with_probability(named)}"
        else:
            text = f"{first.certainty} {statement.heading}: {_either(list(map(self._with_probability, kinds)))}"
        return sentence(f"urgent: {text}" if first.urgency == "urgent" else text)

    def _with_probability(self, diagnosis: Diagnosis) -> str:
        if diagnosis.tipped_by_history:
            return f"{self._term(diagnosis)} ({TIPPED})"
        if diagnosis.probability is None:
            return self._term(diagnosis)
        return f"{self._term(diagnosis)} ({percent(diagnosis.probability)})"

    def _not_detected(self) -> Iterator[str]:
        assessed, film = self._by_verdict[Verdict.ABSENT], self._interpretation.film
        if self._by_verdict[Verdict.PRESENT]:
            return
        if len(assessed) == 1:
            yield sentence(f"{self._term(assessed[0])} was not detected")
        elif assessed:
            yield f"None of the {len(assessed)} assessed diseases was detected."
        if film.abnormal and film.looks_abnormal and not film.incidental:
            yield f"Yet the film may be abnormal ({percent(film.abnormal.probability)})."

    def _probable_but_not_flagged(self) -> Iterator[str]:
        """A site may choose a threshold above a half."""
        if probable := [each for each in self._by_verdict[Verdict.ABSENT] if (each.probability or 0) >= LIKELY]:
            yield f"Not flagged, though more probable than not: {', '.join(map(self._with_probability, probable))}."

    def _outside_the_set(self) -> Iterator[str]:
        if incidental := self._interpretation.film.incidental:
            named = ", ".join(f"{each.entry.disease} ({percent(each.probability)})" for each in incidental)
            is_urgent = any(each.entry.urgency == "urgent" for each in incidental)
            yield sentence(f"{'urgent, ' * is_urgent}outside these guidelines, but likely: {named}")
            yield from (caveat for each in incidental for caveat in each.caveats)

    def _disagreements(self) -> Iterator[str]:
        for diagnosis in self._by_verdict[Verdict.PRESENT]:
            names = self._plan.diseases[self._plan.row_of(diagnosis.name)].implies
            implied = [self._in_order[self._plan.row_of(name)] for name in names]
            if denied := ", ".join(self._term(other) for other in implied if other.verdict is Verdict.ABSENT):
                yield f"The tools disagree: {self._term(diagnosis)} implies {denied}, which was not detected."

    def _since_the_earlier_film(self) -> Iterator[str]:
        for change, words in CHANGES.items():
            changed = [each for each in self._in_order if each.comparison and each.comparison.change == change]
            if changed:
                named = (" ".join(filter(None, [each.certainty, self._term(each)])) for each in changed)
                yield f"{words}: {', '.join(named)}."
        if self._interpretation.film.incidental and any(each.comparison for each in self._in_order):
            yield "What lies outside these guidelines was not compared with the earlier film."

    def _from_history(self) -> Iterator[str]:
        unproven = [each for each in self._by_verdict[Verdict.ABSENT] if each.false_alarms is not None]
        for diagnosis in (*self._by_verdict[Verdict.UNDETERMINED], *unproven):
            if (note := diagnosis.history) and note.active:
                was_assessed = diagnosis.verdict is Verdict.ABSENT
                yield known_sentence(self._term(diagnosis), note.state, note.time, was_assessed)
        yield from unlisted_sentences(self._interpretation.records)

    def _next_steps(self, statements: Sequence[_Statement]) -> Iterator[str]:
        """The most pressing first. Diseases that share a shadow need only the most pressing one's."""
        pressing = by_importance([by_importance(statement.diagnoses)[0] for statement in statements])
        advised = [(each.urgency, each.action) for each in pressing]
        advised += [(each.entry.urgency, each.entry.action) for each in self._interpretation.film.incidental]
        advised.sort(key=lambda each: URGENCIES.index(each[0]))
        if actions := dict.fromkeys(" ".join(action.split()) for _, action in advised if action):
            by_a_model = "model-written" in (self._plan.author or "").casefold()
            is_model_written = by_a_model or not built_in_actions().isdisjoint(actions)
            yield "Next steps (model-written):" if is_model_written else "Next steps:"
            steps = [action.rstrip(".") for action in actions]
            # "Consider CT" adds nothing after "Consider CT soon".
            yield from (sentence(step) for row, step in enumerate(steps) if not _begins_any(step, steps[:row]))

    def _left_open(self) -> Iterator[str]:
        undetermined = self._by_verdict[Verdict.UNDETERMINED]
        if failed := [self._term(diagnosis) for diagnosis in undetermined if diagnosis.checked]:
            yield f"Undetermined: {', '.join(failed)}."
        if unchecked := [self._term(diagnosis) for diagnosis in undetermined if not diagnosis.checked]:
            yield f"Not checked: {', '.join(unchecked)}."


def _begins_any(step: str, earlier: Sequence[str]) -> bool:
    return any(other.startswith(f"{step} ") for other in earlier)


def _either(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
