"""Generated stays, in which chosen things foretell death, written in MIMIC's layouts or as a plain cohort."""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache

import numpy as np

from magda.imaging.phantom import phantom
from tests.support.datasets import table
from tests.support.films import saved

SODIUM, GLUCOSE, OTHER = 50983, 50931, 51277
GRAVE, MILD = "IMPRESSION: Severe shock with failing organs.", "IMPRESSION: Mild sprain, walking well."


@dataclass
class Stay:
    patient: int
    admitted: datetime
    died: bool
    hours: float = 100
    labs: list = field(default_factory=list)  # (hours, item, value, hours when stored)
    notes: list = field(default_factory=list)  # (hours, text, hours when stored)
    films: list = field(default_factory=list)  # (hours, JPEG)

    def at(self, hours):
        return "" if hours is None else self.admitted + timedelta(seconds=round(3600 * hours))


@cache
def jpeg(seed, shadow):
    pixels = np.array(phantom(seed, 224).picture, float)
    if shadow:
        pixels[95:175, 42:102] = 0.3 * pixels[95:175, 42:102] + 165
    return saved(pixels.astype(np.uint8), "JPEG")


def make_stays(*signals, count=240):
    """Signals: labs, notes, cxr, timing (of one lab) and presence (of a note, whatever it says)."""
    draw, stays = random.Random(1), []
    for number in range(count):
        stay = Stay(10_000_000 + number, datetime(2150, 1, 1) + timedelta(hours=37 * number), draw.random() < 0.35)

        def grave(signal, stay=stay):
            return stay.died if signal in signals else draw.random() < 0.35

        hours = draw.uniform(16, 22) if grave("timing") else draw.uniform(1, 7)
        stay.labs += [
            (hours, SODIUM, draw.gauss(155 if grave("labs") else 140, 3), hours + 1),
            (hours, OTHER, 1, hours),
        ]
        if draw.random() < (0.9 if grave("presence") else 0.15) or "presence" not in signals:
            stay.notes.append((5, f"INDICATION: ___, fall.\n\n{GRAVE if grave('notes') else MILD}", 6))
        stay.films.append((draw.uniform(0, 20), jpeg(draw.randrange(12), grave("cxr"))))
        stays.append(stay)
    return stays


def write_mimic(root, stays, images="files"):
    """`images` is files for PhysioNet's layout, or the name of a flat folder."""
    people = [[patient, "FM"[patient % 2], 50, 2150] for patient in sorted({each.patient for each in stays})]
    table(root / "hosp" / "patients.csv.gz", [["subject_id", "gender", "anchor_age", "anchor_year"], *people])
    admissions = [["subject_id", "hadm_id", "admittime", "dischtime", "deathtime", "race", "hospital_expire_flag"]]
    labs = [
        ["labevent_id", "subject_id", "hadm_id", "itemid", "charttime", "storetime", "value", "valuenum", "comments"]
    ]
    notes = [["note_id", "subject_id", "hadm_id", "charttime", "storetime", "text"]]
    discharge, cxr = [*notes], root / "mimic-cxr-jpg" / "2.1.0"
    metadata = [["dicom_id", "subject_id", "study_id", "ViewPosition", "StudyDate", "StudyTime"]]
    for number, stay in enumerate(stays):
        at, patient, end = stay.at, stay.patient, stay.at(stay.hours)
        race = ("WHITE - RUSSIAN", "BLACK/AFRICAN AMERICAN", "WHITE")[patient % 3]
        admissions.append([patient, 20_000_000 + number, at(0), end, end if stay.died else "", race, int(stay.died)])
        labs += [[1, patient, "", item, at(when), at(kept), "___", value, ""] for when, item, value, kept in stay.labs]
        notes += [["RR", patient, "", at(when), at(kept), text] for when, text, kept in stay.notes]
        discharge.append(["DS", patient, 20_000_000 + number, at(1), at(1), "Expired." if stay.died else "Home."])
        for hours, data in stay.films:
            name, study = f"film-{len(metadata)}", 50_000_000 + len(metadata)
            folder = cxr / images / (f"p10/p{patient}/s{study}" if images == "files" else "")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.jpg").write_bytes(data)
            metadata.append([name, patient, study, "AP", f"{at(hours):%Y%m%d}", float(f"{at(hours):%H%M%S}.25")])
    table(root / "hosp" / "admissions.csv.gz", admissions)
    table(root / "hosp" / "labevents.csv.gz", labs)
    table(root / "note" / "radiology.csv.gz", notes)
    table(root / "note" / "discharge.csv.gz", discharge)
    if images != "files":
        metadata[0] = [name.lower() for name in metadata[0]]
    table(cxr / f"mimic-cxr-2.0.0-metadata.csv{'.gz' * (images == 'files')}", metadata)
    return root


def write_plain(root, stays):
    outcomes = [["patient", "admitted", "ended", "died"]]
    events = [["patient", "time", "recorded", "kind", "name", "value", "unit", "text", "image"]]
    (root / "films").mkdir(parents=True)
    for stay in stays:
        at, patient = stay.at, stay.patient
        outcomes.append([patient, at(0), at(stay.hours), int(stay.died)])
        for when, item, value, kept in stay.labs:
            if item == SODIUM:
                events.append([patient, at(when), at(kept), "lab", "Sodium", value, "mEq/L", "", ""])
        events += [[patient, at(when), at(kept), "note", "", "", "", text, ""] for when, text, kept in stay.notes]
        for hours, data in stay.films:
            (root / (name := f"films/{len(events)}.jpg")).write_bytes(data)
            events.append([patient, at(hours), "", "image", "", "", "", "", name])
    table(root / "outcomes.csv", outcomes)
    table(root / "events.csv", events)
    return root


def write_followed_studies(root, count=150):
    """The film shows a mass. An effusion persists from the latest report, and an older report says the opposite."""
    draw = random.Random(2)
    outcomes, events = (
        [["patient", "time", "image", "sex", "split", "Mass", "Effusion"]],
        [["patient", "time", "kind", "text"]],
    )
    (root / "films").mkdir(parents=True)
    for number in range(count):
        mass, effusion = draw.random() < 0.4, draw.random() < 0.4
        (root / f"films/{number}.jpg").write_bytes(jpeg(draw.randrange(12), mass))
        split = ("train", "train", "train", "val", "test")[number % 5]
        outcomes.append([number, "2025-03-14 09:30", f"films/{number}.jpg", "FM"[number % 2], split, +mass, +effusion])
        for time, found in (
            ("2025-03-12 10:00", effusion),
            ("2024-01-01 10:00", not effusion),
            ("2025-03-14 09:00", mass),
        ):
            events.append(
                [number, time, "report", f"FINDINGS: As before.\nIMPRESSION: {'Effusion' if found else 'Clear lungs'}."]
            )
    table(root / "outcomes.csv", outcomes)
    table(root / "events.csv", events)
    return root
