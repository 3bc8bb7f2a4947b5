"""What a report or note says of each disease. docs/reading-reports.md describes what is understood."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from magda.guidelines.model import DiseaseFacts
from magda.history.text.assertion import Assertion, Side, assertions
from magda.history.text.context import sentences_in_context, takes_back
from magda.history.text.endings import heals
from magda.history.text.language import Language, language_of
from magda.history.text.layout import Sentence
from magda.history.text.mentions import Kind, Vocabulary
from magda.history.text.normal_chest import calls_the_chest_normal
from magda.history.text.signs import spell_signs
from magda.history.text.spelling import Speller
from magda.history.text.words import plain_words, role_of, tokens_of

State = Literal["present", "uncertain", "absent"]
ClueKind = Literal["symptom", "denied_symptom", "listed", "unclear"]
Terms = tuple[tuple[Kind, str], ...]

CLUE_KINDS: dict[str, ClueKind] = {
    "present": "symptom",
    "absent": "denied_symptom",
    "uncertain": "unclear",
    "listed": "listed",
    "unclear": "unclear",
}
TEXTS_AT_ONCE = 64
TREATMENTS = {"on treatment", "on therapy", "under treatment"}
NOT_ACTIVE = {"latent", "old", "was", "previously", "not", "no", "no longer", "never", "calendar year", "year ago"}


class DiseaseStatement(NamedTuple):
    state: State
    quote: str
    side: Side | None
    active: bool  # False for old, healed, treated or latent disease, and for a "history of" it
    is_over: bool = False  # said to be old, healed or the like, as against a mere "history of" it
    heals: bool = False  # as tuberculosis does, though it is chronic


@dataclass(frozen=True, slots=True)
class TextClue:
    disease: int
    topic: str
    quote: str
    kind: ClueKind  # "listed" is one of several possible causes; "unclear" was not understood, and has no weight


@dataclass(frozen=True, slots=True)
class Reading:
    statements: dict[int, DiseaseStatement]  # by the disease's row
    clues: list[TextClue]
    has_english: bool
    has_foreign: bool  # sentences in another language, which were not read
    reads_the_chest: bool  # evidently, so that its silence on a disease means something


class TextReader:
    """Make one for each patient's history: it remembers their sentences, which reports often repeat."""

    def __init__(self, diseases: Sequence[DiseaseFacts]) -> None:
        self._vocabulary = _vocabulary(tuple(map(_terms, diseases)))
        self._speller = Speller(self._vocabulary.words_of_names)
        self._is_chronic = [disease.course == "chronic" for disease in diseases]
        self._parsed: dict[Sentence, tuple[Language, list[Assertion]]] = {}

    def read(self, text: str, is_report: bool) -> Reading:
        return next(self.read_all([(text, is_report)]))

    def read_all(self, texts: Sequence[tuple[str, bool]]) -> Iterator[Reading]:
        """For each text, with whether it is a report."""
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            batch = [list(sentences_in_context(*text)) for text in texts[start : start + TEXTS_AT_ONCE]]
            self._parse([sentence for sentence in dict.fromkeys(chain(*batch)) if sentence not in self._parsed])
            yield from [self._reading(sentences) for sentences in batch]

    def _parse(self, sentences: list[Sentence]) -> None:
        """Each step runs over all the sentences before the next, which the processor's caches make far quicker."""
        texts = [spell_signs(sentence.text) for sentence in sentences]
        tokenised = [tokens_of(text) for text in texts]
        stating = []
        for sentence, tokens in zip(sentences, tokenised, strict=True):
            language = language_of(sentence.text, tokens)
            self._parsed[sentence] = language, []
            if language != "foreign" and (words := _stating_words(sentence, tokens)):
                stating.append((sentence, words))
        for sentence, words in stating:
            if corrected := self._speller.corrected(words):
                self._parsed[sentence][1].extend(self._misspelt(words, corrected))
        naming = [(sentence, words) for sentence, words in stating if self._vocabulary.may_occur(words)]
        for sentence, words in naming:
            self._parsed[sentence][1].extend(self._assertions(sentence, words))

    def _reading(self, sentences: list[Sentence]) -> Reading:
        parsed = [self._parsed[sentence] for sentence in sentences]
        languages = [language for language, _ in parsed]
        foreign = languages.count("foreign")
        # "Pneumothorax." is English only in English company.
        wanted = {"english"} if foreign >= max(languages.count("english"), 1) else {"english", "either"}
        statements: dict[int, DiseaseStatement] = {}
        clues: dict[tuple[int, str, ClueKind], TextClue] = {}
        findings: list[str] = []
        for sentence, (language, asserted) in zip(sentences, parsed, strict=True):
            if language not in wanted:
                continue
            if sentence.section == "body":
                findings.append(sentence.text)
            for assertion in asserted:
                term, state, side, active, is_over = assertion
                row = term.disease
                if sentence.corrects and row in statements and _is_retracted(statements[row], assertion, sentence):
                    del statements[row]
                    state, active = "unclear", True
                if term.kind != "symptom" and state in ("present", "uncertain", "absent"):
                    statement = DiseaseStatement(state, sentence.quote, side, active, is_over, heals(term.words))
                    if row in statements:
                        statement = self._stronger(row, statements[row], statement)
                    statements[row] = statement
                elif active:
                    topic, kind = " ".join(term.words), CLUE_KINDS[state]
                    clues.setdefault((row, topic, kind), TextClue(row, topic, sentence.quote, kind))
        has_english = not wanted.isdisjoint(languages)
        has_a_statement = any(statement.active for statement in statements.values())
        reads_the_chest = has_a_statement or any(map(calls_the_chest_normal, findings))
        return Reading(statements, list(clues.values()), has_english, foreign > 0, reads_the_chest)

    def _assertions(self, sentence: Sentence, words: list[str]) -> Iterator[Assertion]:
        found = list(assertions(words, self._vocabulary))
        for assertion in found:
            if not sentence.is_understood or (sentence.is_of_an_echo and _may_be_pericardial(assertion, words)):
                yield assertion._replace(state="unclear")
            elif len(found) == 1 and sentence.section != "asked" and _is_being_treated(words):
                yield assertion._replace(active=True, is_over=False)
            elif sentence.section == "past":
                yield assertion._replace(active=assertion.state == "absent")
            elif sentence.section == "body" or (assertion.state == "present" and _is_known(assertion, words)):
                yield assertion

    def _misspelt(self, words: list[str], corrected: list[str]) -> Iterator[Assertion]:
        """The diseases that the sentence names only once its spelling is mended."""
        named = {term.disease for term, _ in self._vocabulary.mentions(words, list(map(role_of, words)))}
        for term, _ in self._vocabulary.mentions(corrected, list(map(role_of, corrected))):
            if term.kind == "disease" and term.disease not in named:
                yield Assertion(term, "unclear", None, True)

    def _stronger(self, row: int, first: DiseaseStatement, second: DiseaseStatement) -> DiseaseStatement:
        """A sentence that finds a disease outweighs one that denies it elsewhere in the chest."""
        first_rank, second_rank = self._rank(row, first), self._rank(row, second)
        if first_rank != second_rank:
            return first if first_rank > second_rank else second
        if first.side == second.side:
            return first
        if first.side and second.side:
            return first._replace(side="both")
        # A finding keeps the side that it was given, and a denial without a side covers both.
        with_side, without_side = (first, second) if first.side else (second, first)
        return without_side if first.state == "absent" else with_side

    def _rank(self, row: int, statement: DiseaseStatement) -> tuple[int, bool, bool]:
        if statement.state == "absent":
            return 1, False, False
        # "No pneumothorax" outdates a history of one, but a history of emphysema still holds.
        level = 3 if statement.active else 2 if self._is_chronic[row] else 0
        return level, statement.state == "present", statement.is_over


def _stating_words(sentence: Sentence, tokens: list[str]) -> list[str]:
    """Those that can state something of this chest."""
    if sentence.section == "skipped":
        return []
    words = plain_words(tokens)
    if sentence.section == "asked":  # The referrer's question states only what it calls known.
        return words[words.index("known") :] if "known" in words else []
    return words


def _is_retracted(statement: DiseaseStatement, later: Assertion, correction: Sentence) -> bool:
    """Then neither counts, since an addendum's "no large effusion" may also leave a small one standing."""
    if statement.state == "absent" or later.term.kind == "symptom":
        return False
    if later.side in ("left", "right") and statement.side not in (later.side, None):
        return False
    return later.state == "absent" or (later.state == "unclear" and takes_back(correction))


def _may_be_pericardial(assertion: Assertion, words: list[str]) -> bool:
    return assertion.term.words == ("effusion",) and assertion.side is None and "pleural" not in words


def _is_being_treated(words: list[str]) -> bool:
    """A "history of tuberculosis, on treatment" is not over."""
    return not TREATMENTS.isdisjoint(words) and NOT_ACTIVE.isdisjoint(words)


def _is_known(assertion: Assertion, words: list[str]) -> bool:
    """`words` start with "known", which reaches only to what follows closely."""
    return assertion.term.words[0] in words[1:5]


def _terms(disease: DiseaseFacts) -> Terms:
    phrases: dict[Kind, Sequence[str]] = {
        "disease": (disease.name, disease.clinical_name, *disease.synonyms),
        "normal": disease.normal,
        "symptom": disease.symptoms,
        "lookalike": disease.lookalikes,
    }
    return tuple((kind, phrase) for kind, of_kind in phrases.items() for phrase in of_kind)


@lru_cache(32)
def _vocabulary(terms: tuple[Terms, ...]) -> Vocabulary:
    return Vocabulary((row, kind, phrase) for row, of_disease in enumerate(terms) for kind, phrase in of_disease)
