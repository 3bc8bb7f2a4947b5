"""Several histories of one patient as one, such as an export and what a clinician typed beside it."""

from collections.abc import Sequence

from magda import limits
from magda.errors import InputError, LimitError
from magda.history.events import History
from magda.history.reader import read_history


def read_histories(files: Sequence[bytes]) -> History | None:
    whole = None
    for file in files:
        history = read_history(file)
        whole = _joined(whole, history) if whole else history
    return whole


def _joined(first: History, second: History) -> History:
    if first.patient_ids and second.patient_ids and first.patient_ids.isdisjoint(second.patient_ids):
        raise InputError("The histories name different patients. Send one patient's.")
    if first.study_time and second.study_time and first.study_time != second.study_time:
        raise InputError("The histories differ in their study_time. Give it once.")
    events = first.events + second.events
    if len(events) > limits.HISTORY_EVENTS:
        raise LimitError(f"The histories are past the limit of {limits.HISTORY_EVENTS} events. Send the latest.")
    return History(
        events,
        first.study_time or second.study_time,
        first.patient_ids | second.patient_ids,
        first.unread + second.unread,
        exported=first.exported or second.exported,
        lacks_reports=first.lacks_reports or second.lacks_reports,
    )
