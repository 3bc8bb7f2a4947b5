"""What keeps a report from being a normal one, beside the diseases of the chosen guidelines."""

from collections.abc import Sequence
from functools import cache

from magda.guidelines.catalogue import built_in_plans
from magda.guidelines.model import DiseaseFacts, name_key
from magda.guidelines.plan import read_plan
from magda.history.text.layout import Sentence
from magda.history.text.words import plain_words, role_of, tokens_of

DEVICES = "support devices"  # A film with a line in it is neither normal nor, for that alone, abnormal.
# Model-written. No built-in guideline has these as diseases.
SIGNS = (
    *("abscess", "adenopathy", "aneurysm", "blunting", "blunted", "bronchiectasis", "bulla", "bullae", "bullous"),
    *("cavity", "cavitation", "congestion", "contusion", "empyema", "eventration", "granuloma", "granulomatous"),
    *("hyperexpanded", "hyperexpansion", "hyperinflated", "hyperinflation", "kyphosis", "lobectomy"),
    *("lymphadenopathy", "metastasis", "metastases", "pneumonectomy", "scar", "scarring", "scoliosis", "volume loss"),
    *("elevated hemidiaphragm", "hemidiaphragm elevated", "hilar enlargement", "mediastinal shift"),
    *("pericardial effusion", "peribronchial thickening", "tracheal deviation"),
)
CLEARING_ROLES = {"normal", "deny", "absent", "gone", "excluded", "not"}
DESCRIBING_ROLES = {"size", "large", "change", "remain", "hedge", "suggest", "may"}
TECHNIQUE = {"view", "radiograph", "film", "xray", "ray", "cxr", "projection", "pa", "ap", "exam", "examination"}
COMPARING_ROLES = {"remain", "change"}


@cache
def other_findings() -> tuple[DiseaseFacts, ...]:
    diseases = {
        name_key(disease.clinical_name): disease
        for path in built_in_plans().values()
        for disease in read_plan(path).diseases
    }
    return (*diseases.values(), *(DiseaseFacts(name=sign, course="chronic") for sign in SIGNS))


def unexplained(findings: Sequence[Sentence], is_normal: bool) -> str | None:
    """The first sentence that may describe something for which magda has no name."""
    for sentence in findings:
        words = plain_words(tokens_of(sentence.text))
        roles = [role_of(word) for word in words]
        # "Unchanged. No pneumothorax" leaves standing whatever an earlier report found.
        if not is_normal and COMPARING_ROLES.intersection(roles):
            return sentence.quote
        if any(map(_describes_something, _clauses(words, roles))):
            return sentence.quote
    return None


def _clauses(words: list[str], roles: list[str]) -> list[dict[str, str]]:
    """Each as its words with their roles. In "clear apart from a shadow", the shadow is not cleared."""
    clauses: list[dict[str, str]] = [{}]
    for word, role in zip(words, roles, strict=True):
        has_ended = role in {"comma", "and", "with"} and "normal" in clauses[-1].values()
        if role == "stop" or has_ended:
            clauses.append({})
        else:
            clauses[-1][word] = role
    return clauses


def _describes_something(clause: dict[str, str]) -> bool:
    roles = set(clause.values())
    if roles & CLEARING_ROLES:
        return False
    if roles & DESCRIBING_ROLES or "abnormal" in clause:
        return True
    return bool(roles & {"place", "thing", "left", "right"}) and TECHNIQUE.isdisjoint(clause)
