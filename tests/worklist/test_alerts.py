"""Who is told, of what, and how often. The channel is a webhook on loopback."""

import time
from contextlib import closing

import pytest
from pydantic import SecretStr

from magda.errors import SetupError
from magda.worklist import alerts, open_worklist, upkeep
from magda.worklist.actions import Caller, acknowledge
from magda.worklist.alerts import open_channels
from magda.worklist.database import Database
from magda.worklist.intake import add
from magda.worklist.listing import page
from magda.worklist.reading import refusal_of
from tests.support.processes import wait_until
from tests.support.worklists import film, service, webhook
from tests.worklist.readings import reading, study_id


@pytest.fixture
def hook():
    with webhook() as server:
        yield server


@pytest.fixture
def database(tmp_path):
    with closing(Database(SecretStr(str(tmp_path / "w.db")))) as opened:
        yield opened


@pytest.fixture
def wait(monkeypatch):
    def let_pass(seconds):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    return let_pass


def send(database, *hooks):
    """As after a restart: nothing is remembered but the database."""
    settings = service(
        alerts=" ".join(hook.channel for hook in hooks), public_url="https://magda.example/ward"
    ).settings
    return [channel.send_due(database) for channel in open_channels(settings)]


def test_an_alert_is_a_link_and_comes_again_until_it_is_acknowledged(database, hook, wait):
    for study, attention in enumerate(["not_read", "urgent", "soon"]):
        add(database, reading(study, attention))
    add(database, reading(3, "urgent", wakes=False))
    assert send(database, hook) == [2]
    assert hook.messages()[0].splitlines() == [
        "magda: URGENT",
        f"An urgent chest X-ray is waiting: https://magda.example/ward/?study={study_id(1)}",
        f"A chest X-ray could not be read: https://magda.example/ward/?study={study_id(0)}",
        alerts.NO_DEVICE,
    ]
    wait(14 * 60)
    assert send(database, hook) == [0]
    acknowledge(database, study_id(0), Caller("ward"))
    wait(2 * 60)
    assert send(database, hook) == [1]
    assert f"(reminder): https://magda.example/ward/?study={study_id(1)}" in hook.messages()[1]


def test_a_refusal_that_turns_urgent_is_told_at_once_and_one_that_is_read_no_more(database, hook, wait):
    for study in (1, 2):
        add(database, reading(study, "not_read"))
    send(database, hook)
    add(database, reading(1, "urgent"))
    add(database, reading(2, "none"))
    assert send(database, hook) == [1]
    wait(3600)
    assert send(database, hook) == [1]
    assert study_id(2) not in hook.messages()[-1]


def test_a_channel_that_is_down_is_shown_and_tried_again_alone(database, hook, wait):
    add(database, reading(1, "urgent"))
    with webhook() as broken:
        broken.respond = lambda body: (500, "")
        assert send(database, broken, hook) == [0, 1]
        assert page(database).failed_alerts == 1
        broken.respond = lambda body: (200, "")
        wait(alerts.RETRY_SECONDS)
        assert send(database, broken, hook) == [1, 0]
    assert page(database).failed_alerts == 0


def test_an_alert_outlives_a_process_that_dies_while_it_sends(database, hook, wait, monkeypatch):
    add(database, reading(1, "urgent"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(alerts.Channel, "_send", lambda *_: exit())
        send(database, hook)
    wait(alerts.SENDING_SECONDS)
    assert send(database, hook) == [1]


def test_nobody_is_woken_for_a_knee():
    assert not refusal_of([film(BodyPartExamined="KNEE")], "It is a knee.", refused_by_gate=True).triage.wakes
    assert refusal_of([film(BodyPartExamined="CHEST")], "It is a negative.", refused_by_gate=True).triage.wakes


def test_the_channels_hear_once_that_the_database_is_down(hook, tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "OUTAGE_SECONDS", 0)
    monkeypatch.setattr(upkeep, "ALERT_POLL_SECONDS", 0.01)
    worklist = open_worklist(service(database=tmp_path / "w.db", alerts=hook.channel))
    (tmp_path / "w.db").unlink()
    with worklist.upkeep.running():
        wait_until(hook.messages, 30)
        time.sleep(0.1)
    assert [message.splitlines()[0] for message in hook.messages()] == ["magda: the worklist is down"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"alerts": "json://127.0.0.1:9", "database": None}, "need the worklist"),
        ({"alerts": "json://127.0.0.1:9 pigeon://hunter2"}, "channel 2"),
        ({"alerts": "json://127.0.0.1:9", "behind_proxy": True}, "MAGDA_PUBLIC_URL"),
    ],
)
def test_alerts_that_could_never_work_stop_the_start(tmp_path, settings, cause):
    with pytest.raises(SetupError, match=cause) as raised:
        open_worklist(service(**{"database": tmp_path / "w.db"} | settings))
    assert "hunter2" not in str(raised.value)
