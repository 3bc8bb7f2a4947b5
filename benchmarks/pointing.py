"""How often a heat map of `compact` peaks inside the radiologist's box.

python -m benchmarks.pointing NIH_FOLDER [SPLIT]
"""

import sys
from collections import defaultdict
from pathlib import Path

from magda import Magda
from magda.datasets import nih, read_dataset

if __name__ == "__main__":
    root, magda, hits = Path(sys.argv[1]), Magda(encoder="compact", guidelines="nih"), defaultdict(list)
    cases = {case.id: case for case in read_dataset(root, (*sys.argv, "test")[2]).cases}
    for name, label, (x, y, width, height) in nih.boxes(root):
        if case := cases.get(name):
            report = magda.diagnose(case.images, heat_maps=True, override_gate=True)
            peak = next(each for each in report.diagnoses if each.name == label).findings[0].location
            hits[label].append(x <= peak.x <= x + width and y <= peak.y <= y + height)
    for label, each in [*sorted(hits.items()), ("All", [hit for group in hits.values() for hit in group])]:
        print(f"| {label} | {sum(each)} of {len(each)} | {sum(each) / len(each):.0%} |")
