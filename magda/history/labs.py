"""Lab results' values and units, and the levels that a guideline names."""

import math
import re

from magda.errors import InputError
from magda.guidelines.model import Lab, name_key
from magda.guidelines.pasted import plain_text
from magda.history.events import Event
from magda.history.lab_names import molar_mass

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
# For these ions, an equivalent is a mole.
SINGLY_CHARGED = {"sodium", "potassium", "chloride", "bicarbonate", "anion gap"}
LOW_RESULTS = {"negative", "neg", "normal", "wnl", "low", "undetectable", "not detected", "not raised", "not elevated"}
SPACE_IN_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
SIGNS = str.maketrans({"\N{MINUS SIGN}": "-", "≤": "<", "≥": ">"})
NUMBER = re.compile(r"([<>]?)=?\s*([-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?)")
CONCENTRATION = re.compile(rf"({'|'.join(PREFIXES)})(g|mol)/({'|'.join(PREFIXES)})l")


def lab_value(value: object, where: str) -> float | None:
    """None for a result in words, such as "pending", or one that gives only an upper bound."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value) if abs(value) < 1e300 and math.isfinite(value) else None
    text = SPACE_IN_THOUSANDS.sub("", _as_typed(value))
    if re.fullmatch(r"[<>]?=?\s*[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        raise InputError(f"{where}: its comma could mark thousands or decimals. Write it without the comma.")
    if number := NUMBER.fullmatch(text):
        return None if number[1] == "<" else lab_value(float(number[2].replace(",", ".")), where)
    if re.search(r"\d", text):
        raise InputError(f"{where}: it is not a number. Give the number alone, and its unit as `unit`.")
    return None


def is_low(value: object) -> bool:
    """Of a result with no number. "Pending" or "haemolysed" must not outdate an earlier raised one."""
    text = _as_typed(value)
    return text.startswith("<") or name_key(text) in LOW_RESULTS


def _as_typed(value: object) -> str:
    return plain_text(str(value)).strip().translate(SIGNS)


def lab_key(name: str) -> str:
    """The name before any bracket, as in LOINC's "C reactive protein [Mass/volume] in Serum"."""
    return name_key(re.split(r"[(\[,]", name)[0])


def is_raised(event: Event, lab: Lab) -> bool | None:
    """None where the units cannot be compared."""
    if (value := converted(event.value or 0, event.unit, lab.unit, event.name, molar_mass(lab))) is None:
        return None
    return event.value is not None and value > lab.above * (1 + 1e-9)


def converted(value: float, unit: str, wanted: str, name: str, grams_per_mole: float | None = None) -> float | None:
    """None where the units cannot be compared."""
    if lab_key(name) in SINGLY_CHARGED:
        unit, wanted = (each.casefold().replace("eq/", "mol/") for each in (unit, wanted))
    (scale, base), (wanted_scale, wanted_base) = _in_base_units(unit), _in_base_units(wanted)
    if grams_per_mole and {base, wanted_base} == {"g/l", "mol/l"}:
        factor = grams_per_mole if base == "mol/l" else 1 / grams_per_mole
        return value * scale * factor / wanted_scale
    return value * scale / wanted_scale if base == wanted_base else None


def _in_base_units(unit: str) -> tuple[float, str]:
    plain = "".join(unit.casefold().split()).rstrip(".")
    if match := CONCENTRATION.fullmatch(plain):
        return PREFIXES[match[1]] / PREFIXES[match[3]], f"{match[2]}/l"
    return 1.0, plain
