from datetime import datetime, timedelta

import pytest
from hypothesis import strategies as st

from tests.support.histories import lab, read, report


@pytest.mark.parametrize(
    ("events", "counts"),
    [
        ([lab("CRP", 120, "mg/L")], True),
        ([lab("C-reactive protein", "12,5", "mg/dl")], True),
        ([lab("CRP", 12, "mg/L")], False),
        ([lab("CRP", "<5", "mg/L")], False),
        ([lab("CRP", 120, "nmol/L")], False),
        ([lab("CRP", 120, "mg/L", "2025-03-13"), lab("CRP", 8, "mg/L")], False),
        ([report("Fever since Monday.", kind="note")], True),
        ([report("Denies fever.", kind="note")], False),
    ],
)
def test_labs_and_symptoms_count_where_the_guideline_names_them(scripted, events, counts):
    pneumonia = read(scripted(), *events)["Pneumonia"]
    assert (bool(pneumonia.history.clues), pneumonia.score > pneumonia.history.score_without_history) == (
        counts,
        counts,
    )


def events(first, last):
    times = st.integers(first, last).map(
        lambda half_hours: (datetime(2025, 3, 14, 12) + half_hours * timedelta(minutes=30)).isoformat()
    )
    texts = st.sampled_from(
        ["Effusion.", "No effusion.", "Possible effusion or pneumonia.", "Fever.", "No fever. Mass."]
    )
    return st.lists(
        st.builds(report, texts, times, st.sampled_from(["report", "note"]))
        | st.builds(lab, st.just("CRP"), st.sampled_from([5, 200]), st.just("mg/L"), times),
        max_size=8,
    )
