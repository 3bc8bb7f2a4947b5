"""MIMIC-IV's stays, each with the labs, radiology notes and chest films of its first hours."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
from pyarrow import compute

from magda.datasets import Case
from magda.datasets.mimic import METADATA, metadata_of, study_folder, study_time
from magda.errors import InputError
from magda.timeline.cohorts import mimic_tables
from magda.timeline.cohorts.cohort import DEATH, Cohort, Example
from magda.timeline.cohorts.mimic_tables import NUMBER, TIME, WHOLE, Admission, find
from magda.timeline.model.events import Modality, TimelineEvent, panels

# Name -> its unit and its item ids. Free and total calcium are different tests, in different units.
LABS = {
    "Sodium": ("mEq/L", (50824, 52455, 50983, 52623)),
    "Potassium": ("mEq/L", (50822, 52452, 50971, 52610)),
    "Chloride": ("mEq/L", (50806, 52434, 50902, 52535)),
    "Bicarbonate": ("mEq/L", (50803, 50804, 50882)),
    "Glucose": ("mg/dL", (50809, 52027, 50931, 52569)),
    "Free Calcium": ("mmol/L", (50808, 51624)),
    "Total Calcium": ("mg/dL", (50893,)),
    "Magnesium": ("mg/dL", (50960,)),
    "Anion Gap": ("mEq/L", (50868, 52500)),
    "Osmolality": ("mOsm/kg", (52031, 50964, 51701)),
    "Phosphate": ("mg/dL", (50970,)),
}
NAMES = {item: name for name, (_, items) in LABS.items() for item in items}
FLAT_FOLDERS = ("images", "resized_images")


def read_stays(root: Path, notes: Path, cxr: Path, wanted: Collection[Modality], window_hours: float) -> Cohort:
    everyone = mimic_tables.admissions(root)
    stays = [stay for stay in everyone if stay.ended - stay.admitted > timedelta(hours=window_hours)]
    windows = _Windows(stays, window_hours)
    events: dict[int, list[TimelineEvent]] = defaultdict(list)  # by the stay's index
    if stays and "labs" in wanted:
        results = defaultdict(list)
        for index, hours, row in windows.join(_labs(root)):
            results[index].append((hours, NAMES[row["itemid"]], row["valuenum"]))
        events.update({index: panels(found) for index, found in results.items()})
    if stays and "text" in wanted:
        for index, hours, row in windows.join(mimic_tables.radiology_notes(notes)):
            events[index].append(TimelineEvent("text", hours, row["text"]))
    if stays and "image" in wanted:
        for index, hours, row in windows.join(_films(find(cxr, METADATA).parent)):
            events[index].append(TimelineEvent("image", hours, Path(row["path"])))
    examples = []
    for index, stay in enumerate(stays):
        case = Case(str(stay.id), str(stay.patient), (), {DEATH: stay.died}, stay.sex, stay.age, race=stay.race)
        examples.append(Example(case, tuple(events[index])))
    units = {name: unit for name, (unit, _) in LABS.items()}
    left_out = {"stays that end inside the window": len(everyone) - len(stays)}
    return Cohort("mimic", (root, notes, cxr), examples, labs=units, left_out=left_out)


class _Windows:
    """Rows join a stay by patient and time, since MIMIC-CXR has no admission ids and the labs' are often blank."""

    def __init__(self, stays: list[Admission], hours: float) -> None:
        self._seconds = 3600 * hours
        self._starts = _keys([stay.patient for stay in stays], [stay.admitted for stay in stays])

    def join(self, batches: Iterable[pyarrow.RecordBatch]) -> Iterator[tuple[int, float, dict[str, Any]]]:
        """The stay's index, the hours from admission and the row, for what happened and was recorded in a window."""
        for batch in batches:
            happened = _keys(batch["subject_id"], batch["charttime"])
            recorded = _keys(batch["subject_id"], batch["storetime"])
            stays = np.searchsorted(self._starts, happened, "right") - 1
            inside = (stays >= 0) & (np.maximum(happened, recorded) - self._starts[stays] < self._seconds)
            hours = (happened - self._starts[stays]) / 3600
            kept = batch.drop_columns(["subject_id", "charttime", "storetime"]).filter(inside)
            yield from zip(stays[inside].tolist(), hours[inside].tolist(), kept.to_pylist(), strict=True)


def _keys(patients: Any, times: Any) -> Any:
    """Numbers that sort by patient and then by time. 2**35 seconds are over a thousand years."""
    return (np.asarray(patients, np.int64) << 35) + np.asarray(times, "datetime64[s]").astype(np.int64)


def _labs(root: Path) -> Iterator[pyarrow.RecordBatch]:
    """A result without a store time is left out: it may have been known only later."""
    columns = {"subject_id": WHOLE, "itemid": WHOLE, "charttime": TIME, "storetime": TIME, "valuenum": NUMBER}
    for batch in mimic_tables.streamed(find(root, "labevents.csv*"), columns):
        yield batch.filter(compute.is_in(batch["itemid"], pyarrow.array(list(NAMES)))).drop_null()


def _films(root: Path) -> Iterator[pyarrow.RecordBatch]:
    """In either layout: PhysioNet's tree under files/, or one flat folder."""
    flat = next((root / name for name in FLAT_FOLDERS if (root / name).is_dir()), None)
    if not (flat or (root / "files").is_dir()):
        raise InputError(f"{root} has no folder of images: files, {' or '.join(FLAT_FOLDERS)}.")
    table = metadata_of(root)
    table.require("subject_id", "study_id", "StudyDate", "StudyTime")
    films = []
    for row in table:
        if row.word("ViewPosition").upper() in {"LATERAL", "LL"}:  # The gate judges the rest.
            continue
        patient = int(row.number("subject_id") or 0)
        time = study_time(row)
        path = (flat or study_folder(root, row)) / f"{row.get('dicom_id')}.jpg"
        films.append({"subject_id": patient, "charttime": time, "storetime": time, "path": str(path)})
    if films:
        yield pyarrow.RecordBatch.from_pylist(films)
