"""Fetch a date range of the PACS's chest films, with their reports, into a folder with a table of them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from tqdm import tqdm

from magda.datasets.label_table import write_private_table
from magda.errors import InputError, NotAChestFilmError, UnavailableError
from magda.hospital.dicomweb import Pacs
from magda.imaging.dicom import read_tags
from magda.imaging.gate import Gate
from magda.imaging.study import admit
from magda.parallel import in_parallel
from magda.storage import digest, locked, replacing

TABLE, RECORD = "labels.csv", "study.json"
COLUMNS = ["image", "patient", "study", "accession", "date", "sex", "view", "report"]
WORKERS = 2  # The PACS has clinicians to serve.
MOST_FAILURES_IN_A_ROW = 10

Outcome = Literal["with a report", "with no report", "with no frontal chest film", "that could not be fetched"]


class FetchedStudy(BaseModel):
    """Written after the study's films, so it shows that they are whole."""

    format: Literal[1] = 1
    films: dict[str, str] = {}  # each frontal film's file, and its view
    patient: str = ""  # a digest
    accession: str = ""
    date: str = ""
    sex: str = ""
    report: str = ""


class Export:
    def __init__(self, pacs: Pacs, gate: Gate, folder: Path) -> None:
        self._pacs, self._gate, self._folder = pacs, gate, folder

    def run(self, first: date, last: date) -> tuple[Path, Counter[Outcome]]:
        """The table, and how many studies had each outcome. What an earlier run fetched is not fetched again."""
        if not (uids := self._pacs.chest_studies(first, last)):
            raise InputError(f"The DICOMweb server has no radiographs from {first} to {last}.")
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        self._folder.chmod(0o700)
        table, lines, outcomes = self._folder / TABLE, [COLUMNS], Counter[Outcome]()
        with locked(table):
            for name, study in self._fetch_all(uids):
                outcomes[_outcome(study)] += 1
                lines += _rows(name, study) if study else []
            if len(lines) == 1:
                counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
                raise InputError(f"No frontal chest film was fetched. Studies: {counts}.")
            write_private_table(table, lines)
        return table, outcomes

    def _fetch_all(self, uids: list[str]) -> Iterator[tuple[str, FetchedStudy | None]]:
        failures = 0
        results = in_parallel(self._attempt, uids, WORKERS)
        for uid, result in zip(uids, tqdm(results, total=len(uids), unit=" studies", disable=None), strict=True):
            failures = failures + 1 if isinstance(result, UnavailableError) else 0
            if failures == MOST_FAILURES_IN_A_ROW:
                raise UnavailableError(f"{result} Repeat the command to go on from here.")
            yield _name_of(uid), result if isinstance(result, FetchedStudy) else None

    def _attempt(self, uid: str) -> FetchedStudy | InputError | UnavailableError:
        folder = self._folder / _name_of(uid)
        try:
            study = _stored(folder) or self._fetch_films(uid, folder)
            if study.films and not study.report:  # It may have been written since the last run.
                film = read_tags((folder / next(iter(study.films))).read_bytes())
                study.report = self._pacs.report_of(uid, film)
                _write_private(folder / RECORD, study.model_dump_json().encode())
        except (InputError, UnavailableError) as error:
            return error
        return study

    def _fetch_films(self, uid: str, folder: Path) -> FetchedStudy:
        study = FetchedStudy()
        with suppress(NotAChestFilmError):
            images = self._pacs.radiographs(uid)
            for view in (view for view in admit(images, self._gate) if view.used):
                tag = view.radiograph.tag
                _write_private(folder / f"{view.number}.dcm", images[view.number - 1])
                study.films[f"{view.number}.dcm"] = tag("ViewPosition")
                if patient := tag("PatientID"):
                    study.patient = "p" + digest([patient, tag("IssuerOfPatientID")])[:16]
                study.accession, study.date, study.sex = tag("AccessionNumber"), tag("StudyDate"), tag("PatientSex")
        _write_private(folder / RECORD, study.model_dump_json().encode())
        return study


def _name_of(uid: str) -> str:
    """A server's text never becomes a path. The letter keeps a spreadsheet from seeing a number."""
    return "s" + digest(uid)[:16]


def _stored(folder: Path) -> FetchedStudy | None:
    try:
        study = FetchedStudy.model_validate_json((folder / RECORD).read_bytes())
    except FileNotFoundError, ValidationError:
        return None
    return study if all((folder / name).is_file() for name in study.films) else None


def _outcome(study: FetchedStudy | None) -> Outcome:
    if not study:
        return "that could not be fetched"
    if not study.films:
        return "with no frontal chest film"
    return "with a report" if study.report else "with no report"


def _rows(name: str, study: FetchedStudy) -> list[list[str]]:
    return [
        [f"{name}/{film}", study.patient, name, study.accession, study.date, study.sex, view, study.report]
        for film, view in study.films.items()
    ]


def _write_private(path: Path, data: bytes) -> None:
    path.parent.mkdir(0o700, exist_ok=True)
    with replacing(path) as partial:
        partial.touch(0o600)
        partial.write_bytes(data)
