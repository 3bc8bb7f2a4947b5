"""The report reader against model-written sentences.

python -m benchmarks.sentences [--held-out]

The development sentences' failures are printed. The held-out third and the later sentences are only counted, so that
no rule is fitted to them.
"""

import hashlib
import sys
from collections import Counter
from pathlib import Path

import yaml

from magda.guidelines.catalogue import BUILT_IN
from magda.guidelines.plan import read_plan
from magda.history.text.reading import TextReader

SENTENCES = Path(__file__).parents[1] / "tests" / "history" / "text" / "sentences.yaml"
LATER_SENTENCES = SENTENCES.with_name("later_sentences.yaml")
FROM_EMERGENCY = ("Tuberculosis", "Fracture", "Pneumoperitoneum")


def diseases():
    nih, emergency = (read_plan(BUILT_IN / f"{name}.plan.yaml").diseases for name in ("nih", "emergency"))
    return [*nih, *(disease for disease in emergency if disease.name in FROM_EMERGENCY)]


def sentences(held_out):
    return {text: labels for text, labels in labelled(SENTENCES).items() if is_held_out(text) == held_out}


def labelled(path):
    kinds = yaml.safe_load(path.read_text("utf-8"))
    return {text: labels for kind in kinds.values() for text, labels in kind.items()}


def is_held_out(text):
    return int(hashlib.sha256(text.encode()).hexdigest(), 16) % 3 == 0


def labels_of(reading, diseases):
    """A reading in the form of the sentences' labels."""
    if reading.has_foreign and not reading.statements:
        return "foreign"
    return {diseases[row].name: found.state if found.active else "past" for row, found in reading.statements.items()}


def outcome(expected, found):
    """Right is every statement and no other. Backwards is a denial for a finding, or a finding for a denial."""
    if found == expected:
        return "right"
    if "foreign" in (expected, found):
        return "otherwise wrong"
    turned = any((expected[name] == "absent") != (found[name] == "absent") for name in expected.keys() & found.keys())
    return "backwards" if turned else "otherwise wrong"


def score(name, read, expectations, show_failures=False):
    counts = Counter()
    for text, expected in expectations.items():
        found = read(text)
        result = outcome(expected, found)
        counts[result] += 1
        if result != "right" and show_failures:
            print(f"{result}: {text!r} gave {found}, not {expected}")
    shares = (f"{result} {count} ({count / counts.total():.1%})" for result, count in counts.most_common())
    print(f"{name}: {counts.total()} sentences, {', '.join(shares)}")


if __name__ == "__main__":
    known = diseases()
    reader = TextReader(known)

    def read(text):
        return labels_of(reader.read(text, is_report=True), known)

    score("development", read, sentences(held_out=False), show_failures=True)
    if "--held-out" in sys.argv:
        score("held out", read, sentences(held_out=True))
        score("later", read, labelled(LATER_SENTENCES))
