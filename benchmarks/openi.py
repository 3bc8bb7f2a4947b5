"""The history agent against the MeSH codes that human indexers gave to Open-i's reports.

python -m benchmarks.openi reports.tgz
"""

import sys
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from sklearn.metrics import f1_score

from magda.agents.history import HistoryAgent
from magda.guidelines.catalogue import BUILT_IN
from magda.guidelines.plan import read_plan
from magda.history.reader import read_history

MESH = {
    "Cardiomegaly": "Cardiomegaly",
    "Atelectasis": "Pulmonary Atelectasis",
    "Effusion": "Pleural Effusion",
    "Pneumothorax": "Pneumothorax",
    "Nodule": "Nodule",
    "Edema": "Pulmonary Edema",
}


def readings(archive):
    """For each report: its number, the indexers' labels, and the agent's latest statements."""
    plan = read_plan(BUILT_IN / "nih.plan.yaml")
    diseases = [plan.diseases[plan.row_of(name)] for name in MESH]
    with tarfile.open(archive) as reports:
        for member in (member for member in reports if member.name.endswith(".xml")):
            tree = ElementTree.parse(reports.extractfile(member))
            codes = {code.text.split("/")[0].strip() for code in tree.iter("major")}
            if "No Indexing" not in codes:
                text = "\n".join(f"{part.get('Label')}: {part.text or ''}" for part in tree.iter("AbstractText"))
                events = [{"kind": "report", "time": "2020-01-01", "text": text}]
                agent = HistoryAgent(
                    diseases, read_history({"study_time": "2020-02-01", "events": events}), max_history_shift=1
                )
                yield int(Path(member.name).stem), [code in codes for code in MESH.values()], agent.latest(), text


def micro_f1(rows):
    truth = np.array([labels for _, labels, *_ in rows])
    found = np.array([[bool(each) and each[0] != "absent" for each in latest] for _, _, latest, _ in rows])
    return f1_score(truth, found, average="micro")


if __name__ == "__main__":
    rows = list(readings(sys.argv[1]))
    for name, remainders in (("even numbers (development)", {0}), ("odd numbers (held out)", {1}), ("all", {0, 1})):
        chosen = [row for row in rows if row[0] % 2 in remainders]
        print(f"{name}: {len(chosen)} reports, micro F1 {micro_f1(chosen):.4f}")
