"""200 studies through a listener that is killed ten times, while Orthanc, the database and the channel go down.

python -m benchmarks.faults [postgresql | sqlite]

The tool is scripted, so that it is known which studies are urgent. Only PostgreSQL can be stopped.
"""

import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from magda.hospital.spool import Spool
from magda.worklist.database import Database
from magda.worklist.listing import page
from tests.support.pacs import Orthanc, accepts, storescu
from tests.support.postgresql import running_postgresql
from tests.support.processes import free_port, running, wait_until
from tests.support.worklists import film, webhook

STUDIES, KILLS = 200, 10
PATIENCE_SECONDS = 1800
LISTEN = "from tests.support.worklists import Listener, service; Listener(service()).run()"
RESULTS = {"urgent": ("SR", "OT"), "none": ("SR", "OT"), "not_read": ("OT",)}


def attention_of(number):
    return "not_read" if number % 20 == 1 else "urgent" if number % 4 == 0 else "none"


class Channel:
    """Only what it takes while it is up counts as told."""

    def __init__(self, hook):
        self.taken, self._is_up, hook.respond = [], True, self._respond

    def _respond(self, body):
        if not self._is_up:
            return 503, ""
        self.taken.append(body["message"])
        return 200, ""

    @contextmanager
    def stopped(self):
        self._is_up = False
        yield
        self._is_up = True

    def times_told(self, study_id):
        return sum(study_id in message for message in self.taken)


def main(folder, hook, server):
    for number in range(STUDIES):
        kind = attention_of(number)
        image = film(number, urgent=kind == "urgent", negative=kind == "not_read", seed=number % 8)
        (folder / f"{number}.dcm").write_bytes(image)
    orthanc, channel, port, chance = Orthanc(folder / "orthanc"), Channel(hook), free_port(), random.Random(0)
    settings = {
        "MAGDA_DATABASE": server.new_database() if server else str(folder / "worklist.db"),
        "MAGDA_ALERTS": hook.channel,
        "MAGDA_ALERT_MINUTES": "600",
        "MAGDA_DICOM_PORT": str(port),
        "MAGDA_DICOM_SENDERS": "CR1",
        "MAGDA_PACS": f"ORTHANC@127.0.0.1:{orthanc.dicom_port}",
        "MAGDA_SPOOL": str(folder / "spool"),
        "MAGDA_SETTLE_SECONDS": "0.2",
    }
    acknowledged = []

    def listening():
        return running([sys.executable, "-c", LISTEN], lambda: accepts(port), settings, stderr=subprocess.DEVNULL)

    def spooled():
        return Counter(entry.state for entry in Spool(folder / "spool").entries())

    def modality():
        """Sends each study until it is acknowledged, as a real one does."""
        for number in range(STUDIES):
            wait_until(lambda: storescu(port, folder / f"{number}.dcm"), PATIENCE_SECONDS, 0.2)  # noqa: B023
            acknowledged.append(number)

    with ThreadPoolExecutor(1) as pool, ExitStack() as pacs, ExitStack() as outage:
        pacs.enter_context(orthanc.running())
        sending = pool.submit(modality)
        for kill in range(KILLS):
            if kill == 1:
                outage.enter_context(channel.stopped())
            if kill == 3:
                pacs.close()
                outage.close()
            if kill == 5 and server:
                outage.enter_context(server.stopped())
            if kill == 6:
                pacs.enter_context(orthanc.running())
            if kill == 8:
                outage.close()
            with listening() as listener:
                # By progress and not by the clock, so that the kills are spread over the studies on any machine.
                due = (kill + 1) * STUDIES // (KILLS + 1)
                wait_until(lambda: len(acknowledged) >= due, PATIENCE_SECONDS, 0.2)  # noqa: B023
                time.sleep(chance.uniform(0, 1))
                listener.kill()
            print(f"Kill {kill + 1}: {len(acknowledged)} acknowledged; in the spool: {dict(spooled())}", flush=True)
        with listening(), closing(Database(SecretStr(settings["MAGDA_DATABASE"]))) as database:
            sending.result()
            wait_until(lambda: spooled().keys() <= {"failed"}, PATIENCE_SECONDS, pause=1)
            entries = page(database, limit=2 * STUDIES).studies
            waking = [entry.id for entry in entries if entry.attention != "none"]
            wait_until(lambda: all(map(channel.times_told, waking)), 180, pause=1)
        results = Counter((each.StudyInstanceUID, each.Modality) for each in orthanc.results())

    expected = {f"1.2.{number}": attention_of(number) for number in range(STUDIES)}
    assert sorted((entry.study.uid, entry.attention) for entry in entries) == sorted(expected.items())
    assert results == {(uid, modality): 1 for uid, kind in expected.items() for modality in RESULTS[kind]}
    twice = sum(channel.times_told(study_id) > 1 for study_id in waking)
    outages = sum("database cannot be used" in message for message in channel.taken)
    print(f"Each of {STUDIES} studies has exactly one entry, and its results once: {dict(Counter(expected.values()))}.")
    print(f"All {len(waking)} alerts came, {twice} of them twice. Messages that the database was down: {outages}.")


if __name__ == "__main__":
    on_sqlite = sys.argv[1:] == ["sqlite"]
    with (
        TemporaryDirectory() as scratch,
        webhook() as hook,
        nullcontext() if on_sqlite else running_postgresql() as server,
    ):
        main(Path(scratch), hook, server)
