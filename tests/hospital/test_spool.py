import sqlite3
import time

import pytest

from magda.errors import SetupError
from magda.hospital.spool import FORMAT, MOST_CRASHES, Spool


def test_the_spool_forgets_patients_and_refuses_a_newer_format(tmp_path):
    spool = Spool(tmp_path)
    spool.receive("1.2", "1.2.3", b"Doe^Jane" * 5000)
    spool.finish("1.2", list(spool.images("1.2", 9)), [b"Report on Doe^Jane"])
    spool.delivered(spool.next_result()[0])
    assert not spool.receive("1.2", "1.2.3", b"Doe^Jane" * 5000)
    assert spool.entries() == []
    assert not any(b"Doe" in path.read_bytes() for path in tmp_path.iterdir())
    sqlite3.connect(tmp_path / "spool.sqlite3").execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(SetupError, match="newer magda"):
        Spool(tmp_path)


def test_a_study_that_kills_the_listener_goes_last_and_then_fails(tmp_path):
    spool = Spool(tmp_path)
    spool.receive("1.1", "1.1.1", b"deadly")
    spool.receive("1.2", "1.2.1", b"harmless")
    for crash in range(1, MOST_CRASHES + 1):
        spool.begin("1.1")
        assert Spool(tmp_path).recover() == (crash == MOST_CRASHES)
        assert spool.next_study(time.time()) == "1.2"
    assert {entry.study: entry.state for entry in spool.entries()} == {"1.1": "failed", "1.2": "waiting"}
