"""All that is stored of one attempt to read a study. It is plain data, so it can wait in the listener's spool."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from math import ceil
from typing import Literal

from pydantic import BaseModel, ConfigDict

from magda import limits
from magda.errors import InputError
from magda.history.body_parts import is_other_body_part
from magda.imaging.radiograph import Radiograph
from magda.imaging.reader import read_radiograph, unread
from magda.reporting.identity import ID_LENGTH, id_of, patient_of, picture_digest, study_of
from magda.reporting.report import Patient, Report, StudyIdentity, View
from magda.storage import digest
from magda.study import Study
from magda.worklist.drift import Ranks
from magda.worklist.entries import NotRead
from magda.worklist.measurements import pack
from magda.worklist.patients import identity_of
from magda.worklist.triage import Triage, not_read, triage
from magda.worklist.verdicts import StoredVerdict, verdicts_in

PREVIEW_SIDE = 1024
PREVIEW_QUALITY = 85


class Reading(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    format: Literal[1] = 1
    study_id: str
    key: str  # the same for a reading that says nothing new
    read_at: datetime
    patient: Patient | None
    study: StudyIdentity | None
    identity: dict[str, str]
    images: list[str]  # a digest of each, in the order of their numbers
    triage: Triage
    impression: str
    report: bytes  # a `Report` or a `NotRead`, as compressed JSON
    previews: dict[int, bytes] = {}  # JPEGs, by the view's number
    refused_by_gate: bool = False
    verdicts: dict[str, StoredVerdict] = {}
    digests: dict[str, str] = {}
    measurements: bytes | None = None
    ranks: Ranks | None = None


def reading_of(report: Report, study: Study, digests: Mapping[str, str], ranks: Ranks | None) -> Reading:
    """What the gate objected to is no film to compare with or to calibrate on, so its measurements are not kept."""
    assert report.id and report.read_at
    images = [picture_digest(image.radiograph) for image in study.images]
    verdicts = verdicts_in(report)
    is_sound = not any(image.objection for image in study.used_images)
    without_previews = report.model_copy(update={"views": [_without_preview(view) for view in report.views]})
    return Reading(
        study_id=report.id,
        key=digest(
            [sorted(images), dict(digests), report.provenance.plan_digest, verdicts, report.impression, *_names(report)]
        ),
        read_at=report.read_at,
        patient=report.patient,
        study=report.study,
        identity=identity_in(study.films),
        images=images,
        triage=triage(report),
        impression=report.impression,
        report=_compressed(without_previews),
        previews={image.number: _jpeg(image.radiograph) for image in study.images},
        verdicts=verdicts,
        digests=dict(digests),
        measurements=pack(study.measured.views) if is_sound else None,
        ranks=ranks if is_sound else None,
    )


def refusal_of(files: Sequence[bytes], reason: str, refused_by_gate: bool = False) -> Reading:
    """Only what the gate refused is decoded again, since any other file may be what brought magda down."""
    files = files[: limits.IMAGES]
    images = [hashlib.sha256(data).hexdigest() for data in files]
    decoded = _decodable(files) if refused_by_gate else {}
    films = [decoded.get(number) or unread(data) for number, data in enumerate(files, 1)]
    study = study_of(films)
    is_known_by_content = (study and study.uid) or len(decoded) == len(files)
    refusal = NotRead(
        id=id_of(films) if is_known_by_content else digest(sorted(images))[:ID_LENGTH],
        impression=f"Not read. {reason}",
        reason=reason,
        read_at=datetime.now(UTC),
        patient=patient_of(films),
        study=study,
        views=[
            View(number=number, width=film.size[0], height=film.size[1], region=None, objection="it was not read")
            for number, film in decoded.items()
        ],
    )
    # A PACS may forward every radiograph, and nobody is to be woken for a knee.
    is_of_other_part = all(is_other_body_part(film.tag("BodyPartExamined")) for film in films)
    return Reading(
        study_id=refusal.id,
        key=digest([sorted(images), reason]),
        read_at=refusal.read_at,
        patient=refusal.patient,
        study=study,
        identity=identity_in(films),
        images=images,
        triage=not_read(wakes=not (refused_by_gate and is_of_other_part)),
        impression=refusal.impression,
        report=_compressed(refusal),
        previews={number: _jpeg(film) for number, film in decoded.items()},
        refused_by_gate=refused_by_gate,
    )


def identity_in(films: Sequence[Radiograph]) -> dict[str, str]:
    """Empty where no film has a patient's id, or its tags cannot be parsed. Such a study has no prior."""
    for film in films:
        if film.tags is not None and film.tag("PatientID"):
            with suppress(Exception):  # pydicom parses a value when it is first read, and fails in many ways.
                return identity_of(film.tags)
    return {}


def _decodable(files: Sequence[bytes]) -> dict[int, Radiograph]:
    films = {}
    for number, data in enumerate(files, 1):
        with suppress(InputError):
            films[number] = read_radiograph(data)
    return films


def _without_preview(view: View) -> View:
    return view.model_copy(update={"preview": None})


def _compressed(report: Report | NotRead) -> bytes:
    return zlib.compress(report.model_dump_json().encode(), 1)


def _jpeg(film: Radiograph) -> bytes:
    """Shrunk by a whole factor, which is many times quicker than to an exact size."""
    picture = film.stored_picture
    if (factor := ceil(max(picture.size) / PREVIEW_SIDE)) > 1:
        picture = picture.reduce(factor)
    picture.save(data := BytesIO(), "JPEG", quality=PREVIEW_QUALITY)
    return data.getvalue()


def _names(report: Report) -> list[str | None]:
    """These can be corrected, and the study then sent again."""
    return [report.patient.name if report.patient else None, report.study.accession if report.study else None]
