"""The models and films that the benchmarks share."""

import json
import os
from functools import cache
from pathlib import Path

from PIL import Image
from platformdirs import user_cache_path

from tests.support.films import DATA, real_film


@cache
def films():
    """NIH's originals of 1,024 px where the real data is at hand; otherwise the sample film at that size."""
    originals = sorted((DATA / "nih" / "full-size").glob("*.png"))
    return [Image.open(path).convert("L") for path in originals] or [Image.fromarray(real_film()).resize((1024, 1024))]


@cache
def biovil_folder():
    """The real weights if BIOVIL_T names their folder, or else a twin."""
    if "BIOVIL_T" in os.environ:
        return Path(os.environ["BIOVIL_T"])
    from tests.support.twin import IMAGE_WEIGHTS, build_twin

    folder = user_cache_path("magda-benchmarks") / "twin"
    return folder if (folder / IMAGE_WEIGHTS).exists() else build_twin(folder, films() if len(films()) > 1 else None)


def stated_guidelines(diseases, findings):
    """Guidelines that leave nothing for the LLM to write."""

    def finding(name):
        texts = {"means": "It speaks for it.", "absence": "It is less likely."}
        return {"name": name, "role": "supporting", "positive": name, "negative": f"no {name}", **texts}

    each = [[finding(f"sign {d}-{f}") for f in range(findings)] for d in range(diseases)]
    return json.dumps(
        [{"name": f"disease {d}", "sufficient": 1, "findings": signs} for d, signs in enumerate(each)]
    ).encode()
