"""For which concepts the peak of a heat map may be put into words."""

import json
from pathlib import Path

from magda.tools.compact.concepts import OUTSIDE_THE_LUNGS

TABLE = Path(__file__).with_name("pointing.json")  # written by benchmarks/pointing.py
RELIABLE_SHARE = 0.85
FEWEST_FILMS = 10


def reliable_concepts(weights_digest: str, part: str) -> frozenset[str]:
    """`part` is "side" or "zone". Other weights than those that were measured have none."""
    table = json.loads(TABLE.read_bytes())
    if table["weights"] != weights_digest:
        return frozenset()
    reliable = {
        concept
        for concept, counts in table["concepts"].items()
        # The samples are small, so one lucky film must not be what passes a concept.
        if counts["films"] >= FEWEST_FILMS and (counts[part] - 1) / counts["films"] >= RELIABLE_SHARE
    }
    return frozenset(reliable - OUTSIDE_THE_LUNGS)
