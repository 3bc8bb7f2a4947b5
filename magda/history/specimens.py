"""Whether a lab result is of blood."""

import re
from collections.abc import Sequence

NOT_BLOOD = "Non-blood"
OTHER_SPECIMENS = re.compile(
    r"\b(?:urin\w*|(?:pleural|peritoneal|pericardial|synovial|ascitic|amniotic|cerebrospinal|body)(?: fluid)?"
    rf"|fluid|csf|ascites|sputum|saliva|stool|lavage|dialysate|{NOT_BLOOD})\b",
    re.IGNORECASE,
)
BLOOD = re.compile(
    r"blood|s[eé]rum|plasma|blut|bloed|\bsang|\b(?:suero|siero|soro|ser|plas|bld|venous|arterial|capillary"
    r"|edta|heparin|sst)\b",
    re.IGNORECASE,
)
# SNOMED CT's specimens and substance, then HL7's specimen types
BLOOD_CODES = {"119297000", "119361006", "119364003", "122554006", "122555007", "258580003", "87612001"}
BLOOD_CODES |= {"BLD", "BLDA", "BLDC", "BLDV", "WB", "SER", "PLAS"}
URINE_CODES = {"122575003", "78014005", "UR"}
# A tube's label names no specimen.
LABEL = re.compile(r"\S*\d\S*|\w+[ -]top\b|\b(?:specimen|sample|tube|lab|id|unknown|unspecified)\b", re.IGNORECASE)
ANY_SPECIMEN_CODE = "123038009"


def named_specimen(text: str) -> str | None:
    """The specimen other than blood that a test's name holds."""
    if not (match := OTHER_SPECIMENS.search(text)):
        return None
    return "Urine" if match[0].casefold().startswith("urin") else match[0].capitalize()


def other_specimen(texts: Sequence[str], codes: set[str]) -> str | None:
    """The name of the specimen with these descriptions and codes. None if it is blood, or is not stated."""
    description = " ".join(texts)
    if named := named_specimen(description):
        return named
    if codes & URINE_CODES:
        return "Urine"
    if BLOOD.search(description) or codes & BLOOD_CODES:
        return None
    is_stated = codes - {ANY_SPECIMEN_CODE} or any(map(str.isalpha, LABEL.sub("", description)))
    return NOT_BLOOD if is_stated else None
