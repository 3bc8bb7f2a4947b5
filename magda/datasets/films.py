"""A folder of films with no labels, in any layout."""

from collections import defaultdict
from pathlib import Path

from magda import limits
from magda.datasets.cases import Case, Dataset
from magda.errors import InputError
from magda.imaging.reader import is_dicom, unread
from magda.storage import digest, read_file

PICTURES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".jp2"}
DICOM_START = 132  # bytes


def read(root: Path) -> Dataset:
    """A picture is a case of its own. The DICOM files of one patient's study are one case."""
    studies: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for path in sorted(path for path in root.rglob("*") if path.is_file()):
        name = path.relative_to(root).as_posix()
        if not (name.startswith(".") or "/." in name) and (study := _study_of(path, name)):
            studies[study].append(path)
    if not studies:
        raise InputError(f"{root} holds no PNG, JPEG or DICOM films, and no labels.csv.")
    cases = []
    for (patient, _), paths in studies.items():
        # More files than a study has views share a UID only because an anonymiser gave it to all.
        for views in [paths] if len(paths) <= limits.IMAGES else [[path] for path in paths]:
            name = views[0].relative_to(root).as_posix()
            cases.append(Case(name, patient or name, tuple(views)))
    return Dataset("films", "all", root, None, cases)


def _study_of(path: Path, name: str) -> tuple[str, str] | None:
    """The patient, as a digest, and the study. None for a file that is no image."""
    if not is_dicom(read_file(path, DICOM_START)):
        return ("", name) if path.suffix.lower() in PICTURES else None
    film = unread(read_file(path, limits.REQUEST_BYTES))
    if not film.tag("Rows"):
        return None
    patient = [film.tag(keyword).casefold() for keyword in ("PatientID", "IssuerOfPatientID")]
    return digest(patient)[:16] if patient[0] else "", film.tag("StudyInstanceUID") or name
