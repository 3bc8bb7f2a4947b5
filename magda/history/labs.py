"""Compare a lab result with the level that a guideline names."""

import re

from magda.guidelines.model import Lab, name_key
from magda.history.events import Event

PREFIXES = {
    "": 1.0,
    "d": 1e-1,
    "m": 1e-3,
    "u": 1e-6,
    "mc": 1e-6,
    "\N{GREEK SMALL LETTER MU}": 1e-6,
    "n": 1e-9,
    "p": 1e-12,
}
CONCENTRATION = re.compile(rf"({'|'.join(PREFIXES)})(g|mol)/({'|'.join(PREFIXES)})l")


def is_test(event: Event, lab: Lab) -> bool:
    """By the name before any bracket, as in LOINC's "C reactive protein [Mass/volume] in Serum"."""
    return name_key(re.split(r"[(\[,]", event.name)[0]) in map(name_key, lab.names)


def is_raised(event: Event, lab: Lab) -> bool | None:
    """None where the units cannot be compared."""
    (scale, base), (lab_scale, lab_base) = _in_base_units(event.unit), _in_base_units(lab.unit)
    if base != lab_base:
        return None
    return event.value is not None and event.value * scale > lab.above * lab_scale * (1 + 1e-9)


def _in_base_units(unit: str) -> tuple[float, str]:
    plain = "".join(unit.casefold().split())
    if match := CONCENTRATION.fullmatch(plain):
        return PREFIXES[match[1]] / PREFIXES[match[3]], f"{match[2]}/l"
    return 1.0, plain
