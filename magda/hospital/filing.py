"""Move the listener's readings from its spool into the worklist. While the database is down, they wait."""

import logging
import time

from magda.errors import UnavailableError
from magda.hospital.spool import Spool
from magda.worklist.intake import add
from magda.worklist.reading import Reading
from magda.worklist.worklist import Worklist

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5


class Filing:
    def __init__(self, spool: Spool, worklist: Worklist) -> None:
        self._spool, self._worklist = spool, worklist
        self._retry_at, self._last_error = 0.0, ""

    def file_waiting(self) -> None:
        """In the order of their making. One that is filed again after a crash changes nothing."""
        if time.monotonic() < self._retry_at or not (waiting := self._spool.readings()):
            return
        stuck: dict[str, str] = {}  # the reason, by study
        try:
            self._worklist.database.check()
        except UnavailableError as error:
            stuck = {reading.study: str(error) for reading in waiting}
        for reading in waiting:
            if reading.study not in stuck and (reason := self._file(reading.number)):
                stuck[reading.study] = reason

        if any(reading.wakes and reading.study in stuck for reading in waiting):
            self._worklist.upkeep.alert_is_stuck.set()
        else:
            self._worklist.upkeep.alert_is_stuck.clear()
        error_now = next(iter(stuck.values()), "")
        if error_now and error_now != self._last_error:
            logger.warning("Studies wait in the spool, and are not in the worklist yet. %s", error_now)
        self._last_error = error_now
        if stuck:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            self._spool.unfiled(stuck)

    def _file(self, number: int) -> str | None:
        """Why it could not be filed, if so."""
        data = self._spool.reading(number)
        try:
            add(self._worklist.database, Reading.model_validate_json(data))
        except UnavailableError as error:
            return str(error)
        except Exception as error:  # It must not hold up the others, and its message may quote a patient's data.
            return f"magda failed ({type(error).__name__})."
        self._spool.filed(number)
        return None
