"""Tell a disease that is over ("healed", "resected") from one that is only recalled ("history of") and may last."""

from magda.history.text.mentions import Mention

# Of the words with the role "past", these say when it was, and not that it has ended.
ONLY_DATING = {"history", "past", "calendar year", "year ago", "month ago", "last year"}
ONLY_DATING |= {"childhood", "as a child", "as a baby", "as a teenager"}
# These are slow, but unlike emphysema they heal, so a history of one says nothing of today.
HEALING = {"tuberculosis", "tuberculous", "fracture", "fractured", "broken"}


def is_called_over(mention: Mention, words: list[str], roles: list[str], is_said_after: bool) -> bool:
    """For a mention of past disease. The nearest word counts: "old fracture, history of COPD" ends only the first."""
    place = mention.places[-1]
    before = [other for other in range(place) if roles[other] == "past"]
    after = [other for other in range(place + 1, len(words)) if roles[other] == "past"]
    nearest = before[-1:] + (after[:1] if is_said_after else [])
    return any(words[other] not in ONLY_DATING for other in nearest)


def heals(words: tuple[str, ...]) -> bool:
    return not HEALING.isdisjoint(words)
