"""Everything that is known about one study before any guideline is applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from magda.errors import InputError
from magda.history.events import History
from magda.history.times import Moment, dicom_moment
from magda.imaging.radiograph import Radiograph
from magda.imaging.study import StudyImage, check_one_patient
from magda.reporting.report import SecondOpinion
from magda.tools.encoder import Embedding

Views = list[tuple[StudyImage, Embedding]]


@dataclass(frozen=True)
class Prior:
    views: Views
    pair: Embedding | None  # the current film seen in the light of this one, where the encoder can


@dataclass(frozen=True)
class Study:
    films: list[StudyImage]
    views: Views  # the films that are read
    history: History | None = None
    prior: Prior | None = None
    opinions: Mapping[str, SecondOpinion] = field(default_factory=dict)  # by the key of a disease's name

    @property
    def radiographs(self) -> list[Radiograph]:
        return [film.radiograph for film, _ in self.views]


def taken_at(film: Radiograph) -> Moment | None:
    return dicom_moment(film.tag("StudyDate"), film.tag("StudyTime"), film.tag("TimezoneOffsetFromUTC"))


def check_patient(films: list[StudyImage], history: History) -> None:
    patients = {film.radiograph.tag("PatientID").casefold() for film in films} - {""}
    if patients and history.patient_ids and not patients & {name.strip().casefold() for name in history.patient_ids}:
        raise InputError(
            "The history names another patient than the image's PatientID. "
            "If it is the same person, add a Patient resource with that identifier."
        )


def history_for(films: list[StudyImage], history: History, study_time: Moment | None) -> History:
    """The history, checked to be this patient's, with the study's time from wherever it is stated."""
    check_patient(films, history)
    if study_time and history.study_time and study_time != history.study_time:
        raise InputError("The history gives another study_time than the request. Give it once.")
    return replace(history, study_time=study_time or history.study_time or taken_at(films[0].radiograph))


def check_prior(current: list[StudyImage], prior: Radiograph) -> None:
    check_one_patient([*(film.radiograph for film in current), prior])
    now, then = taken_at(current[0].radiograph), taken_at(prior)
    if now and then and then.start.replace(tzinfo=None) > now.span(then)[1].replace(tzinfo=None):
        raise InputError("The prior image was taken after the study. Swap the two.")
