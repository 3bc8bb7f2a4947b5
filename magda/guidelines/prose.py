"""Guidelines in plain text or Markdown: a heading for each disease, with a description or a list of findings."""

import re
from dataclasses import dataclass, field
from typing import Any

from magda.errors import InputError
from magda.guidelines.bullets import Bullet, flatten
from magda.guidelines.headings import DISEASE_NAME, TITLE, Label, label_of
from magda.guidelines.lexicon import FILM, find_signs
from magda.guidelines.model import UNNAMED, Aside

HEADING = re.compile(r"(#{1,6})\s*(.+)")
# Word's own bullets are "o" and two characters of its symbol fonts. A box may follow, as in a checklist.
BULLET = re.compile(
    r"(?:(?:[-*+–o]|\d{1,2}[.)]|[a-z]\))\s+|[•·●○◦▪■‣➢☐\uf0b7\uf0a7]\s*|-(?=[a-zA-Z])(?!ve\b))(?:\[[ xX]\] )?(.+)"
)
ITALICS = re.compile(r"(?<![\w*])([*_])(\w[^*_]{0,200})(?<! )\1(?!\w)")
LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
UNDERLINE = re.compile(r"={3,}|-{3,}")
# A list under such words is not a list of findings in the disease's favour.
CONTRARY = re.compile(r"\b(against|unlikely|exclude[sd]?|rules? out|differential)\b[^.]*:$", re.I)


@dataclass
class Section:
    name: str
    level: int = 0  # of its Markdown heading, if it has one
    paragraphs: list[list[str]] = field(default_factory=lambda: [[]])
    findings: list[Bullet] = field(default_factory=list)
    asides: dict[str, list[str]] = field(default_factory=dict)  # heading -> its lines
    aside: list[str] | None = None  # the one that is being read
    lists_findings: bool = True
    has_findings_heading: bool = False

    @property
    def text(self) -> str:
        return " ".join(line for paragraph in self.paragraphs for line in paragraph)

    def start_part(self, heading: str, label: Label) -> None:
        self.lists_findings = label is Label.FINDINGS
        self.has_findings_heading |= self.lists_findings
        self.aside = self.asides.setdefault(heading, []) if label is Label.ASIDE else None

    def add_line(self, line: str) -> None:
        self.paragraphs[-1].append(line)
        if self.aside is not None:
            self.aside.append(line)


def read_prose(text: str) -> dict[str, Any]:
    """The same plain data as a YAML guideline would give."""
    sections = [Section(UNNAMED)]
    in_item = False
    lines = ["", *text.splitlines(), ""]
    for number, raw in enumerate(lines[1:-1], 1):
        line, section = _plain(raw), sections[-1]
        heading = _heading(lines[number - 1], raw, lines[number + 1], section)
        level = len(line) - len(line.lstrip("#"))
        label = _label(heading, level, section) if heading else None
        if not line or UNDERLINE.fullmatch(line):
            section.paragraphs.append([])
            in_item = False
        elif (heading and re.search(r"\bagainst\b", heading, re.I)) or (not label and CONTRARY.search(line[-200:])):
            raise InputError(f"Line {number} lists findings against a disease. Use YAML, with `role: against`.")
        elif heading and label:
            section.start_part(heading, label)
            in_item = False
        elif heading:
            sections.append(Section(heading, level))
            in_item = False
        elif (bullet := BULLET.fullmatch(line)) and section.lists_findings:
            indent = len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip())
            section.findings.append(Bullet(indent, bullet[1].rstrip(".;,")))
            in_item = True
        elif in_item:
            section.findings[-1].text += f" {line.rstrip('.;,')}"
        else:
            section.add_line(line)
    return {"diseases": _diseases(sections)}


def _plain(line: str) -> str:
    return LINK.sub(r"\1", ITALICS.sub(r"\2", re.sub(r"\*\*|__|`", "", line))).strip()


def _heading(before: str, raw: str, after: str, section: Section) -> str | None:
    """A Markdown heading, or a short line that stands on its own and is no sentence."""
    line = _plain(raw)
    if marked := HEADING.fullmatch(line):
        return marked[2].rstrip("#: ")
    if not line or line.endswith((".", ",", ";")) or BULLET.fullmatch(line):
        return None
    name = line.rstrip(": ")
    may_be_wrapped = raw[:1].isspace() or (name[:1].islower() and not section.name[:1].islower())
    is_short = len(line.split()) <= 6
    if label_of(name, section.name) and (line.endswith(":") or not before.strip() or not may_be_wrapped):
        return name
    ends_a_list = BULLET.fullmatch(_plain(before)) or (before[:1].isspace() and section.findings)
    starts_a_list = BULLET.fullmatch(_plain(after)) and before.rstrip().endswith(".")
    stands_alone = not before.strip() or (not may_be_wrapped and (starts_a_list or (ends_a_list and after.strip())))
    leads_in = re.search(r"\b(is|are|include|includes|for|shows?|following)$", name, re.I)
    runs_on = after.strip()[:1].islower() and not line.endswith(":") and not BULLET.fullmatch(_plain(after))
    return name if is_short and stands_alone and not leads_in and not runs_on else None


def _label(heading: str, level: int, section: Section) -> Label | None:
    if label := label_of(heading, section.name):
        return label
    is_within_a_disease = 0 < section.level < level and not TITLE.search(section.name)
    if not is_within_a_disease or DISEASE_NAME.search(heading):
        return None
    if FILM.search(heading):
        return Label.FINDINGS
    return Label.ASIDE if section.has_findings_heading else None


def _diseases(sections: list[Section]) -> list[dict[str, Any]]:
    opening, *headed = sections
    if not headed:
        if sum(map(bool, opening.paragraphs)) > 1:
            raise InputError(
                "The guidelines have several paragraphs and no heading, so they could describe one disease or many. "
                "Put a line with the disease's name above each disease."
            )
        return [_disease(opening)]
    if opening.findings:
        raise InputError("The guidelines start with a list that has no heading. Put the disease's name above it.")
    if len(headed) > 1 and _is_title(headed[0], headed[1:]):
        title = headed.pop(0)
        headed[0].asides.setdefault(title.name, [])
    if opening.text:
        headed[0].asides.setdefault(opening.text[:200], [])
    return [_disease(section) for section in headed]


def _disease(section: Section) -> dict[str, Any]:
    asides = [Aside(heading=heading[:200], text=" ".join(lines)) for heading, lines in section.asides.items()]
    return {"name": section.name, "description": section.text, "findings": flatten(section.findings), "asides": asides}


def _is_title(first: Section, others: list[Section]) -> bool:
    if first.findings:
        return False
    if not first.text:
        return True
    outranks = 0 < first.level < min((other.level for other in others if other.level), default=0)
    describes_a_disease = DISEASE_NAME.search(first.name) or find_signs(first.text)
    return outranks and bool(TITLE.search(first.name) or not describes_a_disease)
