"""The impression's sentences on active diseases that the records know of, and that the film cannot speak of."""

from magda.agents.history.records import Records


def known_sentence(term: str, state: str, time: str | None, was_assessed: bool = False) -> str:
    """No validated tool can speak of this disease, so the reader must not lose what the records say."""
    known = "Known" if state == "present" else "Suspected"
    outcome = "detected" if was_assessed else "assessed"
    return f"{known} from the history ({time}), and not {outcome} on this film: {term}."


def unlisted_sentences(records: Records | None) -> list[str]:
    """One for each active disease that the guideline set leaves out."""
    active = records.active_unlisted if records else {}
    return [known_sentence(term, latest.state, str(latest.time)) for term, latest in active.items()]
