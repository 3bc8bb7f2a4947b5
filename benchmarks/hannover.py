"""Write Hannover Medical School's COVID-19 data as a plain cohort for `magda train mortality --cohort`.

python -m benchmarks.hannover HANNOVER OUT

It gives days relative to each image. Here a stay begins at midnight and its events are at noon. Discharges are unknown.
"""

import csv
import math
import sys
from datetime import datetime, timedelta
from pathlib import Path

ADMITTED = datetime(2020, 1, 1)


def noon(row, offset):
    return ADMITTED + timedelta(days=float(offset) - float(row["admission_offset"]), hours=12)


def convert(source, out):
    outcomes, events = {}, set()
    with (source / "data.csv").open() as file:
        for row in csv.DictReader(file):
            patient, death = row["patient_id"], row["death_offset"]
            outcomes[patient] = patient, ADMITTED, death and noon(row, death), int(bool(death)), row["sex"]
            events.add((patient, noon(row, 0), "image", "", "", source.resolve() / "images" / f"{row['image_id']}.jpg"))
            for name in (column.removesuffix("_val") for column in row if column.endswith("_val")):
                # A value beyond the laboratory's range is given as infinite.
                if math.isfinite(value := float(row[f"{name}_val"] or "nan")):
                    events.add((patient, noon(row, row[f"{name}_offset"]), "lab", name, value, ""))
    out.mkdir(parents=True, exist_ok=True)
    tables = {
        "outcomes.csv": [("patient", "admitted", "ended", "died", "sex"), *outcomes.values()],
        "events.csv": [("patient", "time", "kind", "name", "value", "image"), *sorted(events, key=str)],
    }
    for name, rows in tables.items():
        with (out / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
