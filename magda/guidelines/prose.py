"""Guidelines in plain text or Markdown: a heading for each disease, with a description or a list of findings."""

import re
from dataclasses import dataclass, field
from typing import Any

from magda.errors import InputError
from magda.guidelines.model import UNNAMED

HEADING = re.compile(r"(#{1,6})\s*(.+)")
BULLET = re.compile(r"(?:[-*+•–·]|\d{1,2}[.)])\s+(.+)")
UNDERLINE = re.compile(r"={3,}|-{3,}")
FINDINGS_LABEL = re.compile(
    r"((key|typical|radiographic|radiological|imaging|x-ray|chest) )*(findings|signs|features|appearances?)", re.I
)
OTHER_LABEL = re.compile(
    r"background|causes|definition|description|differential( diagnosis)?|introduction|management|notes?|overview"
    r"|references|summary|symptoms|treatment",
    re.I,
)
# A list under such words is not a list of findings in the disease's favour.
CONTRARY = re.compile(r"\b(against|unlikely|exclude[sd]?|rules? out|differential)\b[^.]*:$", re.I)


@dataclass
class Section:
    name: str
    paragraphs: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)


def read_prose(text: str) -> dict[str, Any]:
    """The same plain data as a YAML guideline would give."""
    sections = [Section(UNNAMED)]
    lists_findings, in_item = True, False
    lines = ["", *text.splitlines(), ""]
    for number, raw in enumerate(lines[1:-1], 1):
        line, section = _plain(raw), sections[-1]
        heading = _heading(lines[number - 1], raw, lines[number + 1])
        if not line or UNDERLINE.fullmatch(line):
            section.paragraphs.append("")
            in_item = False
        elif heading and (FINDINGS_LABEL.fullmatch(heading) or OTHER_LABEL.fullmatch(heading)):
            lists_findings, in_item = not OTHER_LABEL.fullmatch(heading), False
        elif CONTRARY.search(line[-200:]):
            raise InputError(f"Line {number} lists findings against a disease. Use YAML, with `role: against`.")
        elif heading:
            sections.append(Section(heading))
            lists_findings, in_item = True, False
        elif (bullet := BULLET.fullmatch(line)) and lists_findings:
            section.findings.append(bullet[1].rstrip(".;,"))
            in_item = True
        elif in_item:
            section.findings[-1] += f" {line.rstrip('.;,')}"
        else:
            section.paragraphs[-1:] = [" ".join([*section.paragraphs[-1:], line]).strip()]
    return {"diseases": _diseases(sections, text)}


def _plain(line: str) -> str:
    return re.sub(r"\*\*|__|`", "", line).strip()


def _heading(before: str, raw: str, after: str) -> str | None:
    """A Markdown heading, or a short line that stands on its own and is no sentence."""
    line = _plain(raw)
    if marked := HEADING.fullmatch(line):
        return marked[2].rstrip("#: ")
    short = 0 < len(line.split()) <= 6 and not line.endswith((".", ",", ";")) and not BULLET.fullmatch(line)
    label = line.rstrip(": ")
    if FINDINGS_LABEL.fullmatch(label) or OTHER_LABEL.fullmatch(label):
        return label
    leads_in = re.search(r"\b(is|are|include|includes|for|shows?|following)$", label, re.I)
    runs_on = after.strip()[:1].islower() and not line.endswith(":")
    return label if short and not before.strip() and not leads_in and not runs_on else None


def _diseases(sections: list[Section], text: str) -> list[dict[str, Any]]:
    opening, *headed = sections
    if not headed:
        if sum(map(bool, opening.paragraphs)) > 1:
            raise InputError(
                "The guidelines have several paragraphs and no heading, so they could describe one disease or many. "
                "Put a line with the disease's name above each disease."
            )
        headed = [opening]
    elif opening.findings:
        raise InputError("The guidelines start with a list that has no heading. Put the disease's name above it.")
    elif len(headed) > 1 and _is_title(headed[0], text):
        headed = headed[1:]
    return [
        {"name": section.name, "description": " ".join(section.paragraphs), "findings": section.findings}
        for section in headed
    ]


def _is_title(first: Section, text: str) -> bool:
    levels = [len(marks) for marks in re.findall(r"^#{1,6}", text, re.M)]
    outranks = len(levels) > 1 and levels[0] < min(levels[1:])
    return not first.findings and (outranks or not any(first.paragraphs))
