"""The one configured DICOMweb server: fetching studies, finding a patient's earlier ones, and storing results."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO

import requests
from dicomweb_client import DICOMwebClient
from pydicom import Dataset, dcmread

from magda import limits
from magda.errors import InputError, LimitError, NotAllowedError, UnavailableError
from magda.history.events import Event, History
from magda.history.times import Moment, dicom_moment
from magda.hospital.source import MANUFACTURER, is_uid
from magda.settings import Settings

RADIOGRAPHS = {"CR", "DX"}
EARLIER_STUDIES = 20


@dataclass(frozen=True)
class EarlierStudies:
    history: History | None
    images: list[bytes]  # of the latest earlier study that has radiographs


class Pacs:
    def __init__(self, settings: Settings) -> None:
        if not settings.dicomweb_url:
            raise NotAllowedError("This site has no DICOMweb server (MAGDA_DICOMWEB_URL). Send the images instead.")
        session = requests.Session()
        session.trust_env, session.max_redirects = False, 0  # Only this server is ever contacted.
        if settings.dicomweb_authorization:
            session.headers["Authorization"] = settings.dicomweb_authorization.get_secret_value()
        session.verify = str(settings.dicomweb_ca) if settings.dicomweb_ca else True
        self._client = DICOMwebClient(settings.dicomweb_url.rstrip("/"), session, timeout=60)
        self._client.set_http_retry_params(retry=False)

    def radiographs(self, study_uid: str) -> list[bytes]:
        if not is_uid(study_uid):
            raise InputError("study_uid must be a DICOM UID, which is digits and dots.")
        if images := [_as_bytes(each) for each in self._instances(study_uid, RADIOGRAPHS)]:
            return images
        raise InputError("The DICOMweb server has no radiograph in a study with that UID.")

    def earlier(self, image: Dataset) -> EarlierStudies:
        """The same patient's earlier reports (from structured reports that are not ours) and radiographs."""
        patient, now = str(image.get("PatientID") or "").strip(), _taken(image)
        # An empty id matches every patient, and these characters match many.
        if not now or not patient or set(patient) & set("*?\\,"):
            return EarlierStudies(None, [])
        with _reaching():
            found = self._client.search_for_studies(search_filters={"PatientID": patient}, get_remaining=True)
        studies = [
            (taken, study.StudyInstanceUID)
            for study in map(Dataset.from_json, found)
            if _same_patient(study, image) and study.StudyInstanceUID != image.StudyInstanceUID
            if (taken := _taken(study)) and _is_before(taken, now)
        ]
        events: list[Event] = []
        images: list[bytes] = []
        for taken, study_uid in sorted(studies, key=lambda study: study[0].start, reverse=True)[:EARLIER_STUDIES]:
            events += [
                Event("report", taken, "report", "\n".join(_texts(each))) for each in self._instances(study_uid, {"SR"})
            ]
            images = images or [_as_bytes(each) for each in self._instances(study_uid, RADIOGRAPHS, some=True)]
        return EarlierStudies(History(events, now) if events else None, images)

    def store(self, data: bytes) -> None:
        with _reaching():
            response = self._client.store_instances([dcmread(BytesIO(data))])
        if response.get("FailedSOPSequence"):
            raise UnavailableError("The DICOMweb server refused to store the result.")

    def _instances(self, study_uid: str, modalities: set[str], some: bool = False) -> Iterator[Dataset]:
        """With `some`, those past the limit on images are left out, not refused."""
        with _reaching():
            all_series = map(Dataset.from_json, self._client.search_for_series(study_uid, fields=["Manufacturer"]))
            addresses = [
                (study_uid, series.SeriesInstanceUID, Dataset.from_json(instance).SOPInstanceUID)
                for series in all_series
                if series.get("Modality") in modalities and series.get("Manufacturer") != MANUFACTURER
                for instance in self._client.search_for_instances(
                    study_uid, series.SeriesInstanceUID, limit=limits.IMAGES + 1
                )
            ]
            if len(addresses) > limits.IMAGES and not some and modalities == RADIOGRAPHS:
                raise LimitError(f"The study has more than the limit of {limits.IMAGES} radiographs.")
            for address in sorted(addresses)[: limits.IMAGES]:
                if (instance := self._client.retrieve_instance(*address)).get("Manufacturer") != MANUFACTURER:
                    yield instance


@contextmanager
def _reaching() -> Iterator[None]:
    """The library's messages hold the URL, and with it a patient's id."""
    try:
        yield
    except (requests.RequestException, ValueError, AttributeError) as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status == 404:
            raise InputError("The DICOMweb server does not have that study.") from None
        raise UnavailableError(
            f"The DICOMweb server {f'answered {status}' if status else 'is not answering'}."
        ) from None


def _taken(study: Dataset) -> Moment | None:
    """By the hospital's own clock, since a search does not return the zone."""
    return dicom_moment(str(study.get("StudyDate") or ""), str(study.get("StudyTime") or ""))


def _is_before(taken: Moment, now: Moment) -> bool:
    try:
        return taken.age_at(now, "StudyDate") is not None
    except InputError:  # the same day, at an unknown time
        return False


def _same_patient(study: Dataset, image: Dataset) -> bool:
    """Servers may match ids loosely, and two hospitals may issue the same one."""
    pairs = [
        (study.get(keyword), image.get(keyword)) for keyword in ("IssuerOfPatientID", "PatientBirthDate", "PatientName")
    ]
    agree = all(
        str(one).casefold().strip("^ ") == str(other).casefold().strip("^ ") for one, other in pairs if one and other
    )
    return agree and str(study.get("PatientID")).strip() == str(image.PatientID).strip()


def _texts(item: Dataset) -> Iterator[str]:
    if item.get("ValueType") in {"CONTAINER", "TEXT"} and item.get("ConceptNameCodeSequence"):
        yield f"\n{item.ConceptNameCodeSequence[0].CodeMeaning}:"
    if item.get("TextValue"):
        yield str(item.TextValue)
    for child in item.get("ContentSequence", []):
        yield from _texts(child)


def _as_bytes(dataset: Dataset) -> bytes:
    dataset.save_as(file := BytesIO())
    return file.getvalue()
