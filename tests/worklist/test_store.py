"""The store, on SQLite and on PostgreSQL."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from itertools import count

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import SecretStr
from scipy.stats import binomtest
from sqlalchemy import func, select, text

from magda.errors import ConflictError, InputError, NotFoundError, SetupError, UnavailableError
from magda.worklist import tables
from magda.worklist.actions import Caller, acknowledge, erase, expire, give_feedback
from magda.worklist.alerts import open_channels
from magda.worklist.audit import audit
from magda.worklist.database import VERSION_TABLE, Database
from magda.worklist.entries import Feedback
from magda.worklist.intake import add
from magda.worklist.labelled import stored_cases
from magda.worklist.listing import full_entry, page
from magda.worklist.triage import Attention
from magda.worklist.worklist import Worklist
from tests.support.disks import files_limited_to
from tests.support.worklists import film, service, webhook
from tests.worklist.readings import START, reading, study_id

WARD = Caller("ward")


def order(database, **query):
    return [int(entry.id, 16) for entry in page(database, **query).studies]


def opine(database, study, note=None, **diseases):
    give_feedback(database, study_id(study), Feedback(diseases=diseases, note=note), WARD)


def test_the_migrations_make_todays_tables_and_a_newer_format_is_refused(database, setting):
    with database.writing("test") as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '999'"))
    with closing(Database(SecretStr(setting))) as later, pytest.raises(SetupError, match="newer magda"):
        later.check()


def test_what_needs_attention_comes_first_and_can_be_paged_and_searched(database):
    in_order = [
        reading(1, "urgent", "likely", minute=9),
        reading(2, "urgent", minute=1, name="Müller^Jörg"),
        reading(3, "urgent", minute=2, name="100%\0\ud800"),
        reading(4, "not_read", minute=0),
        reading(5, "soon", "likely", minute=8),
        reading(6, "soon", minute=0),
        reading(7, "routine"),
        reading(8),
        reading(9, "routine"),
        reading(10, "urgent"),
    ]
    for each in reversed(in_order):
        add(database, each)
    acknowledge(database, study_id(10), WARD)
    acknowledge(database, study_id(9), WARD)
    assert order(database) == list(range(1, 11))
    assert order(database, offset=3, limit=2) == [4, 5]
    assert page(database, limit=1).waiting == {"urgent": 3, "not_read": 1, "soon": 2, "routine": 1, "none": 1}
    found = {words: order(database, search=words) for words in ("jorg, MULLER", "%", "p6 soon", "p6 urgent", "\0z_")}
    assert found == {"jorg, MULLER": [2], "%": [3], "p6 soon": [6], "p6 urgent": [], "\0z_": []}
    assert page(database, search="anna", limit=1).total == 8


def test_what_reopens_a_study_that_was_acknowledged(database):
    cases = [
        ("soon", {"attention": "soon"}, None),
        ("soon", {"attention": "soon", "certainty": "likely"}, None),
        ("soon", {"attention": "routine"}, None),
        ("soon", {"attention": "urgent"}, "urgent"),
        ("urgent", {"attention": "none", "image": "b"}, "none"),
        ("soon", {"attention": "not_read", "image": "a damaged file"}, "not_read"),
        ("soon", {"attention": "not_read", "image": "a lateral", "refused_by_gate": True}, None),
        ("not_read", {"attention": "none"}, "none"),
        ("not_read", {"attention": "not_read", "key": "another reason"}, None),
    ]
    for study, (first, second, reopened_as) in enumerate(cases):
        add(database, reading(study, first))
        acknowledge(database, study_id(study), WARD)
        add(database, reading(study, minute=5, **second))
        entry = full_entry(database, study_id(study))
        assert (entry.acknowledged, entry.attention) == (not reopened_as, reopened_as or first), (first, second)
        assert entry.waiting_since.minute == (5 if reopened_as else 0)
    assert page(database).total == len(cases)


steps = st.lists(st.just("acknowledge") | st.tuples(st.sampled_from(Attention), st.sampled_from("abc")), max_size=6)
numbers = count(100)


@settings(max_examples=20)
@given(steps)
def test_nothing_but_an_acknowledgement_hides_an_urgent_reading_or_ends_its_alert(database, steps):
    study = next(numbers)
    add(database, reading(study, "routine", image="first"))
    add(database, reading(study, "urgent", image="second"))
    is_acknowledged = False
    for step in steps:
        if step == "acknowledge":
            acknowledge(database, study_id(study), WARD)
            is_acknowledged = True
        else:
            add(database, reading(study, step[0], image=step[1]))
    with database.reading() as connection:
        (row,) = connection.execute(select(tables.studies).where(tables.studies.c.id == study_id(study)))
    if not is_acknowledged:
        assert (row.attention, row.alert, row.acknowledged_at) == ("urgent", "urgent", None)
    assert (row.alert is not None) == (row.acknowledged_at is None and row.attention in ("urgent", "not_read"))


def test_a_report_ends_a_refusal_and_brings_back_what_that_had_covered(database):
    for attention, image in (("soon", "a"), ("not_read", "damaged"), ("none", "b")):
        add(database, reading(1, attention, image=image))
    entry = full_entry(database, study_id(1))
    assert (entry.impression, len(entry.readings)) == ("soon on a", 3)


def test_a_reading_that_came_after_the_clinician_looked_is_not_acknowledged(database):
    add(database, reading(1))
    add(database, reading(1, "urgent", image="b"))
    with pytest.raises(ConflictError):
        acknowledge(database, study_id(1), WARD, latest_seen=1)
    acknowledge(database, study_id(1), WARD, latest_seen=2)
    acknowledge(database, study_id(1), Caller("later"))
    assert full_entry(database, study_id(1)).acknowledged_by == "ward"


def test_replicas_that_start_and_store_at_once_make_one_entry_and_one_alert(setting):
    def replica(number):
        with closing(Database(SecretStr(setting))) as database:
            add(database, readings[number])
            channels[number].send_due(database)
            return page(database).total

    readings = [reading(1, "urgent", image=str(number % 3)) for number in range(6)]
    with webhook() as hook, ThreadPoolExecutor(6) as pool:
        channels = [open_channels(service(alerts=hook.channel).settings)[0] for _ in readings]
        assert set(pool.map(replica, range(6))) == {1}
    assert len(hook.messages()) == 1
    with closing(Database(SecretStr(setting))) as database:
        assert len(full_entry(database, study_id(1)).readings) == 3


def test_opinions_are_kept_and_the_latest_on_each_disease_stands(database):
    add(database, reading(1))
    opine(database, 1, pneumothorax=True, Mass=False, **{"pleural thickening": True, "Rib fracture": True})
    opine(database, 1, "Seen on CT\0", PNEUMOTHORAX=False, Mass=None)
    entry = full_entry(database, study_id(1))
    assert entry.labels == {"Pneumothorax": False, "Pleural_Thickening": True, "Rib fracture": True}
    assert [(opinion.given_by, opinion.note.strip()) for opinion in entry.opinions] == [
        ("ward", ""),
        ("ward", "Seen on CT"),
    ]
    for wrong in ({"Pneumothrax": False}, {"mass": True, "Mass": False}, {}):
        with pytest.raises(InputError):
            opine(database, 1, **wrong)
    assert full_entry(database, study_id(1)) == entry


def test_entries_expire_unless_urgent_and_unacknowledged_and_erasing_leaves_nothing(database):
    for study, attention in enumerate(["urgent", "urgent", "not_read", "none", "soon"]):
        add(database, reading(study, attention))
        opine(database, study, Mass=True)
    acknowledge(database, study_id(1), WARD)
    add(database, reading(4, image="b", minute=60))
    assert expire(database, START.timestamp() + 60) == 3
    assert order(database) == [0, 4]
    for study in (0, 4):
        erase(database, study_id(study), WARD)
    with pytest.raises(NotFoundError):
        erase(database, study_id(0), WARD)
    with database.reading() as connection:
        assert not any(connection.scalar(select(func.count()).select_from(t)) for t in tables.metadata.tables.values())


def test_the_audit_counts_by_month_and_disease(database):
    cases = [("present", True)] * 3 + [("present", False), ("absent", True), ("absent", False), ("present", None)]
    for study, (verdict, label) in enumerate([*cases, ("undetermined", True)]):
        add(database, reading(study, "urgent", verdicts={"Mass": verdict, "Edema": "absent"}))
        if label is not None:
            opine(database, study, Mass=label)
    add(database, reading(20, "not_read", verdicts={}))
    add(database, reading(21, verdicts={"MASS": "absent"}, minute=60 * 24 * 20))
    add(database, reading(22, "soon", read_at=datetime.fromtimestamp(time.time() - 600, UTC)))
    acknowledge(database, study_id(22), WARD)

    result = audit(database)
    march, april, now = result.months
    assert (march.month, march.studies, march.not_read.count, march.no_opinion) == ("2025-03", 9, 1, 2)
    assert (march.alarms_per_100, april.alarms_per_100) == (62.5, 0)
    _, mass = march.diseases
    shares = [(share.count, share.of) for share in (mass.agreement, mass.sensitivity, mass.specificity, mass.precision)]
    assert shares == [(4, 6), (3, 4), (1, 2), (3, 4)]
    assert (mass.alarms_per_100, mass.no_opinion, mass.present_unassessed) == (71.4, 1, 1)
    wilson = binomtest(4, 6).proportion_ci(method="wilson")
    assert (mass.agreement.low, mass.agreement.high) == pytest.approx(tuple(wilson), abs=1e-4)
    assert [disease.assessed for disease in result.total.diseases if disease.name.lower() == "mass"] == [9]
    assert (march.waits[0].waiting, now.waits[2].median_minutes) == (8, pytest.approx(10, abs=1))
    assert result.notices[0].startswith("4 of 11 studies have no opinion")


def test_calibration_gets_the_very_measurements_with_the_clinicians_labels(database, setting):
    magda = service(database=setting)
    worklist, method, measured = Worklist(magda), magda.method(), []
    for image in (film(1), film(1, urgent=True, seed=1), film(2, PatientID="P1"), film(3)):
        study = magda.measure(image)
        measured += study.measured.views
        last = worklist.add_report(magda.interpret(study), study, method)
    give_feedback(worklist.database, last, Feedback(diseases={"Mass": True}), WARD)
    overridden = magda.measure(film(4, negative=True), override_gate=True)
    worklist.add_report(magda.interpret(overridden), overridden, method)
    worklist.database.close()

    first, second, third = stored_cases(database, magda.digests())
    assert [case.labels for case in (first, second, third)] == [{}, {}, {"Mass": True}]
    assert first.patient == second.patient != third.patient
    assert [view.is_ap for view in first.measured.views] == [False, True]
    np.testing.assert_equal(_plain(third.measured.views[0]), _plain(measured[-1]))
    assert not list(stored_cases(database, magda.digests() | {"anatomy": "other weights"}))


def _plain(view):
    return vars(view) | {"measurements": {tool: vars(each) for tool, each in view.measurements.items()}}


def test_the_file_is_its_owners_alone_and_keeps_no_trace_of_an_erased_study(tmp_path):
    (path := tmp_path / "restored.db").touch(0o644)
    with closing(Database(SecretStr(str(path)))) as database:
        add(database, reading(1, name="Zqxj^Anna"))
        opine(database, 1, "Zqxj's note")
        assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o600] * 3
        assert any(b"Zqxj" in file.read_bytes() for file in tmp_path.iterdir())
        erase(database, study_id(1), WARD)
        assert not any(b"zqxj" in file.read_bytes().lower() for file in tmp_path.iterdir())


def test_a_full_disk_is_said_and_loses_nothing_that_was_stored(tmp_path):
    with closing(Database(SecretStr(str(tmp_path / "w.db")))) as database:
        add(database, reading(1, "urgent"))
        acknowledge(database, study_id(1), WARD)
        second, room = reading(2, "urgent"), (tmp_path / "w.db-wal").stat().st_size + 5000
        with files_limited_to(room), pytest.raises(UnavailableError, match="disk has room"):
            add(database, second)
        assert [entry.acknowledged for entry in page(database).studies] == [True]
        add(database, second)
        assert order(database) == [2, 1]


def test_a_wrong_database_is_named_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE studies (x)")
    (tmp_path / "notes.txt").write_text("Not a database. " * 20)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    wrong = {
        str(tmp_path / "other.db"): "another program's",
        str(tmp_path / "notes.txt"): "not a database",
        str(tmp_path): "no database file",
        "mysql://user:hunter2@127.0.0.1/db": "SQLite or PostgreSQL",
        "postgresql://user:hunter2@127.0.0.1:port/db": "malformed",
    }
    for setting, cause in wrong.items():
        with pytest.raises((SetupError, UnavailableError), match=cause) as raised:
            Database(SecretStr(setting)).check()
        assert "hunter2" not in str(raised.value)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
