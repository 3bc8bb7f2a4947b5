"""A structured report's tree as plain text, in which each statement keeps its section and its negation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pydicom import Dataset

from magda.history.text.layout import sentences_of

CONTEXT = {"HAS OBS CONTEXT", "HAS ACQ CONTEXT", "HAS CONCEPT MOD"}
# These name what was asked for or done, or other people, and not what was seen.
NOT_FINDINGS = re.compile(r"protocol|procedure desc|request|indication|reason for|technique|family", re.IGNORECASE)
# Sections that are not about this film, by the heading under which the text reader knows them
BACKGROUNDS = {
    "Past history": re.compile(r"^(?:past|previous|prior)\b|(?:medical|surgical) history|\bpmh|background", re.I),
    "History": re.compile(r"history|\bhx\b|^clinical(?:$| info| detail| data)|presentation|question|referral", re.I),
    "Comparison": re.compile(r"^comparisons?$", re.IGNORECASE),
}
# The names of items that say whether their parent is there, and of modifiers that may
PRESENCE = re.compile(r"(?:presence|certainty|assertion|negat(?:ion|ed))(?: of finding)?|finding context")
ANY_MODIFIER = re.compile(r"^$|^(?:present|finding)$|modifier|qualifier|status|negat")
AFFIRMED = re.compile(r"(?:known |definitely )?(?:present|positive|yes|true|definite|certain|confirmed|detected)")
DOUBTED = re.compile(r"possib|probab|suspect|likely|uncertain|indeterminate|equivocal|question|cannot|not (?:excl|rul)")
DENIED = re.compile(r"absen|negat|^no\b|\bnot\b|none|false|ruled out|excluded|refuted|resolved")


class _Passage(NamedTuple):
    text: str
    is_finding: bool


def report_text(report: Dataset) -> str:
    """Under its headings. Empty where its findings are only codes and numbers."""
    passages = [passage for item in report.get("ContentSequence") or [] for passage in _passages(item, "", "")]
    if not any(passage.is_finding for passage in passages):
        return ""
    return "\n".join(passage.text for passage in passages).strip()


def concept_of(item: Dataset, keyword: str) -> Dataset:
    return next(iter(item.get(keyword) or []), Dataset())


def _passages(item: Dataset, background: str, presence: str) -> Iterator[_Passage]:
    """`background` and `presence` are those of the items above it."""
    heading = _meaning(item, "ConceptNameCodeSequence")
    if item.get("RelationshipType") in CONTEXT or NOT_FINDINGS.search(heading):
        return
    children = item.get("ContentSequence") or []
    background = background or next((name for name, pattern in BACKGROUNDS.items() if pattern.search(heading)), "")
    presence = _presence(children) or presence
    text = str(item.get("TextValue") or "")
    passages = list(_own_passages(text, background, presence)) if text.strip() else []
    for child in children:
        passages += _passages(child, background, presence)
    if passages and heading and not background and item.get("ValueType") in {"CONTAINER", "TEXT"}:
        yield _Passage(f"\n{heading}:", is_finding=False)
    yield from passages


def _own_passages(text: str, background: str, presence: str) -> Iterator[_Passage]:
    """In plain text a section ends early and a negation ends with its sentence, so each sentence is given both."""
    if not (background or presence):
        yield _Passage(text, is_finding=True)
        return
    for sentence in sentences_of(text, is_report=True):
        if sentence.section == "skipped":
            continue
        line = f"{sentence.text.rstrip('.?! ')}: {presence}." if presence else sentence.text
        yield _Passage(f"\n{background}: {line}\n" if background else line, is_finding=not background)


def _presence(children: list[Dataset]) -> str:
    """What they say of whether their parent is there, in a word that the text reader knows. Empty if it simply is."""
    words = set(map(_presence_word, children))
    return next((word for word in ("absent", "undetermined", "possible") if word in words), "")


def _presence_word(item: Dataset) -> str:
    name = _meaning(item, "ConceptNameCodeSequence").casefold()
    value = (_meaning(item, "ConceptCodeSequence") or str(item.get("TextValue") or "")).strip(" .").casefold()
    is_presence = bool(PRESENCE.fullmatch(name))
    if not value or not (is_presence or item.get("RelationshipType") == "HAS CONCEPT MOD"):
        return ""
    if name.startswith("negat") and value in {"yes", "true", "no", "false"}:
        return "absent" if value in {"yes", "true"} else ""
    word = "possible" if DOUBTED.search(value) else "absent" if DENIED.search(value) else ""
    if not word:
        return "undetermined" if is_presence and not AFFIRMED.fullmatch(value) else ""
    # "Tension: absent" may deny the pneumothorax, or only its tension.
    return word if is_presence or ANY_MODIFIER.search(name) else "undetermined"


def _meaning(item: Dataset, keyword: str) -> str:
    return str(concept_of(item, keyword).get("CodeMeaning") or "").strip()
