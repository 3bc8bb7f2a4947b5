"""How often a heat map of `compact` peaks inside the radiologist's box.

python -m benchmarks.pointing NIH_FOLDER [SPLIT]
"""

import sys
from collections import defaultdict
from pathlib import Path

from magda import Magda
from magda.evaluation.datasets import read_dataset
from magda.tables import Table

if __name__ == "__main__":
    root, magda, hits = Path(sys.argv[1]), Magda(encoder="compact", guidelines="nih"), defaultdict(list)
    cases = {case.id: case for case in read_dataset(root, (*sys.argv, "test")[2]).cases}
    for row in Table(root / "BBox_List_2017.csv", ["Image Index"]):
        if case := cases.get(Path(row.cells[0]).stem):
            label, (x, y, width, height) = (
                row.cells[1].replace("Infiltrate", "Infiltration"),
                map(float, row.cells[2:6]),
            )
            report = magda.diagnose(case.images, heat_maps=True, override_gate=True)
            peak = next(each for each in report.diagnoses if each.name == label).findings[0].location
            hits[label].append(x <= 1024 * peak.x <= x + width and y <= 1024 * peak.y <= y + height)
    for label, each in [*sorted(hits.items()), ("All", [hit for group in hits.values() for hit in group])]:
        print(f"| {label} | {sum(each)} of {len(each)} | {sum(each) / len(each):.0%} |")
