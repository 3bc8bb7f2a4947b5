"""One study as the service holds it, and the checks that its history and prior image are this patient's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from magda.errors import InputError
from magda.history.events import History, Unread
from magda.history.times import Moment, dicom_moment
from magda.imaging.radiograph import Radiograph
from magda.imaging.study import StudyImage, check_one_patient
from magda.tools.measured import MeasuredStudy


@dataclass(frozen=True)
class Study:
    """The agents see only `measured` and `history`. The images are for what the report shows and is filed under."""

    images: Sequence[StudyImage]
    measured: MeasuredStudy
    history: History | None = None
    prior: StudyImage | None = None

    @property
    def used_images(self) -> list[StudyImage]:
        return [image for image in self.images if image.used]

    @property
    def films(self) -> list[Radiograph]:
        """All that were sent, and first those that were read."""
        return [image.radiograph for image in sorted(self.images, key=lambda image: not image.used)]


def taken_at(film: Radiograph) -> Moment | None:
    return dicom_moment(film.tag("StudyDate"), film.tag("StudyTime"), film.tag("TimezoneOffsetFromUTC"))


def check_patient(images: Sequence[StudyImage], history: History) -> None:
    patients = {image.radiograph.tag("PatientID").casefold() for image in images} - {""}
    if patients and history.patient_ids and not patients & {name.strip().casefold() for name in history.patient_ids}:
        raise InputError(
            "The history names another patient than the image's PatientID. "
            "If it is the same person, add a Patient resource with that identifier."
        )


def history_for(images: Sequence[StudyImage], history: History, study_time: Moment | None) -> History:
    """The history, checked to be this patient's, with the study's time from wherever it is stated."""
    check_patient(images, history)
    if study_time and history.study_time and study_time != history.study_time:
        raise InputError("The history gives another study_time than the request. Give it once.")
    times = (taken_at(image.radiograph) for image in sorted(images, key=lambda image: not image.used))
    history = replace(history, study_time=study_time or history.study_time or next(filter(None, times), None))
    return _without_coarse_dates(history) if history.exported else history


def _without_coarse_dates(history: History) -> History:
    """A record of the study's own day, month or year may be the study's own report."""
    if not (now := history.study_time):
        return history
    placed, coarse = [], []
    for event in history.events:
        if event.time.whole_day and event.time.is_before(now) is None:
            coarse.append(event)
        else:
            placed.append(event)
    return replace(
        history,
        events=placed,
        unread=history.unread + (Unread.DATE_TOO_COARSE,) * len(coarse),
        lacks_reports=history.lacks_reports or any(event.kind == "report" for event in coarse),
    )


def check_prior(current: Sequence[StudyImage], prior: Radiograph) -> None:
    check_one_patient([*(image.radiograph for image in current), prior])
    film = next(image.radiograph for image in current if image.used)
    issuers = {each.tag("IssuerOfPatientID").casefold() for each in (film, prior)} - {""}
    if len(issuers) > 1:
        raise InputError("The prior image's IssuerOfPatientID differs, so its PatientID may be another patient's.")
    now, then = taken_at(film), taken_at(prior)
    if now and then and _is_after(then, now):
        raise InputError("The prior image was taken after the study. Swap the two.")


def _is_after(then: Moment, now: Moment) -> bool:
    if then.start.tzinfo and now.start.tzinfo:
        return then.start > now.start
    # Without both zones, the two are taken to share the hospital's clock.
    return then.start.replace(tzinfo=None) > now.span(then)[1].replace(tzinfo=None)
