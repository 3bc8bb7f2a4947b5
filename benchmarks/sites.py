"""Calibrate as sites would: with a CLIP model that is blind to disease and no labels, and from reports.

python -m benchmarks.sites NIH_FOLDER EXPERTS_FOLDER

NIH has no reports, so each is written here from a film's labels, in a few set phrases.
"""

import random
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from magda import Magda
from magda.datasets import read_dataset
from magda.evaluation.calibrate import Targets, calibrate
from magda.evaluation.calibrate.known import measure_any_split, measure_cases
from magda.evaluation.calibrate.selection import alarms_of
from magda.evaluation.calibrate.summary import summary_lines
from magda.tables import csv_line

BLIND = "transformers:google/siglip-base-patch16-224"
FILMS = 300
STATED = ("There is {}.", "Findings consistent with {}.", "{} is again seen.")
DENIED = ("No {}.", "There is no evidence of {}.", "", "", "")


def with_a_blind_model(cases, dataset, experts):
    both = Magda(encoder=f"{BLIND},compact")
    plan = both.plan("emergency")
    unlabelled = replace(dataset, kind="films", cases=[replace(case, labels={}) for case in cases])
    outcome = calibrate(both, plan, measure_cases(both, plan, unlabelled), Targets())
    print(next(summary_lines(outcome, both, plan)))
    test = measure_any_split(both, plan, read_dataset(experts, "test"))
    services = {
        "compact alone": both.reconfigured(both.tools[1:], None),
        "both, not calibrated": both,
        "both, calibrated": both.reconfigured(both.tools, outcome.calibration),
    }
    for name, magda in services.items():
        alarms = alarms_of(magda, plan, test)
        columns = [plan.row_of(disease) for disease in ("Pleural Effusion", "Pneumothorax")]
        found = " | ".join(f"{alarms[test.labels[:, column] == 1, column].mean():.0%}" for column in columns)
        print(f"| {name} | {alarms[test.abnormal == 0].any(1).mean():.0%} | {found} |")


def from_reports(cases, folder):
    magda, chance = Magda(encoder="compact"), random.Random(0)
    plan = magda.plan("nih")
    tables = {"labels": [["image", *(disease.name for disease in plan.diseases)]], "reports": [["image", "report"]]}
    for case in cases:
        labels = [case.labels[disease.name] for disease in plan.diseases]
        phrases = [chance.choice(STATED if label else DENIED) for label in labels]
        text = " ".join(map(str.format, phrases, [each.clinical_name for each in plan.diseases], strict=True))
        tables["labels"].append([case.images[0], *labels])
        tables["reports"].append([case.images[0], f"FINDINGS: {text} The bones are intact."])
    thresholds = []
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text("".join(map(csv_line, rows)))
        known = measure_cases(magda, plan, read_dataset(folder / f"{name}.csv", "val"))
        diseases = calibrate(magda, plan, known, Targets()).calibration.diseases
        thresholds.append({entry.disease: entry.combination.threshold for entry in diseases})
    gaps = [abs(threshold - thresholds[1].get(disease, np.inf)) for disease, threshold in thresholds[0].items()]
    print(f"From reports, {len(gaps)} thresholds differ from the labels' by at most {max(gaps):.3f}.")


if __name__ == "__main__":
    nih, experts = (Path(folder).resolve() for folder in sys.argv[1:])
    validation = read_dataset(nih, "val")
    sample = random.Random(0).sample(validation.cases, FILMS)
    with tempfile.TemporaryDirectory() as scratch:
        from_reports(sample, Path(scratch))
    with_a_blind_model(sample, validation, experts)
