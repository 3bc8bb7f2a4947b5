"""The report reader against the MeSH codes that human indexers gave to Open-i's reports.

python -m benchmarks.openi reports.tgz
"""

import sys
import tarfile
import time
from pathlib import Path
from statistics import median
from xml.etree import ElementTree

import numpy as np
from sklearn.metrics import f1_score

from magda.agents.history.records import read_records
from magda.guidelines.catalogue import BUILT_IN
from magda.guidelines.plan import read_plan
from magda.history.reader import read_history
from magda.history.text.reading import TextReader

MESH = {
    "Cardiomegaly": "Cardiomegaly",
    "Atelectasis": "Pulmonary Atelectasis",
    "Effusion": "Pleural Effusion",
    "Pneumothorax": "Pneumothorax",
    "Nodule": "Nodule",
    "Edema": "Pulmonary Edema",
}


def readings(archive):
    """For each report: its number, the indexers' labels, the reader's, and its text."""
    plan = read_plan(BUILT_IN / "nih.plan.yaml")
    reader, rows = TextReader(plan.diseases), [plan.row_of(name) for name in MESH]
    with tarfile.open(archive) as reports:
        for member in (member for member in reports if member.name.endswith(".xml")):
            tree = ElementTree.parse(reports.extractfile(member))
            codes = {code.text.split("/")[0].strip() for code in tree.iter("major")}
            if "No Indexing" not in codes:
                text = "\n".join(f"{part.get('Label')}: {part.text or ''}" for part in tree.iter("AbstractText"))
                statements = reader.read(text, is_report=True).statements
                found = [row in statements and is_reported(statements[row], plan.diseases[row]) for row in rows]
                yield int(Path(member.name).stem), [code in codes for code in MESH.values()], found, text


def is_reported(statement, disease):
    return statement.state != "absent" and (statement.active or disease.course == "chronic")


def micro_f1(rows):
    truth = np.array([labels for _, labels, *_ in rows])
    found = np.array([found for _, _, found, _ in rows])
    return f1_score(truth, found, average="micro")


def milliseconds_for_50(texts):
    """The median CPU time to read a history of 50 different reports and pool them."""
    diseases = read_plan(BUILT_IN / "nih.plan.yaml").diseases
    times = []
    for start in range(0, len(texts) - 49, 50):
        events = [{"kind": "report", "time": "2020-01-01", "text": text} for text in texts[start : start + 50]]
        started = time.process_time()
        read_records(diseases, read_history({"study_time": "2020-02-01", "events": events}))
        times.append(1000 * (time.process_time() - started))
    return median(times)


if __name__ == "__main__":
    rows = list(readings(sys.argv[1]))
    for name, remainders in (("even numbers (development)", {0}), ("odd numbers (held out)", {1}), ("all", {0, 1})):
        chosen = [row for row in rows if row[0] % 2 in remainders]
        print(f"{name}: {len(chosen)} reports, micro F1 {micro_f1(chosen):.4f}")
    print(f"50 reports: {milliseconds_for_50([text for *_, text in rows]):.1f} ms of CPU")
