"""What goes on in the background of `serve` and `listen`: alerts are sent, and old entries expire."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread

from magda.errors import MagdaError
from magda.worklist.actions import expire
from magda.worklist.alerts import Channel
from magda.worklist.database import Database

logger = logging.getLogger(__name__)

ALERT_POLL_SECONDS = 1.0
EXPIRY_POLL_SECONDS = 600.0
OUTAGE_SECONDS = 60.0  # A database that restarts within this time wakes nobody.


class Upkeep:
    def __init__(self, database: Database, channels: Sequence[Channel], keep_days: float) -> None:
        self._database, self._channels, self._keep_seconds = database, channels, keep_days * 86_400
        self._stopping = Event()
        # Set while a study that would wake someone cannot be stored
        self.alert_is_stuck = Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Each channel has a thread, so that one that hangs delays no other."""
        self._stopping.clear()
        threads = [Thread(target=self._expire, daemon=True)]
        threads += [Thread(target=self._alert, args=(channel,), daemon=True) for channel in self._channels]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            for thread in threads:
                thread.join()

    def _alert(self, channel: Channel) -> None:
        last_worked, was_working = time.monotonic(), True
        while True:
            was_working = self._drain(partial(channel.send_due, self._database), "Alerts wait", log=was_working)
            if was_working:
                last_worked = time.monotonic()
            if self.alert_is_stuck.is_set() or time.monotonic() - last_worked > OUTAGE_SECONDS:
                channel.tell_of_outage()
            if self._stopping.wait(ALERT_POLL_SECONDS):
                return

    def _expire(self) -> None:
        while True:
            self._drain(lambda: expire(self._database, time.time() - self._keep_seconds), "Old entries stay for now")
            if self._stopping.wait(EXPIRY_POLL_SECONDS):
                return

    def _drain(self, step: Callable[[], int], consequence: str, log: bool = True) -> bool:
        """Repeats the step until it finds nothing to do. False if it failed."""
        try:
            while step() and not self._stopping.is_set():
                pass
        except Exception as error:  # Whatever it is, it must not end the thread.
            if log:
                logger.warning("%s. %s", consequence, error if isinstance(error, MagdaError) else type(error).__name__)
            return False
        return True
