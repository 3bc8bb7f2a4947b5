"""What a film's own report says of it, as labels. docs/labels.md gives the rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN
from magda.datasets.other_findings import DEVICES, other_findings, unexplained
from magda.guidelines.model import DiseaseFacts, name_key
from magda.history.text.layout import Sentence, sentences_of
from magda.history.text.normal_chest import calls_the_chest_normal
from magda.history.text.reading import Reading, TextReader
from magda.history.text.words import ROLES, plain_words, tokens_of

# As a whole sentence in a film's own report, these can only be of that film.
NORMAL_STUDY = re.compile(
    r"(?:nad|wnl|(?:normal|negative|unremarkable)(?: study| exam| examination| film| radiograph| appearances?)?"
    r"|(?:within normal limits|no (?:significant )?(?:findings?|abnormalit(?:y|ies)))(?: is)?(?: detected| seen)?)\W*",
    re.I,
)
LONG_WORD = re.compile("[a-z]{7,}")
MISSPELLING_SIMILARITY = 0.87


class Label(NamedTuple):
    value: int
    quote: str  # or, in brackets, why there is none


@dataclass(frozen=True)
class ReportLabels:
    diseases: list[Label]
    abnormal: Label


NOT_MENTIONED = Label(NEGATIVE, "")
NO_REPORT = Label(UNCERTAIN, "(no report)")
NOT_ENGLISH = Label(UNCERTAIN, "(not read: the report, or a part of it, is not in English)")
NOT_UNDERSTOOD = Label(UNCERTAIN, "(the report was not understood as a reading of the chest)")


class ReportLabeller:
    def __init__(self, diseases: Sequence[DiseaseFacts]) -> None:
        self._count = len(diseases)
        # A film is abnormal also for what the guidelines leave out. A symptom labels no film.
        self._diseases = [disease.model_copy(update={"symptoms": ()}) for disease in (*diseases, *other_findings())]
        self._reader = TextReader(self._diseases)
        self._implied = _implied_rows(diseases)
        self._rows_of_word: dict[str, set[int]] = {}
        for row, disease in enumerate(self._diseases):
            for name in (disease.name, disease.clinical_name, *disease.synonyms):
                for word in plain_words(tokens_of(name_key(name))):
                    self._rows_of_word.setdefault(word, set())
                    if ROLES.get(word) in {"thing", None}:
                        self._rows_of_word[word].add(row)
        self._misspelt: dict[str, set[int]] = {}

    def label(self, text: str) -> ReportLabels:
        if not text.strip():
            return ReportLabels([NO_REPORT] * self._count, NO_REPORT)
        findings = [sentence for sentence in sentences_of(text, is_report=True) if sentence.section == "body"]
        reading = self._reader.read(text, is_report=True)
        normal = next((sentence.quote for sentence in findings if _is_all_clear(sentence.text)), None)
        stated = self._stated(reading, findings, is_normal=normal is not None)
        silence = _meaning_of_silence(reading, stated, is_normal=normal is not None)
        labels = [stated.get(row, silence) for row in range(self._count)]
        return ReportLabels(self._with_implied(labels), self._abnormal(stated, findings, normal, silence))

    def _stated(self, reading: Reading, findings: list[Sentence], is_normal: bool) -> dict[int, Label]:
        """By the disease's row."""
        stated = self._labels_in(reading, is_normal)
        quotes = {sentence.quote for sentence in findings}
        # The referrer's "known pneumothorax" is not this film, and may have outweighed the film's own reading.
        if elsewhere := [row for row, statement in reading.statements.items() if statement.quote not in quotes]:
            of_the_film = self._labels_in(self._reader.read(_as_text(findings), is_report=True), is_normal)
            is_sure = all(sentence.is_understood for sentence in findings)
            for row in elsewhere:
                del stated[row]
                if label := of_the_film.get(row):
                    stated[row] = label if is_sure else label._replace(value=UNCERTAIN)
        for sentence in findings:
            for word in LONG_WORD.findall(sentence.text.lower()):
                for row in self._may_be_misspelt(word):
                    stated.setdefault(row, Label(UNCERTAIN, sentence.quote))
        return stated

    def _labels_in(self, reading: Reading, is_normal: bool) -> dict[int, Label]:
        labels = {}
        for row, statement in reading.statements.items():
            if statement.state == "absent":
                value = NEGATIVE
            elif statement.active:
                value = POSITIVE if statement.state == "present" else UNCERTAIN
            else:  # Past disease. What is chronic may still show, even in clear lungs.
                value = NEGATIVE if is_normal and self._diseases[row].course != "chronic" else UNCERTAIN
            labels[row] = Label(value, statement.quote)
        for clue in reading.clues:
            if labels.get(clue.disease, NOT_MENTIONED).value == NEGATIVE:
                labels[clue.disease] = Label(UNCERTAIN, clue.quote)
        return labels

    def _may_be_misspelt(self, word: str) -> set[int]:
        """The diseases of which an unknown word is nearly the name. Their absence from the text is no denial."""
        if word not in self._misspelt:
            plain = plain_words([word])
            is_known = all(part in ROLES or part in self._rows_of_word for part in plain)
            close = [] if is_known else get_close_matches(plain[0], self._rows_of_word, 1, MISSPELLING_SIMILARITY)
            self._misspelt[word] = self._rows_of_word[close[0]] if close else set()
        return self._misspelt[word]

    def _with_implied(self, labels: list[Label]) -> list[Label]:
        strength = [NEGATIVE, UNCERTAIN, POSITIVE].index
        result = list(labels)
        for label, rows in zip(labels, self._implied, strict=True):
            if label in (NOT_ENGLISH, NOT_UNDERSTOOD):
                continue
            for row in rows:
                result[row] = max(result[row], label, key=lambda candidate: strength(candidate.value))
        return result

    def _abnormal(
        self, stated: dict[int, Label], findings: list[Sentence], normal: str | None, silence: Label
    ) -> Label:
        for row, label in sorted(stated.items()):
            if label.value == POSITIVE and name_key(self._diseases[row].name) != DEVICES:
                return label
        if doubt := next((label for label in stated.values() if label.value != NEGATIVE), None):
            return Label(UNCERTAIN, doubt.quote)
        if silence != NOT_MENTIONED:
            return silence
        if other := unexplained(findings, is_normal=normal is not None):
            return Label(UNCERTAIN, other)
        return Label(NEGATIVE, normal or next(iter(stated.values())).quote)


def _meaning_of_silence(reading: Reading, stated: dict[int, Label], is_normal: bool) -> Label:
    if reading.has_foreign:
        return NOT_ENGLISH
    states_something = any(row in stated for row, statement in reading.statements.items() if statement.active)
    return NOT_MENTIONED if is_normal or states_something else NOT_UNDERSTOOD


def _is_all_clear(sentence: str) -> bool:
    return calls_the_chest_normal(sentence) or bool(NORMAL_STUDY.fullmatch(sentence))


def _as_text(sentences: Sequence[Sentence]) -> str:
    return "\n\n".join(sentence.text for sentence in sentences)


def _implied_rows(diseases: Sequence[DiseaseFacts]) -> list[set[int]]:
    """For each disease, all that it implies, directly or through others."""
    rows = {name_key(disease.name): row for row, disease in enumerate(diseases)}
    implied = [{rows[name_key(name)] for name in disease.implies} for disease in diseases]
    for through in range(len(diseases)):
        for reached in implied:
            if through in reached:
                reached |= implied[through]
    return implied
