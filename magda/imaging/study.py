"""The images of one request: decoded, of one study, and sorted into views to read and views to set aside."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from magda import limits
from magda.errors import InputError, LimitError, NotAChestFilmError
from magda.imaging.gate import Gate
from magda.imaging.radiograph import Radiograph
from magda.imaging.reader import readings, unread


@dataclass(frozen=True)
class StudyImage:
    number: int  # counts the request's images from 1
    radiograph: Radiograph
    objection: str | None
    used: bool


def admit(
    images: Sequence[bytes], gate: Gate, override_gate: bool = False, *, one_study: bool = True
) -> list[StudyImage]:
    """At least one of the images is used. `one_study` is false for the films of a whole stay."""
    if not images:
        raise InputError("There is no image. Send a frontal chest radiograph.")
    if len(images) > limits.IMAGES:
        raise LimitError(f"There are {len(images)} images; the limit is {limits.IMAGES} views of one study.")
    views = []
    for number, data in enumerate(images, 1):
        try:
            radiograph, objection = _best_reading(data, gate)
            views.append(StudyImage(number, radiograph, objection, used=override_gate or not objection))
        except InputError as error:
            if len(images) == 1:
                raise
            if not isinstance(error, NotAChestFilmError):  # A damaged file may be the frontal that shows the disease.
                raise type(error)(f"Image {number}: {error}") from None
            views.append(StudyImage(number, unread(data), _as_objection(error), used=False))
    radiographs = [view.radiograph for view in views]
    check_one_patient(radiographs)
    if one_study:
        _check_one_study(radiographs)
    if not any(view.used for view in views):
        raise NotAChestFilmError(_refusal(views))
    return views


def _best_reading(data: bytes, gate: Gate) -> tuple[Radiograph, str | None]:
    """The first reading that looks like a chest film, or else the first of all, with the gate's objection to it."""
    candidates = readings(data)
    first = next(candidates)
    objection = gate.objection(first)
    if objection and gate.objection_of_pixels(first):
        for other in candidates:
            if not gate.objection_of_pixels(other):
                return other, gate.objection(other)
    return first, objection


def _as_objection(error: InputError) -> str:
    """The cause without the remedy, as a clause."""
    cause = str(error).split(". ")[0]
    return cause[0].lower() + cause[1:]


def _refusal(views: list[StudyImage]) -> str:
    subjects = [f"Image {view.number}" for view in views] if len(views) > 1 else ["The image"]
    reasons = [f"{subject} was refused: {view.objection}." for subject, view in zip(subjects, views, strict=True)]
    are_small = [min(view.radiograph.size) < limits.SHORTEST_SIDE for view in views]
    remedies = []
    if any(are_small):  # Overriding the gate would give verdicts that the small size has changed.
        remedies.append("Export the film again at its full size: enlarging a small copy brings no detail back.")
    if not all(are_small):
        remedies.append("Send an upright frontal chest radiograph or, if it is one, override the gate.")
    return " ".join(reasons + remedies)


def _check_one_study(radiographs: Sequence[Radiograph]) -> None:
    if keyword := _telling_studies_apart(radiographs):
        raise InputError(
            f"The images are of different studies: their {keyword} differs. "
            "Send one study's views, and an earlier film as prior_image."
        )


def _telling_studies_apart(radiographs: Sequence[Radiograph]) -> str | None:
    """The tag that shows more than one study, if any does."""
    uids = {film.tag("StudyInstanceUID") for film in radiographs}
    if len(uids - {""}) > 1:
        return "StudyInstanceUID"
    # Under one UID, a study may run past midnight and serve two orders. Anonymisers reuse UIDs, so dates still count.
    share_a_uid = "" not in uids
    days = {day for film in radiographs if (day := _study_day(film))}
    if days and max(days) - min(days) > (1 if share_a_uid else 0):
        return "StudyDate"
    accessions = {film.tag("AccessionNumber").casefold() for film in radiographs}
    if not share_a_uid and len(accessions - {""}) > 1:
        return "AccessionNumber"
    return None


def _study_day(film: Radiograph) -> int | None:
    digits = re.sub(r"\D", "", film.tag("StudyDate"))  # Old equipment writes 2025.03.14.
    try:
        return date.fromisoformat(digits).toordinal()
    except ValueError:
        return None


def check_one_patient(radiographs: Sequence[Radiograph]) -> None:
    for keyword in ("PatientID", "PatientName", "PatientBirthDate"):
        values = {" ".join(film.tag(keyword).casefold().replace("^", " ").split()) for film in radiographs}
        if len(values - {""}) > 1:
            raise InputError(
                f"The images are of different patients: their {keyword} differs. Send one patient's study."
            )
