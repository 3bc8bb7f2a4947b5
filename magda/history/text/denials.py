"""Denials that leave the disease standing: "no new nodules", "none but a small one", "resolved, then recurred"."""

from typing import Literal

from magda.history.text.cues import JOINTS
from magda.history.text.mentions import Mention

# "No large effusion" leaves room for a small one.
DEGREES = {"large", "big", "massive", "huge", "sizable", "sizeable", "moderate", "extensive", "severe", "marked"}
# These belong to one disease. The other qualifiers reach along a list.
SUBTYPES = {"tension", "displaced", "loculated"}
# These deny one kind of the disease, or more of it.
QUALIFIERS = {"new", "newly", "additional", "other", "another", "further", "second"} | DEGREES | SUBTYPES
EXCEPTIONS = {"except", "except for", "apart from", "aside from", "other than", "besides", "save for"}
RETURNS = {"recurred", "reaccumulated", "reappeared", "redeveloped", "relapsed", "returned", "back", "recurring"}
RETURNS |= {"recur", "recurrent", "recurrence", "reaccumulation", "reaccumulating", "relapse", "again"}
LIMITING_WORDS = QUALIFIERS | EXCEPTIONS | RETURNS | {"one"}

DENYING = {"deny", "not", "absent"}
LIST_JOINTS = {"comma", "or", "and", "colon"}
DOUBTING = {"hedge", "may", "suggest", "unknown", "unknown verb"}


def state_of_denied(
    mention: Mention, mentions: list[Mention], words: list[str], roles: list[str]
) -> Literal["absent", "present", "unclear"]:
    """What a denied mention comes to, in the light of its whole sentence."""
    place = mention.places[-1]
    named = {other.places[-1] for other in mentions}
    if returned := _after_a_return(place, named, words, roles):
        return returned
    if excepted := _after_an_exception(place, named, words, roles):
        return excepted
    qualifiers = _qualifiers(place, words, roles)
    # A guideline for tension pneumothorax alone is denied by "no tension pneumothorax".
    names = [other.term.words for other in mentions if other.term.disease == mention.term.disease]
    is_qualified = any(qualifier not in name for qualifier in qualifiers for name in names)
    return "unclear" if is_qualified else "absent"


def _qualifiers(place: int, words: list[str], roles: list[str]) -> set[str]:
    """Those between the denial and the term, or in the term's own phrase if the denial follows it."""
    own: set[str] = set()
    shared: set[str] = set()
    is_own = True
    for before in range(place - 1, -1, -1):
        word, role = words[before], roles[before]
        if role in DENYING:
            # In "no edema, large effusion or pneumothorax", only the effusion is large.
            opening = words[before + 1 : _phrase_end(before, roles)]
            return own | (shared - SUBTYPES - DEGREES.difference(opening))
        if role == "gone":
            return set()
        if role in JOINTS and role not in LIST_JOINTS:
            break
        is_own = is_own and role not in JOINTS
        if word in QUALIFIERS:
            (own if is_own else shared).add(word)
    if "gone" in roles[place:]:
        return set()
    # "The large effusion is no longer seen" only says which one is meant.
    is_a_known_one = "no longer" in words or not {"the", "earlier"}.isdisjoint(roles[:place])
    return own - DEGREES if is_a_known_one else own


def _phrase_end(place: int, roles: list[str]) -> int:
    return next((later for later in range(place + 1, len(roles)) if roles[later] in JOINTS), len(roles))


def _after_an_exception(
    place: int, named: set[int], words: list[str], roles: list[str]
) -> Literal["present", "unclear"] | None:
    start = next((later for later in range(place, len(words)) if roles[later] == "stop"), None)
    if start is None or "deny" in roles[place:start]:
        return None
    end = _phrase_end(start, roles)
    is_one_left = words[start] == "but" and words[end - 1] == "one"  # "No pneumothorax but a tiny one"
    if words[start] not in EXCEPTIONS and not is_one_left:
        return None
    if not named.isdisjoint(range(start, end)):  # "No consolidation apart from basal atelectasis"
        return None
    # In "no effusion or edema except at the base", either could be meant.
    is_alone = sum(other < start for other in named) == 1
    is_plain = {"thing", "care", "earlier", "past", *DOUBTING, *DENYING}.isdisjoint(roles[start:end])
    return "present" if is_alone and is_plain else "unclear"


def _after_a_return(
    place: int, named: set[int], words: list[str], roles: list[str]
) -> Literal["present", "unclear"] | None:
    if "gone" not in roles:
        return None
    for later in range(max(place, roles.index("gone")) + 1, len(words)):
        if later in named or roles[later] in DENYING or roles[later] == "ask":
            break
        if words[later] in RETURNS:
            end = _phrase_end(later, roles)
            if not named.isdisjoint(range(later, end)):  # "Pneumothorax resolved, recurrent effusion"
                break
            is_plain = {"thing", "patient", "unlikely", "normal", *DOUBTING}.isdisjoint(roles[place + 1 : end])
            return "present" if is_plain and words[later] not in {"again", "back", "returned"} else "unclear"
    return None
