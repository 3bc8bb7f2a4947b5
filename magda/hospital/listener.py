"""Gather each study that arrives, diagnose it, and deliver the results."""

import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from io import BytesIO
from threading import Event, Thread

from pydicom import dcmread

from magda import limits
from magda.agents.screening.routed import uncalibrated
from magda.errors import InputError, MagdaError, NotAChestFilmError, SetupError, UnavailableError
from magda.hospital import cstore
from magda.hospital.capture import secondary_capture
from magda.hospital.dicomweb import EarlierStudies, Pacs
from magda.hospital.filing import Filing
from magda.hospital.not_read import not_read_capture
from magda.hospital.spool import CRASHED, Listing, Outcome, Spool
from magda.hospital.structured_report import structured_report
from magda.service import Magda
from magda.study import Study
from magda.verdicts import Verdict
from magda.worklist import open_worklist
from magda.worklist.reading import Reading, refusal_of

logger = logging.getLogger(__name__)

POLL_SECONDS, LONGEST_PAUSE_SECONDS = 0.2, 30
# With the pauses between them, half a minute.
ARCHIVE_TRIES = 5
# A study that must still wait after this try, at about a minute, is listed as not read.
LATE_TRY = 6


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
        self._resend_pause, self._resend_at = POLL_SECONDS, 0.0
        self._worklist = open_worklist(magda)
        self._filing = Filing(self.spool, self._worklist) if self._worklist else None

    def run(self) -> None:
        """Until `stopping` is set."""
        if self._worklist:
            with suppress(UnavailableError):  # Films are still read while it is down; a wrong setting stops the start.
                self._worklist.database.check()
        if self.spool.recover(partial(self._not_read, reason=CRASHED)):
            logger.warning("A study failed; `magda spool` shows which. %s", CRASHED)
        server = cstore.start_receiver(self._settings, self.spool)
        logger.info("magda is listening as %s on %s:%d", self._settings.ae_title, *server.server_address[:2])
        couriers = [Thread(target=self._repeat, args=(step,)) for step in (self.deliver, self.file_readings)]
        for courier in couriers:
            courier.start()
        try:
            with self._worklist.upkeep.running() if self._worklist else nullcontext():
                # After a restart, senders get the same time to finish a study as after any other image.
                self.stopping.wait(self._settings.settle_seconds)
                self._repeat(self.diagnose_settled)
        finally:
            self.stopping.set()
            server.ae.shutdown()
            for courier in couriers:
                courier.join()

    def file_readings(self) -> None:
        if self._filing:
            self._filing.file_waiting()

    def deliver(self) -> None:
        """A result that is sent again after a crash has the same UID, so the PACS keeps one.

        After a failure only the results that have failed must wait. A new one goes at once.
        """
        while not self.stopping.is_set():
            result = self.spool.next_result(untried_only=time.monotonic() < self._resend_at)
            if not result:
                return
            number, data = result
            try:
                self._send(data)
            except Exception as error:  # Whatever it is, it must not end the thread that delivers.
                self.spool.undelivered(number, _reason(error))
                self._resend_pause = min(2 * self._resend_pause, LONGEST_PAUSE_SECONDS)
                self._resend_at = time.monotonic() + self._resend_pause
                logger.warning("%s Trying again in %.0f s.", _reason(error), self._resend_pause)
            else:
                self.spool.delivered(number)
                self._resend_pause = POLL_SECONDS

    def diagnose_settled(self) -> None:
        """Each study that is due ends as results, as failed, or as postponed. None stops those behind it."""
        while not self.stopping.is_set():
            began = time.time()
            study = self.spool.next_study(settled_before=began - self._settings.settle_seconds)
            if not study:
                return
            tries = self.spool.begin(study)
            try:
                self._diagnose(study, wait_for_archive=tries < ARCHIVE_TRIES)
            except (UnavailableError, sqlite3.Error) as error:
                logger.warning("A study must wait; `magda spool` shows which. %s", _reason(error))
                late = self._not_read(study, f"It will be tried again. {_reason(error)}") if tries == LATE_TRY else None
                self.spool.postpone(study, _reason(error), Outcome(listing=late.listing) if late else None)
            except Exception as error:
                logger.warning("A study failed; `magda spool` shows which. %s", _reason(error))
                outcome = self._not_read(study, _reason(error), isinstance(error, NotAChestFilmError))
                self.spool.fail(study, _reason(error), began, outcome)

    def _repeat(self, step: Callable[[], None]) -> None:
        pause = POLL_SECONDS
        while not self.stopping.wait(pause):
            try:
                step()
                pause = POLL_SECONDS
            except (OSError, sqlite3.Error) as error:
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
                logger.warning("The spool cannot be used (%s). Trying again in %.0f s.", error, pause)

    def _diagnose(self, study: str, wait_for_archive: bool) -> None:
        images = self.spool.images(study, limits.IMAGES + 1)
        set_aside: dict[str, str] = {}
        try:
            outcome = self._results(list(images.values()), wait_for_archive)
        except UnavailableError:
            raise
        except Exception:
            if len(images) == 1:
                raise
            images, set_aside = self._sort_out(study)
            if not (images and set_aside):
                raise
            notices = [f"Objects of this study set aside: {n}. {why}" for why, n in Counter(set_aside.values()).items()]
            outcome = self._results(list(images.values()), wait_for_archive, notices)
            logger.warning("A study was read without some of its objects; `magda spool` shows which.")
        failures = {key: f"Set aside; the rest of the study was read. {why}" for key, why in set_aside.items()}
        self.spool.finish(study, list(images), outcome.results, failures, outcome.listing)

    def _sort_out(self, study: str) -> tuple[dict[str, bytes], dict[str, str]]:
        """The objects that can be read on their own, and why each other one cannot."""
        films, set_aside = {}, {}
        for key, data in self.spool.each_image(study):
            try:
                self._magda.measure(data, self._method)
            except UnavailableError:
                raise
            except Exception as error:
                set_aside[key] = _reason(error)
            else:
                films[key] = data
            if len(films) > limits.IMAGES:  # The study will be refused, so no more need be held.
                break
        return films, set_aside

    def _results(self, images: list[bytes], wait_for_archive: bool = True, notices: Sequence[str] = ()) -> Outcome:
        earlier = self._earlier(images, wait_for_archive)
        study = self._measure(images, earlier)
        report = (self._worklist or self._magda).interpret(study, self._plan, self._method, heat_maps=True)
        has_no_verdict = all(diagnosis.verdict is Verdict.UNDETERMINED for diagnosis in report.diagnoses)
        if has_no_verdict and self._method.asks_llm and report.urgency != "urgent":  # Only an LLM may do better later.
            raise UnavailableError("No verdict was reached. Is the LLM server down?")
        report = report.model_copy(update={"notices": [*report.notices, *notices, *earlier.notices]})
        results = [structured_report(report, study), secondary_capture(report, study)]
        if not self._worklist:
            return Outcome(results)
        return Outcome(results, _listing(self._worklist.reading_of(report, study, self._method)))

    def _not_read(self, study: str, reason: str, refused_by_gate: bool = False) -> Outcome:
        """Whatever goes wrong with one of the two, the other is told and the study is failed."""
        images, outcome = self.spool.images(study, limits.IMAGES), Outcome()
        with _logged("The PACS is not told of a study that was not read."):
            outcome = Outcome([not_read_capture(next(iter(images.values())), list(images), reason)])
        if self._worklist:
            with _logged("The worklist is not told of a study that was not read."):
                refusal = refusal_of(list(images.values()), reason, refused_by_gate)
                outcome = outcome._replace(listing=_listing(refusal))
        return outcome

    def _earlier(self, images: list[bytes], wait_for_archive: bool) -> EarlierStudies:
        """A film may be urgent, so in the end it is read without them."""
        if not self._web:
            return EarlierStudies()
        views = [dcmread(BytesIO(image), stop_before_pixels=True) for image in images]
        try:
            return self._web.earlier(max(views, key=lambda tags: bool(tags.get("PatientID") and tags.get("StudyDate"))))
        except (UnavailableError, InputError) as error:
            if wait_for_archive and isinstance(error, UnavailableError):
                raise
            return EarlierStudies(notices=[f"The patient's earlier studies could not be searched. {error}"])

    def _measure(self, images: list[bytes], earlier: EarlierStudies) -> Study:
        for image in earlier.images:
            with suppress(InputError):  # An earlier study has laterals and other body parts too.
                return self._magda.measure(images, self._method, history=earlier.history, prior_image=image)
        return self._magda.measure(images, self._method, history=earlier.history)

    def _check_calibrated(self) -> None:
        diseases = self._magda.route(self._plan, self._method)
        lacking = uncalibrated(diseases, accept_validated_findings=self._knows_the_sites_films())
        if lacking or not any(disease.can_be_judged for disease in diseases) or self._method.screening.asks_llm:
            names = ", ".join(lacking or [disease.planned.name for disease in diseases])
            raise SetupError(
                f"magda writes to a PACS only with calibrated thresholds, and has none for {names}. "
                "Run `magda calibrate`, or choose other --guidelines."
            )

    def _knows_the_sites_films(self) -> bool:
        """A threshold that flags nearly every film would do so for any disease that shares its finding."""
        if not self._settings.calibration:
            return False
        own = self._magda.calibrations[0]
        return bool(own.normal_films) and not any(entry.flags_nearly_all for entry in own.diseases)


def _listing(reading: Reading) -> Listing:
    return Listing(reading.model_dump_json().encode(), reading.triage.wakes)


@contextmanager
def _logged(consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.warning("%s %s", consequence, _reason(error))


def _reason(error: Exception) -> str:
    """A library's message may quote a patient's data."""
    return str(error) if isinstance(error, MagdaError) else f"magda failed ({type(error).__name__})."
