"""`magda label` against the MeSH codes that human indexers gave to Open-i's reports, and its speed.

python -m benchmarks.labels reports.tgz
"""

import csv
import sys
import tarfile
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np

from benchmarks.openi import MESH
from magda.datasets import read_dataset
from magda.datasets.label_table import write_label_table
from magda.guidelines.catalogue import BUILT_IN
from magda.guidelines.plan import read_plan

TIMED_ROWS = 5000


def indexed_reports(archive):
    """Each report's text and MeSH codes."""
    with tarfile.open(archive) as reports:
        for member in (member for member in reports if member.name.endswith(".xml")):
            tree = ElementTree.parse(reports.extractfile(member))
            codes = {code.text.split("/")[0].strip() for code in tree.iter("major")}
            if "No Indexing" not in codes:
                yield "\n".join(f"{part.get('Label')}: {part.text or ''}" for part in tree.iter("AbstractText")), codes


def labelled(texts):
    """The cases of the table that is written, and the CPU seconds that writing it took."""
    with TemporaryDirectory() as folder:
        source, out = Path(folder, "reports.csv"), Path(folder, "labels.csv")
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("image", "report"), *enumerate(texts)])
        plan = read_plan(BUILT_IN / "nih.plan.yaml")
        started = time.process_time()
        write_label_table(source, plan, out)
        seconds = time.process_time() - started
        return read_dataset(out, None).cases, seconds


def show(name, labels, truth):
    ones, zeros = labels == 1, labels == 0
    shares = [truth[ones].mean(), (~truth[zeros]).mean(), ones[truth].mean(), zeros[truth].mean(), (labels < 0).mean()]
    print(f"| {name} | {truth.sum()} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")


if __name__ == "__main__":
    reports = list(indexed_reports(sys.argv[1]))
    cases, _ = labelled([text for text, _ in reports])
    labels = np.array([[case.labels[name] for name in MESH] for case in cases])
    truth = np.array([[code in codes for code in MESH.values()] for _, codes in reports])
    print(f"| {len(reports)} reports | Coded | 1 is right | 0 is right | Coded, given 1 | Coded, given 0 | Blank |")
    for column, name in enumerate(MESH):
        show(name, labels[:, column], truth[:, column])
    show("All six", labels.ravel(), truth.ravel())
    abnormal = np.array([case.labels["Abnormal"] for case in cases])
    is_normal = np.array([codes == {"normal"} for _, codes in reports])
    show("Abnormal", abnormal, ~is_normal)
    print(f"Of {is_normal.sum()} reports coded normal, {(abnormal[is_normal] == 0).mean():.1%} are given 0.")
    _, seconds = labelled(islice(cycle(text for text, _ in reports), TIMED_ROWS))
    print(f"{TIMED_ROWS} rows: {seconds:.1f} s of CPU")
