"""What the words after a thing say of it: its verb, or the value of its field in a form."""

from typing import Literal

from magda.history.text.phrases import Phrase
from magda.history.text.scope import AFFIRMING, OWN_CUES, SIDES, UNKNOWN, VERBS

Predicate = Literal[
    "none", "affirmed", "denied", "hedged", "not excluded", "listed", "past", "asked", "relative", "unclear"
]

# A phrase with one of these is about something else, and is no remark on the thing before it.
SUBJECTS = {"thing", "care", "place", "elsewhere", "patient", "normal"}
CONFIRMING = {"yes", "remain", "change", "size", "large", "seen", "care", "partly", *SIDES}
PREPOSITIONS = {"at", "of", "for"}


def predicates_of(phrases: list[Phrase]) -> list[Predicate]:
    """One for each phrase. They are read from the last, since a list shares the verb at its end."""
    predicates: list[Predicate] = ["none"] * len(phrases)
    shared: Predicate = "none"
    is_plural = has_conjunction = False
    for place in range(len(phrases) - 1, -1, -1):
        phrase = phrases[place]
        following = phrases[place + 1] if place + 1 < len(phrases) else None
        own: Predicate = "none"
        if phrase.mentions:
            own = _read_tail(phrase.tail) if phrase.tail else "none"
            if following:
                own = _with_remarks(own, phrases, place)
        elif "are" in phrase.lead:  # "Effusion and other complications are not seen"
            own = _read_tail(phrase.lead[phrase.lead.index("are") :])
        if own == "none" and shared != "none" and following and _shares(phrase, following, is_plural, has_conjunction):
            has_conjunction = has_conjunction or following.joint != "comma"
            predicates[place] = shared
            continue
        if own == "none" and shared == "denied" and following and following.joint == "comma" and _is_a_name(phrase):
            predicates[place] = "unclear"  # "Effusion, pneumothorax absent" can be read both ways.
            continue
        predicates[place] = own
        shared = own if own in {"denied", "hedged", "asked"} else "none"
        is_plural, has_conjunction = "are" in phrase.tail or "are" in phrase.lead or "both" in phrase.tail, False
    return predicates


def _is_a_name(phrase: Phrase) -> bool:
    return bool(phrase.mentions) and not phrase.tail and not phrase.is_described and set(phrase.lead) <= {"place"}


def _shares(phrase: Phrase, following: Phrase, is_plural: bool, has_conjunction: bool) -> bool:
    if not VERBS.isdisjoint(phrase.lead) or not VERBS.isdisjoint(phrase.tail) or "remain" in phrase.lead:
        return False
    if following.joint == "or":
        return True
    if following.joint == "and":
        both_bare = AFFIRMING.isdisjoint(phrase.lead + following.lead) and "is" not in following.tail
        return is_plural or both_bare or ("the" in phrase.lead and "the" not in following.lead)
    return following.joint == "comma" and has_conjunction and AFFIRMING.intersection(phrase.lead) <= {"the"}


def _read_tail(tail: list[str]) -> Predicate:
    predicate: Predicate = "none"
    is_main = True  # as against in "at the left base", where an unknown word is harmless
    for place, role in enumerate(tail):
        if role in {"quality", "filler", "place"}:
            continue
        if role in VERBS:
            is_main = True
        elif role in PREPOSITIONS:
            is_main = False
        elif role == "not":
            return _read_denial(tail[place + 1 :])
        elif role in {"absent", "gone"}:
            if role == "absent" and "earlier" in tail[max(place - 1, 0) :]:  # "None previously"
                return "affirmed"
            if "hedge" in tail or "may" in tail:
                return "hedged"
            # "Effusion negative for malignancy"
            return "unclear" if tail[place + 1 : place + 2] in (["thing"], ["for"], ["of"]) else "denied"
        elif role == "not excluded":
            return "hedged"
        elif role in {"hedge", "may", "suggest"}:
            if "ask" in tail[place:]:  # "May be missed"
                return "asked"
            if "unlikely" in tail[place:] or _doubts_a_denial(tail[place + 1 :]):  # "Felt to be unlikely"
                return "unclear"
            return "hedged" if _doubts_the_thing(role, tail[place + 1 :]) else predicate
        elif role == "ask" and is_main:
            if "hedge" in tail[place:]:  # "should be considered"
                return "hedged"
            # "Pneumonia protocol", but "the effusion should be drained"
            if predicate == "none" and not ("is" in tail[place:] and {"care", "change"} & set(tail[place:])):
                return "asked"
        elif role == "relative":
            return "relative"
        elif role == "differential":
            return "listed"
        elif role == "past":
            # "Pneumonia in 2015", but not "effusion status post drainage"
            if predicate == "none" and tail[place + 1 : place + 2] in ([], ["at"], ["past"]):
                predicate = "past"
        elif role in {"unlikely", "hardly", "unknown verb"} or (is_main and role in {"unknown", "normal"}):
            if predicate != "affirmed" or role == "unlikely":
                return "unclear"
        elif role == "mean":
            return predicate
        elif role in {"remain", "change", "yes"} and is_main:
            predicate = "affirmed"
    return predicate


def _doubts_a_denial(rest: list[str]) -> bool:
    """ "Probably not present" and "may have resolved" do, and "probably not calcified" does not."""
    for place, role in enumerate(rest):
        if role == "not":
            return _read_denial(rest[place + 1 :]) != "affirmed"
        if role not in VERBS and role not in {"filler", "quality"}:
            return role in {"absent", "gone"}
    return False


def _doubts_the_thing(hedge: str, rest: list[str]) -> bool:
    """ "A nodule may be present" does, and "the nodule may be a granuloma" doubts only what it is."""
    if not rest or (rest[0] in PREPOSITIONS and hedge != "may" and "thing" not in rest[:2]):
        return True
    is_of_presence = set(rest[:3]) <= {"is", "seen", "filler", "at", "the", "show", "hedge"}
    return is_of_presence and not {"seen", "hedge"}.isdisjoint(rest)


def _read_denial(rest: list[str]) -> Predicate:
    """What follows "not": "seen" denies the thing, and "larger" or "calcified" takes it for granted."""
    for place, role in enumerate(rest):
        if role == "seen":
            is_new = "earlier" in rest[place:] or rest[:1] == ["earlier"]  # "not seen on the earlier film"
            return "affirmed" if is_new else "denied"
        if role in {"suggest", "hedge"}:
            return "denied" if role == "suggest" else "unclear"
        if role == "ask":
            return "asked"
        if role in {"change", "large", "size", "thing", "care", "at"} or (role == "quality" and "seen" not in rest):
            return "affirmed"
        if role not in VERBS and role not in {"filler", "quality", "earlier"}:
            break
    return "unclear"


def _with_remarks(own: Predicate, phrases: list[Phrase], place: int) -> Predicate:
    """Take in what follows without a subject of its own: "effusion: none", "effusion, now resolved"."""
    phrase, following = phrases[place], phrases[place + 1]
    if following.joint == "colon" and own in {"none", "hedged"} and VERBS.isdisjoint(phrase.tail):
        return _read_value(phrase, following)
    later = phrases[place + 1 : place + 5]
    for remark, after in zip(later[:3], [*later[1:], None], strict=False):
        if remark.mentions or remark.joint in {"with", "cause", "or", "versus"}:
            break
        if after and after.joint == "colon" and (after.mentions or remark.joint == "stop"):  # It heads a list.
            break
        if not remark.lead:
            continue
        head = remark.lead[: remark.lead.index("at")] if "at" in remark.lead else remark.lead
        if head[-1:] == ["relative"] and len(head) <= 2:
            return "relative"
        if not SUBJECTS.isdisjoint(head) or "unknown" in head[:-1] or (len(head) > 1 and "unknown" in head):
            break
        if head in (["deny", "evidence"], ["deny", "evidence", "of"]):
            return "denied"
        said = _read_tail(remark.lead)
        if said == "denied" and _is_of_another_side(phrase, remark):  # "On the right, none on the left"
            continue
        if own == "denied" and (said == "affirmed" or "size" in head):  # "Resolved on the left but persists"
            return "affirmed"
        if "not excluded" in head:
            return "not excluded"
        if remark.joint in {"stop", "and"} and said != "denied" and "not" not in head and head != ["hedge"]:
            continue
        if said == "unclear" and head == ["unknown"] and remark.joint != "dash":
            break
        if said in {"denied", "past", "unclear"} or (said == "hedged" and len(head) <= 2):
            own = said if "deny" not in head else own
        elif said == "asked" and head[0] == "not":
            own = said
    return own


def _is_of_another_side(phrase: Phrase, remark: Phrase) -> bool:
    own, remarked = SIDES.intersection(phrase.lead + phrase.tail), SIDES.intersection(remark.lead)
    return bool(own and remarked) and own != remarked


def _read_value(label: Phrase, value: Phrase) -> Predicate:
    """A label says nothing by itself: its value does."""
    roles = value.lead
    if value.mentions:
        diseases = {mention.term.disease for mention in label.mentions}
        is_repeated = any(mention.term.disease in diseases for mention in value.mentions)
        return "asked" if is_repeated else "unclear"
    if not roles:
        return "asked"
    if "deny" in roles[:3]:
        denied = roles[roles.index("deny") + 1 :]
        if "change" in denied:
            return "affirmed"
        return "denied" if SUBJECTS.isdisjoint(denied[:2]) and UNKNOWN.isdisjoint(denied) else "unclear"
    if roles == ["normal"]:
        return "denied"
    if roles[0] in {"hedge", "may", "suggest"} and OWN_CUES.isdisjoint(roles[1:]):
        return "hedged"
    said = _read_tail(roles)
    if said != "none":
        return said
    return "affirmed" if not CONFIRMING.isdisjoint(roles) or roles[:2] == ["quality", "quality"] else "unclear"
