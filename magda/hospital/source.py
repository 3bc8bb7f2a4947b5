"""A source image's identity, made fit to be copied into a new DICOM object or a FHIR resource."""

import re
import warnings
from copy import deepcopy
from datetime import datetime
from io import BytesIO
from typing import Any

from pydicom import Dataset, uid

from magda import __version__
from magda.history.times import DICOM_ZONE
from magda.imaging.radiograph import Radiograph
from magda.reporting.report import Report
from magda.study import Study
from magda.verdicts import Verdict

MANUFACTURER = "magda"
# SNOMED CT's code and name for each verdict
VERDICT_CODES = {
    Verdict.PRESENT: ("52101004", "Present"),
    Verdict.ABSENT: ("260415000", "Not detected"),
    Verdict.UNDETERMINED: ("82334004", "Indeterminate"),
}
UID = r"(?=.{1,64}$)\d+(\.\d+)+"
# Type 2 tags must exist. A value that does not fit its pattern is left empty, as anonymisers write anything there.
COPIED = {
    "PatientID": r"[^\\]{1,64}",
    "IssuerOfPatientID": r"[^\\]{1,64}",
    "PatientName": r"[^\\=]{0,64}(=[^\\=]{0,64}){0,2}",
    "PatientBirthDate": (DATE := r"(1[89]|2\d)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"),
    "PatientSex": "[MFO]",
    "StudyID": r"[^\\]{1,16}",
    "StudyDate": DATE,
    "StudyTime": r"([01]\d|2[0-3])([0-5]\d([0-5]\d(\.\d{1,6})?)?)?",
    "TimezoneOffsetFromUTC": DICOM_ZONE,
    "AccessionNumber": r"[^\\]{1,16}",
    "ReferringPhysicianName": r"[^\\=]{0,64}(=[^\\=]{0,64}){0,2}",
}

# highdicom warns about names without a caret by quoting them.
warnings.filterwarnings("ignore", "(?s)The string .* is unlikely to represent")


def is_uid(text: str) -> bool:
    return bool(re.fullmatch(UID, text, re.A))


def sources(study: Study) -> dict[int, Dataset]:
    """By view number. An image that was not DICOM is given new UIDs, in the study of one that was."""
    films = {image.number: image.radiograph for image in study.used_images}
    lead = next((film for film in films.values() if film.tags is not None), next(iter(films.values())))
    identity = _identity(lead)
    return {number: _source(film, identity) for number, film in films.items()}


def source_of(film: Radiograph) -> Dataset:
    return _source(film, _identity(film))


def _identity(lead: Radiograph) -> Dataset:
    identity = Dataset()
    identity.SpecificCharacterSet = "ISO_IR 192"  # pydicom has decoded the names, and UTF-8 can hold any of them.
    for keyword, pattern in COPIED.items():
        setattr(identity, keyword, lead.tag(keyword) if re.fullmatch(pattern, lead.tag(keyword), re.A) else "")
    for keyword in ("IssuerOfPatientID", "TimezoneOffsetFromUTC"):  # These may be left out.
        if not identity.get(keyword):
            delattr(identity, keyword)
    identity.StudyInstanceUID = _uid(lead, "StudyInstanceUID")
    return identity


def _source(film: Radiograph, identity: Dataset) -> Dataset:
    source = Dataset()
    source.update(identity)
    source.SOPClassUID = _uid(film, "SOPClassUID", uid.SecondaryCaptureImageStorage)
    source.SOPInstanceUID, source.SeriesInstanceUID = _uid(film, "SOPInstanceUID"), _uid(film, "SeriesInstanceUID")
    source.Modality = film.tag("Modality") if re.fullmatch("[A-Z]{2,8}", film.tag("Modality")) else "OT"
    source.Columns, source.Rows = film.size
    return source


def with_known_class(source: Dataset) -> Dataset:
    """highdicom copies the patient and study only from a class that it knows, which a vendor's own is not."""
    known = deepcopy(source)
    known.SOPClassUID = uid.SecondaryCaptureImageStorage
    return known


def _uid(film: Radiograph, keyword: str, default: str = "") -> str:
    return film.tag(keyword) if is_uid(film.tag(keyword)) else default or new_uid()


def new_uid() -> str:
    return uid.generate_uid(prefix=None)


def with_urgency(description: str, report: Report) -> str:
    """The urgency comes first, since a PACS's list of series cuts descriptions short."""
    return f"{report.urgency.upper()}: {description}" if report.urgency else description


def new_series(number: int, description: str) -> dict[str, Any]:
    """highdicom's arguments for one of magda's results, alone in a series of its own."""
    return {
        "series_instance_uid": new_uid(),
        "series_number": number,
        "series_description": description,
        "sop_instance_uid": new_uid(),
        "instance_number": 1,
        "specific_character_set": "ISO_IR 192",
        "manufacturer": MANUFACTURER,
        "manufacturer_model_name": "magda",
        "software_versions": __version__,
    }


def as_file(dataset: Dataset, source: Dataset) -> bytes:
    if zone := source.get("TimezoneOffsetFromUTC"):
        _move_to_zone(dataset, zone)
    dataset.SpecificCharacterSet = "ISO_IR 192"
    dataset.save_as(file := BytesIO(), enforce_file_format=True)
    return file.getvalue()


def _move_to_zone(dataset: Dataset, zone: str) -> None:
    """The zone holds for every time in an object (PS3.3 C.12.1), so for those of its making too."""
    dataset.TimezoneOffsetFromUTC = zone
    now = datetime.now(datetime.strptime(zone, "%z").tzinfo)
    for name in ("InstanceCreation", "Content", "Series"):
        if f"{name}Date" in dataset:
            setattr(dataset, f"{name}Date", now.strftime("%Y%m%d"))
            setattr(dataset, f"{name}Time", now.strftime("%H%M%S"))
    if "DateOfSecondaryCapture" in dataset:
        dataset.DateOfSecondaryCapture, dataset.TimeOfSecondaryCapture = now.strftime("%Y%m%d %H%M%S").split()
