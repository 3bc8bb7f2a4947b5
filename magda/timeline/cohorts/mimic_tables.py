"""MIMIC-IV's tables. The large ones are streamed, so memory holds only the rows that are kept."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import csv

from magda.datasets.cases import required_file
from magda.errors import InputError, whole_message

TIME, WHOLE, NUMBER, TEXT = pyarrow.timestamp("s"), pyarrow.int64(), pyarrow.float64(), pyarrow.string()


@dataclass(frozen=True, slots=True)
class Admission:
    patient: int
    id: int
    admitted: datetime
    ended: datetime
    died: int
    sex: str
    age: float | None
    race: str


def find(root: Path, name: str) -> Path:
    """PhysioNet's downloads nest their tables by project and version."""
    return required_file(root, *("*/" * depth + name for depth in range(4)))


def streamed(path: Path, columns: Mapping[str, Any]) -> Iterator[pyarrow.RecordBatch]:
    try:
        with csv.open_csv(
            path,
            parse_options=csv.ParseOptions(newlines_in_values=True),
            convert_options=csv.ConvertOptions(column_types=columns, include_columns=list(columns)),
        ) as batches:
            yield from batches
    except (pyarrow.ArrowException, OSError) as error:
        # Arrow quotes the row after a colon, and it may be a patient's.
        cause = ":".join(whole_message(error).split(":")[:2])
        raise InputError(f"{path} is not MIMIC's table as it is distributed ({cause}).") from None


def rows(path: Path, columns: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    return (row for batch in streamed(path, columns) for row in batch.to_pylist())


def admissions(root: Path) -> list[Admission]:
    """By patient and time."""
    known = {"subject_id": WHOLE, "gender": TEXT, "anchor_age": WHOLE, "anchor_year": WHOLE}
    people = {row["subject_id"]: row for row in rows(find(root, "patients.csv*"), known)}
    needed = {
        "subject_id": WHOLE,
        "hadm_id": WHOLE,
        "admittime": TIME,
        "dischtime": TIME,
        "hospital_expire_flag": WHOLE,
    }
    path = find(root, "admissions.csv*")
    found = []
    for row in rows(path, needed | {"deathtime": TIME, "race": TEXT}):
        if missing := [name for name in needed if row[name] is None]:
            raise InputError(f"{path.name} has an admission without {missing[0]}.")
        person, admitted = people.get(row["subject_id"]), row["admittime"]
        found.append(
            Admission(
                patient=row["subject_id"],
                id=row["hadm_id"],
                admitted=admitted,
                ended=min(row["dischtime"], row["deathtime"] or row["dischtime"]),
                died=row["hospital_expire_flag"],
                sex=person["gender"] if person else "",
                age=person["anchor_age"] + admitted.year - person["anchor_year"] if person else None,
                race=row["race"].replace(" - ", "/").replace(" OR ", "/").partition("/")[0].title(),
            )
        )
    return sorted(found, key=lambda admission: (admission.patient, admission.admitted, admission.id))


def radiology_notes(root: Path) -> Iterator[pyarrow.RecordBatch]:
    """Discharge notes are never read: they are written once the outcome is known."""
    columns = {"subject_id": WHOLE, "charttime": TIME, "storetime": TIME, "text": TEXT}
    return (batch.drop_null() for batch in streamed(find(root, "radiology.csv*"), columns))
