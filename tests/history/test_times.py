from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from magda.errors import InputError
from magda.history.times import Moment, dicom_moment, read_moment
from tests.support.histories import lab, read, report

NOON = datetime(2025, 3, 14, 12)
ZONES = [timezone(timedelta(hours=hours)) for hours in range(-12, 15)]


@given(st.integers(-2000, 2000), st.sampled_from(ZONES))
def test_a_missing_zone_leaves_the_order_open_only_if_two_zones_disagree(minutes, zone):
    event = Moment((NOON + timedelta(minutes=minutes)).replace(tzinfo=UTC).astimezone(zone))
    answers = {event.is_before(Moment(NOON.replace(tzinfo=guess))) for guess in ZONES}
    assert event.is_before(Moment(NOON)) == (answers.pop() if len(answers) == 1 else None)


def test_events_in_different_zones_keep_their_order_beside_a_study_without_one():
    earlier, later = (Moment(datetime.fromisoformat(f"2025-03-01T{time}")) for time in ("18:00+10:00", "09:00Z"))
    assert earlier.age_at(Moment(NOON), "") - later.age_at(Moment(NOON), "") == timedelta(hours=1)


def test_two_events_whose_order_a_zone_decides_are_refused(scripted):
    zoned = report("Effusion.", "2025-03-01T09:00Z")
    assert read(scripted(), zoned, report("No effusion.", "2025-03-03T09:00"))["Effusion"].history.state == "absent"
    with pytest.raises(InputError, match="the zone decides"):
        read(scripted(), zoned, report("Resolved.", "2025-03-01T11:00"))


def test_the_order_of_labs_matters_only_within_a_test_that_is_used(scripted):
    crp = lab("CRP", 120, "mg/L", "2025-03-12T09:00Z")
    others = [lab("Sodium", 140, "mmol/L", "2025-03-12T10:00"), lab("Sodium", 141, "mmol/L", "2025-03-12T11:00Z")]
    assert read(scripted(), crp, *others)["Pneumonia"].history.clues
    with pytest.raises(InputError, match="the zone decides"):
        read(scripted(), crp, *others, lab("CRP", 5, "mg/L", "2025-03-12T12:00"))


@pytest.mark.parametrize(
    ("time", "zone", "expected"),
    [("0930", "-0500", "T09:30:00-05:00"), ("0930", "CET", "T09:30:00"), ("99", "+0100", "")],
)
def test_a_malformed_part_of_a_dicom_time_spoils_no_other(time, zone, expected):
    assert str(dicom_moment("20250314", time, zone)) == f"2025-03-14{expected}"


def test_a_dates_zone_is_no_time_of_day():
    assert read_moment("2025-03-14+01:00", "time") == read_moment("2025-03-14", "time")


@pytest.mark.parametrize(
    ("written", "taken", "is_before"),
    [
        ("2025-03-13", "2025-03-14", True),
        ("2025-03-13", "2025-03-14T00:30", True),
        ("2025-03-13T23:30", "2025-03-14", True),
        ("2025-03-13T23:45", "2025-03-14T00:30", False),
        ("2025-03-14", "2025-03-14T09:30", None),
        ("2025-03-14T00:00", "2025-03-14", None),
    ],
)
def test_the_day_before_a_study_is_before_it(written, taken, is_before):
    assert read_moment(written, "").is_before(read_moment(taken, "")) is is_before
