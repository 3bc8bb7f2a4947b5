"""200 studies through a listener that is killed ten times, to an Orthanc that is down for a while.

python -m benchmarks.faults
"""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from magda.hospital.spool import Spool
from magda.imaging.phantom import phantom
from tests.support.films import dataset, written
from tests.support.pacs import Orthanc, listening, storescu
from tests.support.processes import free_port, wait_until

STUDIES, KILLS = 200, 10
PATIENCE_SECONDS = 1800


def main(folder):
    films = [dataset(np.asarray(phantom(number % 8, 320).picture), PatientID=str(number)) for number in range(STUDIES)]
    for number, film in enumerate(films):
        (folder / f"{number}.dcm").write_bytes(written(film))
    orthanc, port, chance = Orthanc(folder / "orthanc"), free_port(), random.Random(0)
    arguments = (port, folder / "spool", "--senders", "CR1", "--pacs", f"ORTHANC@127.0.0.1:{orthanc.dicom_port}")

    acknowledged = []

    def modality():
        """Sends each study until it is acknowledged, as a real one does."""
        for number in range(STUDIES):
            wait_until(lambda: storescu(port, folder / f"{number}.dcm"), PATIENCE_SECONDS, 0.2)  # noqa: B023
            acknowledged.append(number)

    with ThreadPoolExecutor(1) as pool, ExitStack() as pacs:
        pacs.enter_context(orthanc.running())
        sending = pool.submit(modality)
        for kill in range(KILLS):
            if kill == 3:
                pacs.close()
            if kill == 6:
                pacs.enter_context(orthanc.running())
            with listening(*arguments, settle_seconds=0.2) as listener:
                # By progress and not by the clock, so that the kills are spread over the studies on any machine.
                due = (kill + 1) * STUDIES // (KILLS + 1)
                wait_until(lambda: len(acknowledged) >= due, PATIENCE_SECONDS, 0.2)  # noqa: B023
                time.sleep(chance.uniform(0, 1))
                listener.kill()
            states = Counter(entry.state for entry in Spool(folder / "spool").entries())
            print(f"Kill {kill + 1}: {len(acknowledged)} acknowledged; in the spool: {dict(states)}", flush=True)
        with listening(*arguments, settle_seconds=0.2):
            sending.result()
            wait_until(lambda: not Spool(folder / "spool").entries(), PATIENCE_SECONDS, pause=1)
        results = Counter((each.StudyInstanceUID, each.Modality) for each in orthanc.results())
    assert results == {(film.StudyInstanceUID, kind): 1 for film in films for kind in ("SR", "OT")}
    print(f"Each of {STUDIES} studies has exactly one report and one overlay.")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
