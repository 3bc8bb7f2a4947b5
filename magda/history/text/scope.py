"""What the words before a thing say of it, and how far into the next phrases that reaches."""

from dataclasses import dataclass
from typing import Literal

from magda.history.text.phrases import Phrase

# "open": the next thing is denied. "spent": something else was, and only "or" or "to suggest" denies again.
Denial = Literal["none", "open", "spent", "unclear"]

SIDES = {"left", "right", "both"}
# One says "no effusion, large pneumothorax or edema", but "small", "stable" and "left" are for what is there.
AFFIRMING = {"size", "remain", "change", "the", "yes", "show", "patient", "partly", "past", *SIDES}
VERBS = {"is", "are", "show"}
STARTS_A_CLAIM = VERBS | {"mean", "suggest"}
OWN_CUES = {"deny", "not", "absent", "gone", "hedge", "may", "suggest", "not excluded", "normal"}
# "Suspicious" is not among them: "no effusion, suspicious nodule or mass".
ENDS_A_LIST = (OWN_CUES | VERBS | {"mean"}) - {"suggest"}
# "Suspicious for" and "positive for" state no purpose.
BEFORE_FOR = {"suggest", "yes", "mean", "hedge", "past", "quality"}
# These are listed with diseases, as symptoms and "acute findings" are not.
FILM_SIGNS = {"opacity", "opacification", "density", "shadowing", "congestion", "adenopathy", "lymphadenopathy"}
UNKNOWN = {"unknown", "unknown verb"}
# "Not" denies only through these: "does not show", but "not intubated".
AFTER_NOT = {"show", "seen", "filler", "is", "are", "mean", "suggest", "evidence", "of", "the", "large", "place"}


@dataclass(slots=True)
class Scope:
    denial: Denial = "none"
    denies_a_list: bool = False  # "no evidence of" is followed by lists without "or"
    hedged: bool = False
    hedges_a_list: bool = False  # under the heading "possible:"
    offered: bool = False  # as what something may represent
    listed: bool = False
    asked: bool = False
    relative: bool = False
    past: bool = False
    earlier: bool = False
    unclear: bool = False
    definite: bool = False  # "the effusion" is taken for granted, whatever is asked or denied about it


def scopes_of(phrases: list[Phrase]) -> list[Scope]:
    scopes: list[Scope] = []
    for place, phrase in enumerate(phrases):
        scope = Scope() if phrase.joint == "stop" else _inherited(scopes[-1], phrases, place)
        if phrase.lead:
            _read_lead(scope, phrase.lead)
        scopes.append(scope)
    return scopes


def _read_lead(scope: Scope, lead: list[str]) -> None:
    previous, negator, for_a_reason = "", "", False
    after_a_thing = False
    is_doubted = "unlikely" in lead or "hardly" in lead
    for role in lead:
        # These start afresh, so that an unknown word before them does no harm.
        if role in STARTS_A_CLAIM or (role == "for" and (for_a_reason or previous == "yes")):
            scope.unclear = scope.unclear and is_doubted
        if scope.denial != "none" and role != "filler":
            scope.denial = _denial_after(scope, role, previous, negator, after_a_thing)
        if role in {"quality", "place", "filler"}:
            pass
        elif role in {"deny", "not", "absent", "gone"}:
            scope.denial, negator, after_a_thing = "open", role, False
            scope.unclear = scope.definite = scope.past = False
        elif role in {"thing", "care"}:
            after_a_thing, for_a_reason = True, for_a_reason or role == "care"
            scope.past = scope.past and previous in {"of", "past"} and "of" in lead
            scope.definite = False
        elif role in {"of", "for", "at"}:
            after_a_thing = scope.definite = False
            # "Antibiotics for pneumonia" says that there is one, and "film for pneumonia" does not.
            if role == "for" and not (for_a_reason or previous in BEFORE_FOR):
                is_a_purpose = "the" not in lead and "suggest" not in lead and scope.denial != "open"
                scope.unclear = scope.unclear or is_a_purpose
            elif role == "at" and previous in UNKNOWN and "the" in lead:
                scope.unclear = False
        elif role in VERBS:
            scope.definite = False
        elif role == "the":
            scope.definite, scope.earlier = True, False
            scope.hedged = scope.hedged and not (previous in {"ask", "at"} and "thing" in lead)
        elif role == "evidence":
            scope.denies_a_list = scope.denial == "open"
        elif role in {"hedge", "suggest", "not excluded"}:
            scope.hedged = True
            scope.asked = scope.asked and role != "not excluded"
        elif role == "may":
            scope.hedged = scope.offered = True
        elif role == "differential":
            scope.listed = True
        elif role == "ask":
            scope.asked, scope.definite = True, False
        elif role in {"relative", "patient"}:
            scope.relative = role == "relative"
        elif role == "past":
            scope.past = True
        elif role == "earlier":
            scope.earlier = True
        elif role in {"remain", "change", "large"}:
            scope.earlier = False
        elif role in {"unlikely", "hardly"} or role in UNKNOWN:
            scope.unclear = True
        if role != "filler":
            previous = role


def _denial_after(scope: Scope, role: str, previous: str, negator: str, after_a_thing: bool) -> Denial:
    """Where a denial stands after one more word."""
    if role in {"mean", "suggest", "example"}:  # "No opacity at the base to suggest"
        return "unclear" if scope.denial == "unclear" and previous != "change" else "open"
    if role in VERBS and negator == "not" and scope.denial == "unclear":  # "I cannot swear that there is"
        return "unclear"
    if role in VERBS and (negator != "not" or after_a_thing or scope.denial != "open"):
        return "none" if role == "show" else "spent"  # "A patient without a drain has"
    if scope.denial != "open":
        if previous == "change" and role in {"of", "at"}:  # "No change in"
            return "none"
        return "open" if previous == "change" and role == "thing" else scope.denial
    if role == "change":
        return "unclear"
    if previous == "not" and role not in AFTER_NOT:
        return "unclear" if role in {"hedge", "may", "size", "quality", "yes", *UNKNOWN} else "none"
    if role == "of":
        return "spent" if after_a_thing else "open"
    if role == "for":
        return "open" if previous in {"evidence", "suggest", "mean", "absent", "gone", "past"} else "spent"
    if role == "at" and previous in {"size", "large"}:  # "No moderate to large"
        return "open"
    if role == "at" or (after_a_thing and (role in AFFIRMING or role == "large")):
        return "spent"
    return "open"


def _inherited(before: Scope, phrases: list[Phrase], place: int) -> Scope:
    phrase, previous = phrases[place], phrases[place - 1]
    joint = phrase.joint
    if joint == "comma" and phrase.mentions and [later.joint for later in phrases[place + 1 : place + 2]] == ["colon"]:
        return Scope()  # The next field of a form
    if joint in {"with", "cause"}:
        # "Mother with tuberculosis", "may be due to edema"
        continues = not previous.mentions and previous.lead[-1:] in (["is"], ["hedge"], ["may"])
        return Scope(
            denial="open" if previous.lead[-1:] == ["not"] else "none",
            asked=before.asked and not (previous.mentions and before.definite),
            relative=before.relative,
            hedged=before.hedged and continues,
            offered=before.offered and continues,
        )
    if joint in {"colon", "dash"} and (previous.mentions or not _is_a_heading(before, previous, joint)):
        return Scope()
    denial = _inherited_denial(before, phrases, place)
    if joint in {"comma", "and", "run-on"} and denial != "open" and not _continues_a_list(before, phrases, place):
        # "If he worsens, consider pneumothorax"
        is_conditional = before.asked and not previous.mentions and not {"hedge", "may"}.isdisjoint(phrase.lead)
        return Scope(denial=denial, asked=is_conditional)
    # An unknown heading may deny what it lists, but not what has a size or a side.
    is_under_a_heading = joint == "colon" and AFFIRMING.isdisjoint(phrase.lead)
    return Scope(
        denial=denial,
        denies_a_list=before.denies_a_list or joint == "colon",
        hedged=before.hedged and (joint != "comma" or before.offered or before.hedges_a_list),
        hedges_a_list=before.hedges_a_list or (before.hedged and joint == "colon"),
        offered=before.offered,
        listed=before.listed,
        asked=before.asked,
        relative=before.relative and (joint != "comma" or bool(previous.mentions or phrase.mentions)),
        past=before.past,
        unclear=before.unclear and (bool(previous.mentions) or is_under_a_heading or not previous.lead),
        definite=before.definite and joint == "and",
    )


def _is_a_heading(scope: Scope, phrase: Phrase, joint: str) -> bool:
    """Whether it governs what follows, as "no evidence of:" and "risks:" do and "no change:" does not."""
    if scope.denial != "none":
        return phrase.lead[-1:] in (["of"], ["for"], ["evidence"], ["absent"], ["gone"], ["seen"], ["suggest"])
    return joint == "colon" or scope.relative or scope.listed


def _continues_a_list(before: Scope, phrases: list[Phrase], place: int) -> bool:
    phrase = phrases[place]
    if before.listed:
        return "deny" not in phrase.lead
    if before.past and not phrase.tail and AFFIRMING.intersection(phrase.lead) <= SIDES:
        return "large" not in phrase.lead and OWN_CUES.isdisjoint(phrase.lead)
    return _is_bare(phrase) and "large" not in phrase.lead


def _is_bare(phrase: Phrase) -> bool:
    """Whether it is just a name, with nothing said of it."""
    return (
        AFFIRMING.isdisjoint(phrase.lead)
        and OWN_CUES.isdisjoint(phrase.lead)
        and AFFIRMING.isdisjoint(phrase.tail)
        and OWN_CUES.isdisjoint(phrase.tail)
    )


def _inherited_denial(before: Scope, phrases: list[Phrase], place: int) -> Denial:
    if before.denial == "none":
        return "none"
    phrase, previous = phrases[place], phrases[place - 1]
    if phrase.joint == "link":
        # "No pneumothorax on biopsy of the mass"
        return "spent" if phrase.lead[:2] == ["of", "the"] else before.denial
    if phrase.joining_word == "/" and (previous.mentions or "thing" in previous.lead):
        # A slash also parts one remark from the next: "no ptx / small effusion".
        has_a_verb = not {"remain", "change", "yes", "size", *SIDES}.isdisjoint(phrase.tail[:2])
        if has_a_verb or "large" in phrase.lead or not AFFIRMING.isdisjoint(phrase.lead):
            return "unclear"
    if phrase.joint in {"or", "versus", "colon", "dash"}:
        # "No new or" goes on to deny, and what follows a doubtful denial is as doubtful.
        return "unclear" if before.denial == "unclear" and previous.mentions else "open"
    if phrase.lead[:1] == ["example"] or phrase.lead[:2] == ["at", "suggest"]:  # "No acute process, such as"
        return "open"
    if not previous.mentions and previous.lead[-1:] in (["absent"], ["gone"], ["seen"]):  # It answered a label.
        return "none"
    if phrase.is_described and not any(later.joint == "or" for later in phrases[place + 1 : place + 3]):
        return "none"
    if not ENDS_A_LIST.isdisjoint(phrase.lead):
        return "none"
    if previous.lead[-1:] == ["change"] and not previous.mentions:  # "No change, effusion"
        return "none"
    rest = _rest_of_list(phrases, place)
    ends_with_or = any(later.joint == "or" for later in rest)
    if not AFFIRMING.isdisjoint(phrase.lead):
        return "unclear" if ends_with_or and {"the", "remain"}.isdisjoint(phrase.lead) else "none"
    if ends_with_or:
        return "open"
    if phrase.joint == "run-on" and "large" in phrase.lead:  # An "or" may have been dropped.
        return "unclear"
    if "large" in phrase.lead or not _is_bare(phrase):
        return "none"
    # "No effusion, pneumothorax" can be read both ways. A third name, or "and", makes it a list.
    is_long = any(_is_bare(later) and later.mentions for later in rest) or (
        previous.joint == "comma" and OWN_CUES.isdisjoint(previous.lead)
    )
    is_list = before.denies_a_list or is_long or (phrase.joint == "and" and "is" not in phrase.tail)
    if is_list and (before.denial == "unclear" or not _is_one_list(before, phrases, place, rest)):
        return "unclear"
    if before.denial == "open" and is_list and (previous.mentions or before.denies_a_list or is_long):
        return "open"
    return "none" if "at" in phrase.tail else "unclear"


def _is_one_list(before: Scope, phrases: list[Phrase], place: int, rest: list[Phrase]) -> bool:
    """Whether names with no "or" among them are all denied, or the later ones may be findings."""
    start = next((other for other in range(place - 1, 0, -1) if not OWN_CUES.isdisjoint(phrases[other].lead)), 0)
    head, items = phrases[start], [*phrases[start + 1 : place + 1], *rest]
    # "No fever, cough, pneumonia on the film" and "no acute findings, cardiomegaly, emphysema"
    is_a_heading = items[0].joint in {"colon", "dash"}
    if phrases[place].names_a_disease and not (head.names_a_disease or head.last_word in FILM_SIGNS or is_a_heading):
        return False
    # "No consolidation, cardiomegaly and emphysema noted"
    if {"comma", "and"} <= {item.joint for item in items}:
        return before.denies_a_list and "seen" not in items[-1].tail
    return True


def _rest_of_list(phrases: list[Phrase], place: int) -> list[Phrase]:
    rest, last = [], phrases[place]
    for later in phrases[place + 1 : place + 12]:
        if later.joint not in {"comma", "or", "and", "run-on"} or not VERBS.isdisjoint(last.tail):
            break
        if not ENDS_A_LIST.isdisjoint(later.lead[:1] if later.joint == "or" else later.lead):
            break
        rest.append(later)
        last = later
    return rest
