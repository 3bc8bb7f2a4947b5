"""What the PACS and the worklist are told of each study that the listener takes."""

import sqlite3
import subprocess
from contextlib import closing
from io import BytesIO

import pytest
from pydicom import dcmread

from magda.errors import UnavailableError
from magda.hospital import filing
from magda.hospital.listener import LATE_TRY, Listener
from magda.hospital.spool import MOST_CRASHES
from magda.worklist.listing import page
from tests.support.processes import wait_until
from tests.support.worklists import film, listeners_service, listening_in_background, webhook


class Site:
    def __init__(self, folder, **settings):
        self.magda = listeners_service(folder, **{"database": folder / "w.db"} | settings)
        self.listener = Listener(self.magda)
        self.spool, self.worklist = self.listener.spool, self.listener._worklist

    def receive(self, *images):
        for image in images:
            tags = dcmread(BytesIO(image))
            self.spool.receive(tags.StudyInstanceUID, tags.SOPInstanceUID, image)

    def results(self):
        self.listener.diagnose_settled()
        results = []
        while result := self.spool.next_result():
            results.append(result[1])
            self.spool.delivered(result[0])
        return [dcmread(BytesIO(data)) for data in results]

    def entries(self):
        self.listener.file_readings()
        return page(self.worklist.database).studies


def test_a_series_shows_its_urgency_and_a_film_that_was_not_read_says_why(tmp_path):
    site = Site(tmp_path, database=None)
    site.receive(film(1, urgent=True), film(2), film(3, negative=True))
    *_, refusal = results = site.results()
    assert [result.SeriesDescription for result in results] == [
        "URGENT: magda report, unverified",
        "URGENT: magda overlay, unverified",
        "magda report, unverified",
        "magda overlay, unverified",
        "NOT READ: no result for these images",
    ]
    assert (refusal.StudyInstanceUID, refusal.PatientID, "negative" in refusal.ImageComments) == ("1.2.3", "P3", True)
    refusal.save_as(tmp_path / "refusal.dcm")
    assert "Error" not in subprocess.run(["dciodvfy", tmp_path / "refusal.dcm"], capture_output=True, text=True).stderr
    site.spool.retry_failed()
    assert [again.SOPInstanceUID for again in site.results()] == [refusal.SOPInstanceUID]
    assert site.spool.readings() == []


def test_each_study_has_one_entry_and_an_earlier_one_is_the_prior(tmp_path):
    site = Site(tmp_path)
    site.receive(film(1, StudyDate="20250101"), film(3, negative=True))
    site.results()
    assert [entry.attention for entry in site.entries()] == ["not_read", "none"]
    site.receive(film(2, urgent=True, PatientID="P1"), film(3))
    site.results()
    site.receive(film(2, seed=1, PatientID="P1"))  # a late view, which shows nothing
    site.results()
    entries = site.entries()
    assert [(entry.study.uid, entry.attention) for entry in entries] == [
        ("1.2.2", "urgent"),
        ("1.2.1", "none"),
        ("1.2.3", "none"),
    ]
    report = site.worklist.report(entries[0].id, None, heat_maps=False, previews=False)
    assert report["Pneumothorax"].comparison.change == "new"
    assert site.spool.entries() == []


def test_a_study_that_keeps_waiting_is_listed_until_it_is_read(tmp_path, monkeypatch):
    def fail(*_, **__):
        raise UnavailableError("The LLM server is down.")

    def try_again():
        with closing(sqlite3.connect(tmp_path / "spool.sqlite3")) as spool, spool:
            spool.execute("UPDATE tries SET due = 0")
        site.results()
        return [entry.impression for entry in site.entries()]

    site = Site(tmp_path)
    site.receive(film())
    with monkeypatch.context() as patch:
        patch.setattr(site.magda, "interpret", fail)
        impressions = [try_again() for _ in range(LATE_TRY)]
    assert impressions == [[]] * (LATE_TRY - 1) + [["Not read. It will be tried again. The LLM server is down."]]
    try_again()
    assert [entry.attention for entry in site.entries()] == ["none"]


def test_a_study_that_keeps_killing_the_listener_is_listed(tmp_path):
    site = Site(tmp_path)
    site.receive(film())
    for crash in range(MOST_CRASHES):
        if crash:
            site.spool.recover()
        site.spool.begin("1.2.1")
    with listening_in_background(site.magda):
        (entry,) = wait_until(lambda: page(site.worklist.database).studies, 30)
    assert (entry.patient.id, "magda stopped" in entry.impression) == ("P1", True)
    assert [result.SeriesDescription[:8] for result in site.results()] == ["NOT READ"]


@pytest.mark.postgresql
def test_while_the_database_is_down_results_go_out_and_entries_wait(tmp_path, postgresql, monkeypatch):
    monkeypatch.setattr(filing, "RETRY_SECONDS", 0)
    with webhook() as hook:
        site = Site(tmp_path, database=postgresql.new_database(), alerts=hook.channel)
        with postgresql.stopped():
            site.receive(film(urgent=True))
            report, _ = site.results()
            assert "could not be searched for an earlier film" in report.to_json()
            site.listener.file_readings()
            assert [(each.state, "cannot be used" in each.reason) for each in site.spool.entries()] == [
                ("unlisted", True)
            ]
            with site.worklist.upkeep.running():
                assert "the worklist is down" in wait_until(hook.messages, 30)[0]
        (entry,) = site.entries()
        with site.worklist.upkeep.running():
            wait_until(lambda: entry.id in hook.messages()[-1], 30)
    assert site.spool.entries() == []
    site.worklist.database.close()
