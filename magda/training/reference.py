"""Measure the normal films that a classifier's reference is made of."""

from itertools import product
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from magda.calibration.reference import write_reference
from magda.datasets import Case, nih, read_dataset
from magda.datasets.cases import POSITIVE
from magda.datasets.nih_splits import patient_of
from magda.errors import InputError
from magda.guidelines.model import SIDES, ZONES, Where
from magda.imaging.gate import Gate
from magda.imaging.study import admit
from magda.inputs import study_images
from magda.tools.anatomy import AnatomyTool
from magda.tools.compact.concepts import CONCEPTS
from magda.tools.compact.tool import Compact
from magda.tools.measured import MeasuredView, measure_view
from magda.tools.protocol import Concept, Pattern, ToolContext
from magda.tools.regions import pattern_log_odds

FEWEST_FILMS = 20  # With fewer, 5% of them is no film at all.


def make_reference(root: Path, tool: Compact, context: ToolContext, out: Path) -> int:
    """Returns how many films it holds."""
    gate, anatomy = Gate(context.disk_cache), AnatomyTool(context)
    films = []
    for case in tqdm(normal_cases(root), unit=" films", disable=None):
        try:
            (image,) = admit(study_images(case.images), gate)
        except InputError:
            continue
        view = measure_view(image, [tool], anatomy)
        if view.anatomy.plausible:
            films.append(_answers(view, tool))
    if len(films) < FEWEST_FILMS:
        raise InputError(f"A reference needs {FEWEST_FILMS} normal PA films in the val split, which has {len(films)}.")
    write_reference(out, films, [tool.info.digest, anatomy.digest])
    return len(films)


def normal_cases(root: Path) -> list[Case]:
    """PA films of patients with no finding in any study: on others, NIH's "No Finding" often means "no change"."""
    rows = nih.entries(root)
    ever_sick = {patient_of(name) for name, row in rows.items() if POSITIVE in nih.labels_in(row).values()}
    cases = read_dataset(root, "val", "nih").cases
    return [case for case in cases if case.view == "PA" and case.patient not in ever_sick]


def _answers(view: MeasuredView, tool: Compact) -> dict[str, float | None]:
    """To every query that a guideline could make."""
    measurement = view.measurements[tool.info.name]
    concepts = [Concept(name) for name in CONCEPTS]
    parts = product([None, *get_args(ZONES)], [None, *get_args(SIDES)])
    places = [Where(zone=zone, side=side) for zone, side in parts if zone or side]
    patterns = [Pattern(concept.name, place) for concept in concepts if tool.can_place(concept) for place in places]
    answers = [*tool.answer(measurement, concepts), *pattern_log_odds(tool, measurement, view.anatomy, patterns)]
    keys = [query.key for query in (*concepts, *patterns)]
    return {**dict(zip(keys, answers, strict=True)), **view.anatomy.measures}
