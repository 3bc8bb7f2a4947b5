"""What a sentence asserts about the things that it names. A statement counts only if its phrase is understood."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import Literal, NamedTuple

from magda.history.text.denials import LIMITING_WORDS, state_of_denied
from magda.history.text.endings import is_called_over
from magda.history.text.mentions import Term, Vocabulary
from magda.history.text.phrases import Phrase, phrases_of
from magda.history.text.predicate import Predicate, predicates_of
from magda.history.text.scope import AFFIRMING, SIDES, VERBS, Scope, scopes_of
from magda.history.text.words import ROLES, role_of

State = Literal["present", "uncertain", "absent", "listed", "unclear"]
Side = Literal["left", "right", "both"]

# Any organ can have these, so they are not the chest's where another is named.
GENERAL_TERM = re.compile(r"mass|nodule|edema|effusion|infiltrat\w+|fibrosis|hernia|fractured?|consolidation")
# "Left" beside these names a chamber or a border, and no side of the chest.
CENTRAL = {"heart", "cardiomegaly", "aortic", "mediastinal"}
SHARED_MODIFIERS = {"size", "large", "quality", "filler", "remain", "show", "is", "are", *SIDES}


class Assertion(NamedTuple):
    term: Term
    state: State
    side: Side | None
    active: bool
    is_over: bool = False  # past, and said to be old, healed or the like


def assertions(words: list[str], vocabulary: Vocabulary) -> Iterator[Assertion]:
    """Nothing is asserted by a question, a risk or advice, nor of a relative."""
    roles = [ROLES.get(word) or role_of(word) for word in words]  # Most are listed, which saves a call.
    if not (mentions := vocabulary.mentions(words, roles)):
        return
    phrases = phrases_of(words, roles, mentions)
    scopes, predicates = scopes_of(phrases), predicates_of(phrases)
    state: State | None = None
    for place, phrase in enumerate(phrases):
        if not phrase.mentions:
            continue
        scope, predicate = scopes[place], predicates[place]
        if "likewise" not in phrase.lead:  # "As has the effusion" keeps the state of the thing before.
            state = _state(phrase, scope, predicate)
        if not state:
            continue
        if state == "absent" and _was_only_absent_before(phrases, place):
            state = "unclear"
        if state == "absent" and scope.denial == "open" and _denies_only_its_verb(phrases, place):
            state = "unclear"
        if state == "present" and "colon" in roles and _is_announced_as_absent(phrase, words):
            state = "unclear"
        if state == "present" and _is_only_an_earlier_event(phrase):
            state = "unclear"
        if state in {"present", "uncertain"}:
            state = _among_alternatives(state, scope, phrases, place)
        if state == "absent" and not LIMITING_WORDS.isdisjoint(words):
            state = state_of_denied(phrase.mentions[0], mentions, words, roles)
        side = None if SIDES.isdisjoint(roles) else _side(phrases, place, state)
        if state == "absent" and (other_side := _side_still_affected(phrases, place, side)):
            state, side = "present", other_side
        active = state == "absent" or _is_active(phrase, scope, predicate)
        is_over = not active and is_called_over(phrase.mentions[0], words, roles, predicate == "past")
        # "Pleural effusion" and the "effusion" in it are one mention.
        terms = {(term.disease, term.kind): term for term, _ in reversed(phrase.mentions)}
        for term in terms.values():
            if term.kind == "normal":
                if state == "present" and active:
                    yield Assertion(term, "absent", None, True)
            elif term.kind == "sign":  # "Known heart failure" is a diagnosis, and describes no film.
                yield Assertion(term, state, side, active and "known" not in words and "chronic" not in words)
            elif not _is_elsewhere(term, phrase, roles):
                is_central = not CENTRAL.isdisjoint(term.words)
                yield Assertion(term, state, None if is_central else side, active, is_over)


def _state(phrase: Phrase, scope: Scope, predicate: Predicate) -> State | None:
    if scope.relative or predicate == "relative":
        return None
    if predicate == "asked" and scope.denial != "open":
        return None
    if scope.asked and not scope.definite:
        return None
    if scope.unclear or scope.denial == "unclear":
        return "unclear"
    if predicate == "not excluded":  # "No definite pneumothorax, though a small one cannot be excluded"
        return "uncertain"
    if scope.denial == "open":
        return "unclear" if _undoes_the_denial(phrase) else "absent"
    if scope.denial == "spent" and not _stands_after_a_denial(phrase, scope):
        return "unclear"
    if predicate == "denied":
        return "absent"
    if predicate == "unclear":
        return "unclear"
    if scope.listed or predicate == "listed":
        return "listed"
    # "Pneumonia would explain it" supposes one, and "the nodule may be a granuloma" does not.
    is_supposed = predicate == "none" and "may" in phrase.tail and AFFIRMING.isdisjoint(phrase.lead)
    return "uncertain" if scope.hedged or predicate == "hedged" or is_supposed else "present"


def _was_only_absent_before(phrases: list[Phrase], place: int) -> bool:
    """As in "no effusion last week, but there is one now"."""
    phrase, following = phrases[place], phrases[place + 1 : place + 2]
    is_of_the_past = "deny" in phrase.lead and "earlier" in phrase.tail
    return is_of_the_past and any(not later.mentions for later in following)


def _denies_only_its_verb(phrases: list[Phrase], place: int) -> bool:
    """As in "neither effusion nor edema has changed", where the list shares the verb at its end."""
    for offset, phrase in enumerate(phrases[place : place + 12]):
        if offset and phrase.joint not in {"or", "comma"}:
            break
        roles = phrase.tail if phrase.mentions else phrase.lead
        if VERBS.isdisjoint(roles):
            continue
        if offset and (phrase.joint == "comma" or "deny" in phrase.lead):  # It has a clause of its own.
            break
        from_the_verb = dropwhile(lambda role: role not in VERBS, roles)
        said = next((role for role in from_the_verb if role not in VERBS and role != "filler"), None)
        return said in {"gone", "change", "large", "size", "care", "partly", "unknown verb"}
    return False


def _is_announced_as_absent(phrase: Phrase, words: list[str]) -> bool:
    """As under "none of the following is seen:", whose denial is in no form that reaches the list."""
    if ":" not in words or not AFFIRMING.isdisjoint(phrase.lead):
        return False
    heading = words[: words.index(":")]
    roles = set(map(role_of, heading))
    is_denying = not roles.isdisjoint({"deny", "not", "absent", "gone", "excluded", "unlikely"})
    is_of_the_list = "following" in heading or roles <= {"gone", "excluded", "unlikely", "filler", "quality"}
    return is_denying and is_of_the_list and "change" not in roles and phrase.mentions[0].places[0] > len(heading)


def _is_only_an_earlier_event(phrase: Phrase) -> bool:
    """As in "re-expanded after pneumothorax", which does not say whether any is left."""
    is_only_named = {"thing", "care", "show", "is", "are", "seen", "remain"}.isdisjoint(phrase.lead + phrase.tail)
    return phrase.joining_word in {"after", "following"} and is_only_named


def _undoes_the_denial(phrase: Phrase) -> bool:
    """As in "no nodule growth", "no effusion is excluded" and "resolution of the effusion is incomplete"."""
    if phrase.tail[:1] in (["change"], ["yes"], ["ask"], ["care"]) or "gone" in phrase.tail:
        return True
    # "Without drain pneumothorax right" denies the drain.
    if phrase.lead[-1:] in (["thing"], ["care"]) and not SIDES.isdisjoint(phrase.tail[:1]):
        return True
    # "None of the nodules has grown", "neither the nodule nor", "resolved, but not the effusion"
    if phrase.tail[:2] == ["show", "change"] or phrase.lead[:2] in (["deny", "the"], ["not", "the"]):
        return True
    return "gone" in phrase.lead and not {"partly", "ask", "not", "may", "hedge"}.isdisjoint(phrase.tail)


def _stands_after_a_denial(phrase: Phrase, scope: Scope) -> bool:
    """ "No cavity in the consolidation" takes the consolidation for granted. "No role in pneumonia" does not."""
    nearest = phrase.lead[-4:]
    return scope.definite or "large" in nearest or "care" in phrase.lead or not AFFIRMING.isdisjoint(nearest)


def _among_alternatives(state: State, scope: Scope, phrases: list[Phrase], place: int) -> State:
    """ "The opacity may represent scarring or edema" reports an opacity, and takes no stand on either cause."""
    phrase = phrases[place]
    joints = {phrase.joint, *(later.joint for later in phrases[place + 1 : place + 2])}
    if scope.offered:
        joints.update(later.joint for later in phrases[place + 1 : place + 4])
    if joints.isdisjoint({"or", "versus"}):
        return state
    if _denies_a_change(phrase):
        return state
    if phrase.joint == "or" and _denies_a_change(phrases[place - 1]):  # The denial may also reach the thing itself.
        return state if "the" in phrase.lead else "unclear"
    # "Effusion or pneumothorax", with nothing else, is the end of a sentence whose "no" may be lost.
    is_a_fragment = all(
        other.mentions and not other.tail and set(other.lead) <= {"place", "quality"} for other in phrases
    )
    if is_a_fragment and "versus" not in joints and "/" not in {other.joining_word for other in phrases}:
        return "unclear"
    return "listed" if scope.offered else "uncertain"


def _denies_a_change(phrase: Phrase) -> bool:
    """As in "no change in the effusion or atelectasis", whose "or" offers no alternative."""
    return bool(phrase.mentions) and ({"deny", "change"} <= set(phrase.lead) or phrase.lead[:2] == ["remain", "at"])


def _is_active(phrase: Phrase, scope: Scope, predicate: Predicate) -> bool:
    if scope.past or predicate == "past":
        return False
    # "Previous pneumothorax" is over, unless it "is unchanged".
    return not scope.earlier or predicate == "affirmed" or "seen" in phrase.lead


def _side(phrases: list[Phrase], place: int, state: State) -> Side | None:
    phrase, before = phrases[place], phrases[place - 1]
    lead = phrase.lead[-8:]
    if phrase.joint == "and" and not before.mentions and set(before.lead) <= SHARED_MODIFIERS:
        lead = before.lead + lead  # "Small left and large right effusions"
    remarks = [remark.lead for remark in takewhile(_is_a_remark, phrases[place + 1 : place + 3])]
    if state != "absent" and not {"gone", "absent"}.isdisjoint(phrase.tail):
        lead, tail = [], []  # "Resolved on the left but persists on the right"
    else:
        tail = phrase.tail
    for roles in (lead, tail, *remarks):
        if sides := SIDES.intersection(roles):
            return "left" if sides == {"left"} else "right" if sides == {"right"} else "both"
    return None


def _side_still_affected(phrases: list[Phrase], place: int, denied: Side | None) -> Side | None:
    """The left, in "no effusion on the right, a small one on the left"."""
    if [later.joint for later in phrases[place + 1 : place + 2]] == ["colon"]:  # The denial is the field's value.
        place += 1
    if denied not in {"left", "right"} or place + 1 == len(phrases) or phrases[place + 1].mentions:
        return None
    other: Side = "left" if denied == "right" else "right"
    roles = set(phrases[place + 1].lead)
    is_affirmed = not roles.isdisjoint({"size", "large", "remain", "seen"})
    is_only_that = roles <= SHARED_MODIFIERS | {"at", "the", "seen"}
    return other if other in roles and is_affirmed and is_only_that else None


def _is_a_remark(phrase: Phrase) -> bool:
    is_joined = phrase.joint in {"colon", "comma", "dash"} or "remain" in phrase.lead
    return is_joined and not phrase.mentions and {"thing", "care", "deny", "normal", "unknown"}.isdisjoint(phrase.lead)


def _is_elsewhere(term: Term, phrase: Phrase, roles: list[str]) -> bool:
    if "elsewhere" not in roles or not GENERAL_TERM.fullmatch(" ".join(term.words)):
        return False
    if "elsewhere" in phrase.lead[-2:] or "elsewhere" in phrase.tail[:1]:
        return True
    if "place" in phrase.lead[-3:] or "place" in phrase.tail:
        return False
    return "elsewhere" in phrase.tail[:5] or roles[0] == "elsewhere"
