"""Whether a lab result is of the test that a guideline names."""

import re
from functools import lru_cache

from magda.guidelines.model import Lab, name_key
from magda.history.specimens import named_specimen

Words = frozenset[str]

# Names and LOINC codes of one test in blood. A guideline that gives one of them gains the rest.
_SAME_TESTS = [
    "CRP; C-reactive protein; hs-CRP; hsCRP; high sensitivity CRP; "
    "high sensitivity C-reactive protein; 1988-5; 30522-7",
    "PCT; procalcitonin; 33959-8; 75241-0",
    "BNP; natriuretic peptide B; B-type natriuretic peptide; brain natriuretic peptide; 30934-4; 42637-9",
    "NT-proBNP; NTproBNP; NT-pro-BNP; NT-BNP; proBNP; pro-BNP; N-terminal proBNP; N-terminal pro-BNP; "
    "NTpro-BNP; pro B-type natriuretic peptide; pro-brain natriuretic peptide; NT-pro natriuretic peptide; "
    "natriuretic peptide B prohormone N-terminal; NT-pro B-type natriuretic peptide; "
    "N-terminal pro B-type natriuretic peptide; N-terminal pro-brain natriuretic peptide; 33762-6; 83107-3",
]
SAME_TESTS = [tuple(names.split("; ")) for names in _SAME_TESTS]
# Any other word may make it another test, as "urine" and "pleural" do.
HARMLESS = frozenset(
    {"blood", "serum", "plasma", "whole", "venous", "capillary", "ser", "plas", "serpl", "bld"}
    | {"mass", "moles", "volume", "mcnc", "concentration", "level", "quantitative", "quant", "result", "test", "assay"}
    | {"in", "or", "by", "method", "immunoassay", "ia", "poc", "poct", "stat"}
)
# An assay's maker or generation, as in "proBNP II". Beside other tests these matter: factor II is not factor III.
ASSAY_WORDS = frozenset(
    {"ii", "iii", "2", "3", "4", "gen", "generation", "elecsys", "roche", "brahms", "vidas", "architect", "triage"}
    | {"ultrasensitive", "wide", "range", "latex"}
)
# In g/mol, for the tests that are reported both by mass and by amount
MOLAR_MASSES = {"BNP": 3464.0, "NT-proBNP": 8457.0}
SERUM_OR_PLASMA_PREFIX = re.compile(r"^[SP] ?- ?")  # as in "P-CRP"
STOP_BETWEEN_INITIALS = re.compile(r"(?<=\b[A-Z])\.(?=[A-Z]\b)")


def is_test(lab: Lab, name: str, unit: str, code: str | None = None) -> bool:
    """A LOINC code decides if it is a known one. It may also stand as the name, in the result or the guideline."""
    specimen = named_specimen(name)  # Another fluid may be filed under the blood test's code.
    is_right_specimen = specimen is None or specimen in map(named_specimen, lab.names)
    if code and is_right_specimen and _is_named(code, lab.names):
        return True
    if code and any(_is_named(code, same_test) for same_test in SAME_TESTS):
        return False
    without_unit = re.sub(rf"(?<=[ (\[]){re.escape(unit)}(?!\w)", "", name, flags=re.I) if "/" in unit else name
    return _is_named(without_unit.replace(f"({unit})", ""), lab.names)


def molar_mass(lab: Lab) -> float | None:
    return next((mass for name, mass in MOLAR_MASSES.items() if _is_named(name, lab.names)), None)


@lru_cache(256)
def _spellings(names: tuple[str, ...]) -> set[Words]:
    stated = set(map(_words, names))
    spellings = set(stated)
    for same_test in SAME_TESTS:
        others = set(map(_words, same_test))
        if others & stated:
            spellings |= others
    return spellings


def _is_named(name: str, names: tuple[str, ...]) -> bool:
    """In any order, and perhaps twice over, as in "BNP (B-type natriuretic peptide)"."""
    words = _words(name)
    found = [spelling for spelling in _spellings(names) if spelling <= words]
    other_words = words.difference(*found)
    if not KNOWN_SPELLINGS.isdisjoint(found):
        other_words -= ASSAY_WORDS
    return bool(found) and not other_words


def _words(name: str) -> Words:
    words = frozenset(name_key(SERUM_OR_PLASMA_PREFIX.sub("", STOP_BETWEEN_INITIALS.sub("", name))).split())
    return words - HARMLESS or words


KNOWN_SPELLINGS = frozenset(_words(name) for same_test in SAME_TESTS for name in same_test)
