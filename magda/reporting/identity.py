"""Whose study a report is of, as its DICOM tags state it."""

import hashlib
from collections.abc import Sequence

from magda.imaging.radiograph import Radiograph
from magda.reporting.report import Patient, StudyIdentity
from magda.storage import digest
from magda.study import taken_at

LONGEST_VALUE = 200  # More than DICOM allows any of these tags
ID_LENGTH = 32


def patient_of(films: Sequence[Radiograph]) -> Patient | None:
    patient = Patient(id=_stated(films, "PatientID"), name=_stated(films, "PatientName"))
    return patient if patient.id or patient.name else None


def study_of(films: Sequence[Radiograph]) -> StudyIdentity | None:
    taken = next(filter(None, map(taken_at, films)), None)
    study = StudyIdentity(
        uid=_stated(films, "StudyInstanceUID"),
        time=str(taken) if taken else None,
        accession=_stated(films, "AccessionNumber"),
    )
    return study if study.uid or study.time or study.accession else None


def id_of(films: Sequence[Radiograph]) -> str:
    """The same for the same study, wherever and whenever it is read.

    The patient is part of it, since anonymisers reuse UIDs. Without a UID, only the pixels tell one study from another.
    """
    patient = _stated(films, "PatientID") or _stated(films, "PatientName") or ""
    study = _stated(films, "StudyInstanceUID") or sorted(map(picture_digest, films))
    return digest([patient.casefold(), study])[:ID_LENGTH]


def picture_digest(film: Radiograph) -> str:
    return hashlib.sha256(film.thumbnail.tobytes()).hexdigest()


def _stated(films: Sequence[Radiograph], keyword: str) -> str | None:
    values = (film.tag(keyword).strip("^ ")[:LONGEST_VALUE] for film in films)
    return next(filter(None, values), None)
