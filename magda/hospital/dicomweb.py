"""The one configured DICOMweb server: fetching studies, finding a patient's earlier ones, and storing results."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from io import BytesIO
from typing import NamedTuple

import requests
from dicomweb_client import DICOMwebClient
from pydicom import Dataset, dcmread

from magda import limits
from magda.errors import InputError, LimitError, NotAllowedError, UnavailableError
from magda.history.body_parts import is_other_body_part
from magda.history.events import Event, History, Unread
from magda.history.times import Moment, dicom_moment
from magda.hospital.earlier_reports import current_reports
from magda.hospital.objects import is_own, modality_of, why_no_film
from magda.hospital.report_text import report_text
from magda.hospital.source import is_uid
from magda.imaging.modalities import RADIOGRAPHS, UNSPECIFIC
from magda.settings import Settings

EARLIER_STUDIES = 20
OBJECTS_A_STUDY = 2 * limits.IMAGES
# A server need not return all of these unless it is asked.
STUDY_FIELDS = ["IssuerOfPatientID", "PatientBirthDate", "PatientName", "StudyDescription"]
# A report of a study that has one of these may describe what no radiograph shows.
OTHER_IMAGING = {"CT", "MR", "US", "PT", "NM", "MG", "XA", "RF"}


@dataclass(frozen=True)
class EarlierStudies:
    history: History | None = None
    images: list[bytes] = field(default_factory=list)  # of the latest earlier study that has films
    notices: list[str] = field(default_factory=list)


class Address(NamedTuple):
    study: str
    series: str
    instance: str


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
        # Beside radiographs, other pictures are paperwork or some program's results.
        addresses = self._find(study_uid, RADIOGRAPHS) or self._find(study_uid, UNSPECIFIC)
        if len(addresses) > limits.IMAGES:
            raise LimitError(f"The study has more than the limit of {limits.IMAGES} radiographs.")
        if images := [_as_bytes(film) for film in self._fetch(addresses) if not why_no_film(film)]:
            return images
        raise InputError("The DICOMweb server has no radiograph in a study with that UID.")

    def earlier(self, image: Dataset) -> EarlierStudies:
        """The same patient's earlier radiology reports and films. A study that cannot be fetched spoils no other."""
        if not (now := _taken(image)):
            return EarlierStudies()
        events: list[Event] = []
        unread: list[Unread] = []
        images: list[bytes] = []
        failures = 0
        studies = self._other_studies(image)
        lacks_reports = any(_may_be_earlier(study, now) and not _is_of_other_part(study) for study in studies)
        for taken, study in _latest_before(studies, now):
            try:
                texts = [report_text(report) for report in self._reports(study.StudyInstanceUID, image)]
                if _is_of_other_part(study):
                    unread += [Unread.OTHER_BODY_PART for _ in texts]
                    continue
                events += [Event("report", taken, "report", text) for text in texts if text]
                unread += [Unread.NO_TEXT for text in texts if not text]
                images = images or self._films(study.StudyInstanceUID, image)
            except UnavailableError, InputError:
                failures += 1
                lacks_reports = lacks_reports or not _is_of_other_part(study)
        notices = [f"Earlier studies that the DICOMweb server did not hand over whole: {failures}."] if failures else []
        lacks_reports = lacks_reports or Unread.NO_TEXT in unread
        history = History(events, now, unread=tuple(unread), lacks_reports=lacks_reports) if events or unread else None
        return EarlierStudies(history, images, notices)

    def chest_studies(self, first: date, last: date) -> list[str]:
        """The UIDs of the studies of these days that may be chest radiographs, the earliest first."""
        with _reaching():
            found = self._client.search_for_studies(
                search_filters={"StudyDate": f"{first:%Y%m%d}-{last:%Y%m%d}"},
                fields=["StudyDescription", "ModalitiesInStudy"],
                get_remaining=True,
            )
            studies = [study for study in map(Dataset.from_json, found) if _may_be_a_chest_film(study)]
            dated = {(taken.start.date(), str(study.StudyInstanceUID)) for study in studies if (taken := _taken(study))}
        return [uid for day, uid in sorted(dated) if first <= day <= last]

    def report_of(self, study_uid: str, image: Dataset) -> str:
        """The text of the study's own radiology report, with any addendum after it. Empty if it has none."""
        texts = [text for report in self._reports(study_uid, image) if (text := report_text(report))]
        return "\n\n".join(sorted(dict.fromkeys(texts), key=lambda text: "addend" in text.casefold()))

    def store(self, data: bytes) -> None:
        with _reaching():
            response = self._client.store_instances([dcmread(BytesIO(data))])
        if response.get("FailedSOPSequence"):
            raise UnavailableError("The DICOMweb server refused to store the result.")

    def _other_studies(self, image: Dataset) -> list[Dataset]:
        patient = str(image.get("PatientID") or "").strip()
        # An empty id matches every patient, and these characters match many.
        if not patient or set(patient) & set("*?\\,"):
            return []
        with _reaching():
            found = self._client.search_for_studies(
                search_filters={"PatientID": patient}, fields=STUDY_FIELDS, get_remaining=True
            )
            return [
                study
                for study in map(Dataset.from_json, found)
                if not _is_another_patient(study, image) and study.StudyInstanceUID != image.StudyInstanceUID
            ]

    def _reports(self, study_uid: str, image: Dataset) -> list[Dataset]:
        documents = self._fetch(self._find(study_uid, {"SR"})[:OBJECTS_A_STUDY])
        return current_reports([document for document in documents if _is_same_patient(document, image)])

    def _films(self, study_uid: str, image: Dataset) -> list[bytes]:
        """A picture that does not say that it is a digitised film would hide the films of older studies."""
        films = list(self._fetch(self._find(study_uid, RADIOGRAPHS)[: limits.IMAGES]))
        if not films:
            pictures = self._fetch(self._find(study_uid, UNSPECIFIC)[: limits.IMAGES])
            films = [picture for picture in pictures if picture.get("ConversionType") == "DF"]
        return [_as_bytes(film) for film in films if _is_same_patient(film, image)]

    def _find(self, study_uid: str, modalities: set[str]) -> list[Address]:
        with _reaching():
            all_series = map(Dataset.from_json, self._client.search_for_series(study_uid, fields=["Manufacturer"]))
            return sorted(
                Address(study_uid, series.SeriesInstanceUID, Dataset.from_json(instance).SOPInstanceUID)
                for series in all_series
                if modality_of(series) in modalities and not is_own(series)
                for instance in self._client.search_for_instances(
                    study_uid, series.SeriesInstanceUID, limit=OBJECTS_A_STUDY
                )
            )

    def _fetch(self, addresses: list[Address]) -> Iterator[Dataset]:
        for address in addresses:
            with _reaching():
                instance = self._client.retrieve_instance(*address)
            if not is_own(instance):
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


def _latest_before(studies: list[Dataset], now: Moment) -> list[tuple[Moment, Dataset]]:
    """The latest first."""
    earlier = [(taken, study) for study in studies if (taken := _taken(study)) and taken.is_before(now)]
    return sorted(earlier, key=lambda dated: dated[0].start, reverse=True)[:EARLIER_STUDIES]


def _may_be_earlier(study: Dataset, now: Moment) -> bool:
    """True where its date does not tell, so that it is not fetched."""
    taken = _taken(study)
    return taken is None or taken.is_before(now) is None


def _is_of_other_part(study: Dataset) -> bool:
    return is_other_body_part(str(study.get("StudyDescription") or ""))


def _may_be_a_chest_film(study: Dataset) -> bool:
    stated = study.get("ModalitiesInStudy") or ""
    modalities = {stated} if isinstance(stated, str) else set(stated)
    may_have_films = bool(modalities & (RADIOGRAPHS | UNSPECIFIC))
    return may_have_films and not modalities & OTHER_IMAGING and not _is_of_other_part(study)


def _identity(tags: Dataset) -> dict[str, str]:
    """What it states of the patient."""
    keywords = ("PatientID", "IssuerOfPatientID", "PatientBirthDate", "PatientName")
    values = {keyword: str(tags.get(keyword) or "") for keyword in keywords}
    for qualifiers in tags.get("IssuerOfPatientIDQualifiersSequence") or []:
        values["UniversalEntityID"] = str(qualifiers.get("UniversalEntityID") or "")
    plain = {keyword: value.strip("^ ").casefold() for keyword, value in values.items()}
    return {keyword: value for keyword, value in plain.items() if value}


def _is_another_patient(tags: Dataset, image: Dataset) -> bool:
    """Servers may match ids loosely, and two hospitals may issue the same one."""
    if str(tags.get("PatientID") or "").strip() != str(image.get("PatientID") or "").strip():
        return True
    theirs, ours = _identity(tags), _identity(image)
    return any(theirs[keyword] != ours[keyword] for keyword in theirs.keys() & ours.keys())


def _is_same_patient(instance: Dataset, image: Dataset) -> bool:
    """Asked of each object itself, since a search may leave the issuer out.

    Where only one of the two names an issuer, the id alone is not enough.
    """
    theirs, ours = _identity(instance).keys(), _identity(image).keys()
    has_issuer = bool((theirs | ours) & {"IssuerOfPatientID", "UniversalEntityID"})
    shares_only_the_id = theirs & ours == {"PatientID"}
    return not _is_another_patient(instance, image) and not (has_issuer and shares_only_the_id)


def _as_bytes(dataset: Dataset) -> bytes:
    dataset.save_as(file := BytesIO())
    return file.getvalue()
