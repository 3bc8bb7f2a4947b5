"""The images of one request: decoded, of one patient, and sorted into views to read and views to set aside."""

from collections.abc import Sequence
from dataclasses import dataclass

from magda import limits
from magda.errors import InputError, LimitError, NotAChestFilmError
from magda.imaging.gate import Gate
from magda.imaging.radiograph import Radiograph
from magda.imaging.reader import read_radiograph


@dataclass(frozen=True)
class StudyImage:
    number: int  # counts the request's images from 1
    radiograph: Radiograph
    objection: str | None
    used: bool


def admit(images: Sequence[bytes], gate: Gate, override_gate: bool = False) -> list[StudyImage]:
    if not images:
        raise InputError("There is no image. Send a frontal chest radiograph.")
    if len(images) > limits.IMAGES:
        raise LimitError(f"There are {len(images)} images; the limit is {limits.IMAGES} views of one study.")
    radiographs = []
    for number, data in enumerate(images, 1):
        try:
            radiographs.append(read_radiograph(data))
        except InputError as error:
            raise type(error)(f"Image {number}: {error}" if len(images) > 1 else str(error)) from None
    check_one_patient(radiographs)
    objections = [gate.objection(radiograph) for radiograph in radiographs]
    if all(objections) and not override_gate:
        subjects = [f"Image {number}" for number in range(1, len(images) + 1)] if len(images) > 1 else ["The image"]
        reasons = " ".join(f"{subject} was refused: {why}." for subject, why in zip(subjects, objections, strict=True))
        raise NotAChestFilmError(
            f"{reasons} Send an upright frontal chest radiograph or, if it is one, override the gate."
        )
    return [
        StudyImage(number, radiograph, objection, used=override_gate or not objection)
        for number, (radiograph, objection) in enumerate(zip(radiographs, objections, strict=True), 1)
    ]


def check_one_patient(radiographs: Sequence[Radiograph]) -> None:
    for keyword in ("PatientID", "PatientName", "PatientBirthDate"):
        values = {" ".join(each.tag(keyword).casefold().replace("^", " ").split()) for each in radiographs}
        if len(values - {""}) > 1:
            raise InputError(
                f"The images are of different patients: their {keyword} differs. Send one patient's study."
            )
