"""Settle the words whose role depends on their neighbours: "not excluded", "almost resolved", "effusion no"."""

from collections.abc import Container

JOINTS = {"stop", "comma", "and", "or", "versus", "with", "cause", "colon", "dash"}
NEGATORS = {"not", "deny", "hardly"}
OUTCOMES = {"gone", "exclude", "excluded"}
AMBIGUOUS = {"no", "nil", "y", "n", "neither", "negative", "free", "post", "?"}
ANSWERS = {"yes", "deny", "absent", "seen", "not", "colon", "dash"}
TESTS = {"culture", "smear", "sputum", "gram", "afb", "pcr", "covid", "hiv"}
REMOVALS = {"removal", "removed", "withdrawn"}
# Before "resolution", these say that some is left.
DEGREES = {"significant", "significantly", "good", "considerable", "considerably", "marked", "moderate", "mild"}
RESOLUTIONS = {"resolution", "clearance", "clearing of", "disappearance", "removal"}
# Said of a resolution, these leave open whether it came about.
SETBACKS = {"failed", "failure", "failing", "unsuccessful", "delayed", "delay", "poor", "inadequate", "insufficient"}
SETBACKS |= {"suboptimal", "limited", "little", "stalled", "protracted", "prolonged", "attempted", "early", "late"}


def settle_cues(words: list[str], roles: list[str], named: Container[int]) -> None:
    """Changes `roles`. `named` has the places where a term stands."""
    for place, word in enumerate(words):
        role = roles[place]
        if word in REMOVALS and _removes_something_else(roles, place, named):
            roles[place] = "care"
        elif role in OUTCOMES and place not in named:
            _settle_outcome(words, roles, place, named)
        elif word in AMBIGUOUS:
            roles[place] = _role_here(words, roles, place, named)
        elif role == "unknown" and word.endswith("ed"):
            roles[place] = "unknown verb"


def _removes_something_else(roles: list[str], place: int, named: Container[int]) -> bool:
    """In "effusion since drain removal" it is the drain that has gone."""
    looks_ahead = roles[place + 1 : place + 2] == ["of"]
    neighbours = range(place + 1, len(roles)) if looks_ahead else range(place - 1, -1, -1)
    for other in neighbours:
        if other in named or roles[other] in JOINTS:
            return False
        if roles[other] in {"thing", "care"}:
            return True
    return False


def _settle_outcome(words: list[str], roles: list[str], place: int, named: Container[int]) -> None:
    role, near = roles[place], _just_before(roles, place, named)
    negator = next((other for other in near if roles[other] in NEGATORS), None)
    if negator is not None:
        roles[negator] = "filler"
        roles[place] = "remain" if role == "gone" else "not excluded"
    elif words[place] in RESOLUTIONS and _has_a_setback(words, roles, place):
        roles[place] = "unknown"
    elif role == "gone" and _is_unfinished(words, roles, near, place):
        roles[place] = "change"
    elif role == "exclude" or any(roles[other] in {"ask", "may"} for other in near):
        roles[place] = "ask"
    else:
        roles[place] = "gone"


def _has_a_setback(words: list[str], roles: list[str], place: int) -> bool:
    """As in "failure of resolution", and "resolution of the pneumonia is delayed"."""
    for before in range(place - 1, max(place - 4, -1), -1):
        if words[before] in SETBACKS:
            return True
        if roles[before] in JOINTS:
            break
    for later in range(place + 1, min(place + 12, len(words))):
        if roles[later] in JOINTS:
            break
        if words[later] in SETBACKS and roles[later - 1] in {"is", "are", "show", "remain"}:
            return True
    return False


def _just_before(roles: list[str], place: int, named: Container[int]) -> list[int]:
    """The places back to the last noun or joint, nearest first."""
    near = []
    for other in range(place - 1, max(place - 6, -1), -1):
        if other in named or roles[other] in JOINTS or roles[other] in {"thing", "care"}:
            break
        near.append(other)
    return near


def _is_unfinished(words: list[str], roles: list[str], near: list[int], place: int) -> bool:
    if any(words[other] in DEGREES for other in near[:2]):
        return True
    before = {roles[other] for other in near}
    if not before.isdisjoint({"partly", "ask", "may", "for"}) or roles[place + 1 : place + 2] == ["partly"]:
        return True
    # "Minimal clearing of", "continued resolution", "follow up to resolution"
    return bool(near) and roles[near[0]] in {"size", "remain", "change", "at"}


def _role_here(words: list[str], roles: list[str], place: int, named: Container[int]) -> str:
    follows_a_term = place - 1 in named
    next_role = roles[place + 1] if place + 1 < len(roles) else "stop"
    match words[place]:
        case "no" | "nil" if next_role in JOINTS or _answers_a_field(words, roles, place, named):
            return "absent"
        case "y" if follows_a_term:
            return "yes"
        case "n" if follows_a_term:
            return "absent"
        case "neither" if place - 2 in named and roles[place - 1] in {"is", "are"}:
            return "not"
        case "negative" if place and words[place - 1] in TESTS:  # "Smear-negative tuberculosis"
            return "quality"
        case "negative" if next_role == "thing" and not follows_a_term and place + 1 not in named:
            # It belongs to that thing, and denies nothing after it: "negative pressure pulmonary edema".
            return "quality" if words[place + 1] == "pressure" else "unknown"
        case "free" if not follows_a_term or next_role in {"quality", "thing"}:  # "Free-flowing effusion"
            return "quality"
        case "post" if place + 1 not in named:  # "Post-obstructive pneumonia" is not over.
            return "quality"
        case "?" if place and next_role in ANSWERS:
            return "colon"
    return roles[place]


def _answers_a_field(words: list[str], roles: list[str], place: int, named: Container[int]) -> bool:
    """As in "pneumothorax no effusion yes", where the "no" is not the effusion's."""
    follows_a_label = place - 1 in named or (place - 2 in named and roles[place - 1] in {"colon", "dash"})
    is_a_form = "yes" in words or words[-1] in {"no", "nil"} or "colon" in roles[place + 1 : place + 4]
    return follows_a_label and is_a_form
