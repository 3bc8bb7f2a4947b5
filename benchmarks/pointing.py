"""How often a heat map of `compact` peaks in a radiologist's box, on its side, and in its zone.

python -m benchmarks.pointing NIH_FOLDER [TABLE.json]

It reads the validation and test images that have a box. The table that it writes ships as
magda/tools/compact/pointing.json, and decides which sides and zones a report states.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from magda import Magda
from magda.datasets import nih, read_dataset
from magda.reporting.location import peak_of
from magda.tools import Concept
from magda.tools.compact.concepts import CONCEPTS

COLUMNS = ("box", "side", "zone")


def judged(peak, boxes, anatomy):
    """A side or a zone is right if it is that of a box's centre, or if the peak lies in a box."""
    x, y = peak
    is_in_a_box = any(left <= x <= left + width and top <= y <= top + height for left, top, width, height in boxes)
    centres = [anatomy.place_of(left + width / 2, top + height / 2) for left, top, width, height in boxes]
    place, truths = anatomy.place_of(x, y), list(filter(None, centres))
    if place is None or place.side is None:  # A report would state no side.
        return {"left out": 1}
    return {
        "films": 1,
        "box": int(is_in_a_box),
        "side": int(is_in_a_box or place.side in {truth.side for truth in truths}),
        "zone": int(is_in_a_box or place.zone in {truth.zone for truth in truths}),
    }


def count(root, magda):
    cases = {case.id: case for split in ("val", "test") for case in read_dataset(root, split).cases}
    concepts = {label: concept for concept, label in CONCEPTS.items()}
    boxes = defaultdict(lambda: defaultdict(list))
    for name, label, box in nih.boxes(root):
        if name in cases:
            boxes[name][concepts[label]].append(box)
    counts = defaultdict(Counter)
    for name, by_concept in boxes.items():
        (view,) = magda.measure(cases[name].images, override_gate=True).measured.views
        measurement = view.measurements["compact"]
        for concept, its_boxes in by_concept.items():
            peak = peak_of(magda.tools[0].heat_map(measurement, Concept(concept)), measurement.region)
            counts[concept].update(judged(peak, its_boxes, view.anatomy))
    return dict(sorted(counts.items()))


def main(root, out=None):
    magda = Magda(encoder="compact", guidelines="nih")
    counts = count(root, magda)
    total = sum(counts.values(), Counter())
    for concept, row in [*counts.items(), ("All", total)]:
        shares = " | ".join(f"{row[column] / row['films']:.0%}" for column in COLUMNS)
        print(f"| {concept} | {row['films']} | {shares} |")
    print(f"Left out, since the film or the peak has no side: {total['left out']}")
    if out:
        rows = {concept: {key: row[key] for key in ("films", *COLUMNS)} for concept, row in counts.items()}
        out.write_text(json.dumps({"weights": magda.tools[0].info.digest, "concepts": rows}, indent=1) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
