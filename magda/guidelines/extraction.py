"""Take a disease's findings from prose: code finds the signs that the lexicon knows, and the LLM the others."""

import re

from magda import limits
from magda.guidelines import clauses
from magda.guidelines.clauses import Stance
from magda.guidelines.draft import Draft, DraftFinding, fill
from magda.guidelines.lexicon import CLINICAL, FILM, find_signs
from magda.guidelines.mentions import Mention, find_mentions
from magda.guidelines.model import name_key
from magda.guidelines.reader import is_built_in
from magda.guidelines.shorthand import spell_out
from magda.llm import Answer, TextList
from magda.llm.answer_checks import covers
from magda.llm.session import LLMSession
from magda.prompts import question

LLM_FINDINGS = 8
IS_NORMAL = re.compile(r"\b(spared|unaffected)\b|^(an? )?(normal|sparing)\b|\b(normal|clear|sparing)\W*$", re.I)


def extract_findings(drafts: list[Draft], session: LLMSession) -> None:
    for draft in drafts:
        for aside in draft.source.asides:
            draft.leave_out(aside.heading, "no finding is taken from this part of the text")
        if draft.findings:
            _drop_listed_absences(draft)
            _note_unlisted_signs(draft)
    prose = [draft for draft in drafts if not draft.findings and not draft.failure]
    for draft in prose:
        for mention in find_mentions(draft.text):
            _add_mention(draft, mention)

    def usable(row: int, answer: Answer) -> bool:
        draft = prose[row]
        return bool(draft.findings) or any(not _objection(draft, phrase) for phrase in _phrases(answer))

    slot = TextList("findings", LLM_FINDINGS)
    questions = [question("extract_findings", slot, disease=d.clinical_name, description=d.text) for d in prose]
    for draft, answer in zip(prose, session.ask(questions, usable), strict=True):
        if draft.accepts(answer):
            for phrase in _phrases(answer):
                _add_phrase(draft, phrase)
            _note_unused_sentences(draft)


def _drop_listed_absences(draft: Draft) -> None:
    """Every healthy film has "no cardiomegaly", so it must not count towards a diagnosis."""
    if is_built_in(draft.source):
        return
    unweighed = [
        finding["name"] for finding in draft.findings if not finding.keys() & {"role", "positive", "concept", "measure"}
    ]
    absences = {name: stance for name in unweighed if (stance := _absence(name))}
    kept = [finding for finding in draft.findings if finding["name"] not in absences]
    in_favour = sum(finding.get("role") != "against" for finding in kept)
    if not absences or not in_favour:
        return
    for name, stance in absences.items():
        draft.leave_out(name, stance.value)
    draft.findings = kept
    if draft.sufficient:
        draft.sufficient = min(draft.sufficient, in_favour)


def _absence(name: str) -> Stance | None:
    """Why a listed finding names nothing to look for."""
    mentions = find_mentions(name)
    if not mentions:
        return Stance.NORMAL if IS_NORMAL.search(spell_out(name)) else None
    # A missing part of the body, as in "an absent breast shadow", is a sign.
    absent = (Stance.DENIED, Stance.NORMAL, Stance.COMPARISON)
    if all(mention.stance in absent and not mention.sign.outside_lungs for mention in mentions):
        return mentions[0].stance
    return None


def _phrases(answer: Answer) -> list[str]:
    return [phrase.strip(" .") for phrase in answer.values["findings"] if len(phrase) < 200]


def _add_mention(draft: Draft, mention: Mention) -> None:
    if not mention.stance.is_finding:
        draft.leave_out(mention.words, mention.stance.value)
    elif _add(draft, mention.name, "rule", mention.stance):
        draft.mentions[mention.name] = mention
        if mention.is_alternative:
            draft.optional.add(mention.name)
        if mention.is_decisive and mention.stance is not Stance.AGAINST:
            draft.findings[-1]["role"] = "decisive"


def _add_phrase(draft: Draft, phrase: str) -> None:
    text = draft.text
    is_part_of_a_finding = any(covers(name, phrase, 1) for name in draft.mentions)
    if is_part_of_a_finding or _kinds_of_sign(text) & _kinds_of_sign(phrase):
        return  # Code has read this sign, with its context.
    if objection := _objection(draft, phrase):
        draft.leave_out(phrase, f"the LLM proposed it, but {objection}")
    else:
        _add(draft, phrase, "llm", _stance_of(phrase, text) if text else None)


def _kinds_of_sign(text: str) -> set[str]:
    """Two wordings of one concept are of one kind."""
    return {kind for match in find_signs(spell_out(text)) for kind in match.sign.concepts or [match.sign.pattern]}


def _add(draft: Draft, name: str, author: str, stance: Stance | None) -> bool:
    if any(name_key(finding["name"]) == name_key(name) for finding in draft.findings):
        return False
    if len(draft.findings) == limits.FINDINGS:
        draft.leave_out(name, f"a disease has at most {limits.FINDINGS} findings")
        return False
    finding: DraftFinding = {}
    fill(finding, author, name=name)
    if stance:
        fill(finding, "rule", role="against" if stance is Stance.AGAINST else "supporting")
    if stance is Stance.OCCASIONAL:
        draft.optional.add(name)
    draft.findings.append(finding)
    return True


def _objection(draft: Draft, phrase: str) -> str | None:
    """Why a phrase of the LLM's is no finding."""
    text = draft.text
    if re.search(r"\b(no|not|normal)\b", phrase, re.I):
        return "what is not there cannot be seen"
    if not text:
        return None
    stance = _stance_of(phrase, text)
    signs = " ".join(phrase[match.start : match.end] for match in find_signs(phrase))
    if stance is None or not covers(text, signs, 1):
        return "the text does not say so"
    if name_key(phrase) == name_key(draft.name) and draft.findings:
        return "it is the disease's name"
    return None if stance.is_finding else stance.value


def _stance_of(phrase: str, text: str) -> Stance | None:
    """What the first statement that holds most of the phrase's words says of it."""
    for sentence in clauses.sentences(text):
        for statement in clauses.statements(sentence):
            if not covers(statement, phrase, 0.6):
                continue
            is_at_the_bedside = CLINICAL.search(statement) and not FILM.search(statement) and not find_signs(phrase)
            if is_at_the_bedside or CLINICAL.search(phrase):
                return Stance.CLINICAL
            start = max(statement.lower().find(phrase.lower().split()[-1]), 0)
            return clauses.stance(statement[:start], "", statement[start:])
    return None


def _note_unused_sentences(draft: Draft) -> None:
    text = draft.text
    read = {mention.sentence for mention in find_mentions(text)}
    by_llm = [finding["name"] for finding in draft.findings if finding["name"] not in draft.mentions]
    for sentence in clauses.sentences(text):
        if sentence not in read and not any(covers(sentence, name, 0.6) for name in by_llm):
            draft.leave_out(sentence.rstrip("."), "no finding was taken from this sentence")


def _note_unlisted_signs(draft: Draft) -> None:
    listed = {kind for finding in draft.findings for kind in _kinds_of_sign(finding["name"])}
    for mention in find_mentions(draft.text):
        if mention.stance.is_finding and listed.isdisjoint(_kinds_of_sign(mention.words)):
            draft.leave_out(mention.words, "the description names it, but only the listed findings are used")
