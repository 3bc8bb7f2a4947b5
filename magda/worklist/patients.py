"""Whether two DICOM objects are of the same patient."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydicom import Dataset

Identity = Mapping[str, str]


def identity_of(tags: Dataset) -> dict[str, str]:
    """What it states of the patient."""
    keywords = ("IssuerOfPatientID", "PatientBirthDate", "PatientName")
    values = {keyword: str(tags.get(keyword) or "") for keyword in keywords}
    for qualifiers in tags.get("IssuerOfPatientIDQualifiersSequence") or []:
        values["UniversalEntityID"] = str(qualifiers.get("UniversalEntityID") or "")
    plain = {keyword: value.strip("^ ").casefold() for keyword, value in values.items()}
    plain["PatientID"] = str(tags.get("PatientID") or "").strip()
    return {keyword: value for keyword, value in plain.items() if value}


def can_be_searched_for(identity: Identity) -> bool:
    """An empty id matches every patient, and these characters match many."""
    return "PatientID" in identity and not set(identity["PatientID"]) & set("*?\\,")


def is_another_patient(theirs: Identity, ours: Identity) -> bool:
    """Servers may match ids loosely, and two hospitals may issue the same one."""
    if theirs.get("PatientID") != ours.get("PatientID"):
        return True
    return any(theirs[keyword] != ours[keyword] for keyword in theirs.keys() & ours.keys())


def is_same_patient(theirs: Identity, ours: Identity) -> bool:
    """Where only one of the two names an issuer, the id alone is not enough."""
    has_issuer = bool((theirs.keys() | ours.keys()) & {"IssuerOfPatientID", "UniversalEntityID"})
    shares_only_the_id = theirs.keys() & ours.keys() == {"PatientID"}
    return not is_another_patient(theirs, ours) and not (has_issuer and shares_only_the_id)
