"""Gather each study that arrives, diagnose it, and deliver the results."""

import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from threading import Event, Thread

from pydicom import dcmread

from magda import limits
from magda.errors import InputError, MagdaError, SetupError, UnavailableError
from magda.hospital import cstore
from magda.hospital.capture import secondary_capture
from magda.hospital.dicomweb import EarlierStudies, Pacs
from magda.hospital.spool import Spool
from magda.hospital.structured_report import structured_report
from magda.service import Magda
from magda.study import Study
from magda.verdicts import Verdict

logger = logging.getLogger(__name__)

POLL_SECONDS, LONGEST_PAUSE_SECONDS = 0.2, 30


class Listener:
    def __init__(self, magda: Magda) -> None:
        self._magda, self._settings = magda, magda.settings
        self._method = magda.method(None)
        self._plan = magda.plan(None, self._method)
        self._check_calibrated()
        self._web = Pacs(self._settings) if self._settings.dicomweb_url else None
        if self._settings.pacs:
            self._send: Callable[[bytes], None] = partial(cstore.send, self._settings)
        elif self._web:
            self._send = self._web.store
        else:
            raise SetupError("Results have nowhere to go. Set MAGDA_PACS to TITLE@HOST:PORT, or MAGDA_DICOMWEB_URL.")
        self.spool, self.stopping = Spool(self._settings.spool), Event()

    def run(self) -> None:
        """Until `stopping` is set."""
        server = cstore.start_receiver(self._settings, self.spool)
        logger.info("magda is listening as %s on %s:%d", self._settings.ae_title, *server.server_address[:2])
        courier = Thread(target=self._repeat, args=(self._deliver,))
        courier.start()
        try:
            # After a restart, senders get the same time to finish a study as after any other image.
            self.stopping.wait(self._settings.settle_seconds)
            self._repeat(self._diagnose_settled)
        finally:
            self.stopping.set()
            server.ae.shutdown()
            courier.join()

    def _repeat(self, step: Callable[[], None]) -> None:
        pause = POLL_SECONDS
        while not self.stopping.wait(pause):
            try:
                step()
                pause = POLL_SECONDS
            except (UnavailableError, OSError, sqlite3.Error) as error:
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
                logger.warning("%s Trying again in %.0f s.", error, pause)

    def _deliver(self) -> None:
        """A result that is sent again after a crash has the same UID, so the PACS keeps one."""
        while not self.stopping.is_set() and (result := self.spool.next_result()):
            try:
                self._send(result[1])
            except MagdaError as error:
                self.spool.undelivered(result[0], str(error))
                raise UnavailableError(str(error)) from None
            self.spool.delivered(result[0])

    def _diagnose_settled(self) -> None:
        for study in self.spool.settled(before=time.time() - self._settings.settle_seconds):
            if self.stopping.is_set():
                return
            began, images = time.time(), self.spool.images(study, limits.IMAGES + 1)
            try:
                results = self._results(list(images.values()))
            except UnavailableError:
                raise
            except Exception as error:  # One study that breaks something must not stop those behind it.
                reason = str(error) if isinstance(error, MagdaError) else f"magda failed ({type(error).__name__})."
                logger.warning("A study failed; `magda spool` shows which. %s", reason)
                self.spool.fail(study, reason, began)
            else:
                self.spool.finish(study, list(images), results)

    def _results(self, images: list[bytes]) -> list[bytes]:
        study = self._measure(images)
        report = self._magda.interpret(study, self._plan, self._method, heat_maps=True)
        if all(diagnosis.verdict is Verdict.UNDETERMINED for diagnosis in report.diagnoses):
            raise UnavailableError("No verdict was reached. Is the LLM server down?")
        return [structured_report(report, study), secondary_capture(report, study)]

    def _measure(self, images: list[bytes]) -> Study:
        tags = dcmread(BytesIO(images[0]), stop_before_pixels=True)
        earlier = self._web.earlier(tags) if self._web else EarlierStudies(None, [])
        for image in earlier.images:
            with suppress(InputError):  # An earlier study has laterals and other body parts too.
                return self._magda.measure(images, self._method, history=earlier.history, prior_image=image)
        return self._magda.measure(images, self._method, history=earlier.history)

    def _check_calibrated(self) -> None:
        diseases = self._magda.route(self._plan, self._method)
        judged = [disease for disease in diseases if disease.can_be_judged]
        lacking = [disease for disease in judged if not disease.calibration]
        if lacking or not judged or self._method.screening.asks_llm:
            names = ", ".join(disease.planned.clinical_name for disease in lacking or diseases)
            raise SetupError(
                f"magda writes to a PACS only with calibrated thresholds, and has none for {names}. "
                "Run `magda calibrate`, or choose other --guidelines."
            )
