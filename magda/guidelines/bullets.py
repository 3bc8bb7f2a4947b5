"""Turn a nested list into findings that each stand on their own."""

import re
from dataclasses import dataclass

from magda.guidelines.clauses import DENIAL, LISTS_OTHER_DISEASES
from magda.guidelines.lexicon import find_signs
from magda.guidelines.places import PART, side_in, zone_in
from magda.guidelines.shorthand import spell_out


@dataclass
class Bullet:
    indent: int
    text: str


def flatten(bullets: list[Bullet]) -> list[str]:
    """An item such as "Upper zones:" is no finding, and holds for the items under it."""
    findings = []
    headings: list[Bullet] = []
    for row, bullet in enumerate(bullets):
        headings = [heading for heading in headings if heading.indent < bullet.indent]
        has_children = row + 1 < len(bullets) and bullets[row + 1].indent > bullet.indent
        if has_children and _is_heading(bullet.text):
            headings.append(bullet)
            continue
        finding = bullet.text
        for heading in reversed(headings):
            finding = _under(heading.text.rstrip(": "), finding)
        findings.append(finding)
    return findings


def _is_heading(text: str) -> bool:
    is_a_place = re.fullmatch(rf"(\w+ ){{0,3}}({PART}|apex|apices|bases?)", text, re.I) and zone_in(text)
    return bool(text.endswith(":") or is_a_place) and not find_signs(spell_out(text))


def _under(heading: str, finding: str) -> str:
    if LISTS_OTHER_DISEASES.match(spell_out(f"{heading}:")):
        return f"{heading}: {finding}"
    if DENIAL.search(heading):
        return f"no {finding}"
    if not (zone_in(heading) or side_in(heading)):
        return finding
    place = re.sub(r"^(in |at )?(the )?", "", heading.lower())
    if re.search(rf"\b({PART}|apex|apices|bases?)$", place):
        return f"{finding} in {place}" if place.startswith(("both", "one")) else f"{finding} in the {place}"
    return f"{finding} ({place})"
