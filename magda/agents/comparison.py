"""Compare a study with an earlier image of the same patient."""

from collections.abc import Sequence

import numpy as np

from magda.agents.plan import PlannedDisease
from magda.reporting.report import Comparison, Diagnosis
from magda.tools.clip_tool import ClipTool
from magda.tools.encoder import Embedding, Probe

# The words of BioViL-T's own temporal classification
COURSES = ("improving", "stable", "worsening")
CHANGES = {
    ("absent", "present"): "new",
    ("present", "present"): "persisting",
    ("present", "absent"): "no_longer_detected",
    ("absent", "absent"): "neither",
}


def compare(
    diseases: Sequence[PlannedDisease],
    now: Sequence[Diagnosis],
    before: Sequence[Diagnosis],
    tool: ClipTool,
    pair: Embedding | None,
) -> list[Comparison]:
    """`pair` is both images embedded together, where the encoder can do that."""
    comparisons = []
    for disease, current, prior in zip(diseases, now, before, strict=True):
        change = CHANGES.get((prior.verdict, current.verdict), "undetermined")
        progression = _progression(disease, tool, pair) if pair and change == "persisting" else None
        fields = {
            "change": change,
            "prior_verdict": prior.verdict,
            "prior_score": prior.score,
            "progression": progression,
        }
        comparisons.append(Comparison.model_validate(fields))
    return comparisons


def _progression(disease: PlannedDisease, tool: ClipTool, pair: Embedding) -> dict[str, float]:
    axes = tool.prepare([Probe(f"The {disease.clinical_name} is {course}.", None) for course in COURSES])
    odds = np.exp([pair.vector @ axis.direction for axis in axes if axis], dtype=float)
    return dict(zip(COURSES, (odds / odds.sum()).round(4).tolist(), strict=True))
