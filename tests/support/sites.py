"""A simulated hospital: patients with hidden diseases, and tools that see them well, poorly or not at all."""

from dataclasses import replace

import numpy as np

from magda.evaluation.calibrate.known import Known
from magda.guidelines.catalogue import built_in_plans
from magda.guidelines.plan import read_plan
from magda.tools import Concept, Measurement, Prompts, ToolInfo
from magda.tools.compact.concepts import ALL_OUTPUTS, CONCEPTS
from magda.tools.measured import MeasuredStudy

NIH = read_plan(built_in_plans()["nih"])
TERMS = [disease.clinical_name for disease in NIH.diseases]
COLUMNS = {label: column for column, label in enumerate(CONCEPTS.values())}
SIGNS = {finding.positive: row for row, disease in enumerate(NIH.diseases) for finding in disease.findings}
EFFUSION, ATELECTASIS, PNEUMOTHORAX = (COLUMNS[name] for name in ("Effusion", "Atelectasis", "Pneumothorax"))
SPARE = 8  # outputs of a CLIP model for signs that no simulated patient has


class Classifier:
    """Its vector holds its log-odds."""

    info = ToolInfo("classifier", "a simulation", "classifier-weights", supervised=True, max_history_shift=0.5)

    def can_answer(self, query):
        return type(query) is Concept and query.name in ALL_OUTPUTS

    def measure(self, film):
        return Measurement(np.zeros(len(ALL_OUTPUTS), np.float32))

    def answer(self, measurement, queries):
        return [float(measurement.vector[ALL_OUTPUTS.index(query.name)]) for query in queries]

    def heat_map(self, measurement, query):
        return None


class Clip(Classifier):
    """Every prompt is biased upwards, so that a fixed threshold flags nearly all."""

    info = ToolInfo("clip", "a simulation", "clip-weights", supervised=False)

    def can_answer(self, query):
        return isinstance(query, Prompts)

    def measure(self, film):
        return Measurement(np.zeros(len(COLUMNS) + SPARE, np.float32))

    def answer(self, measurement, queries):
        rows = [SIGNS.get(query.positive, len(COLUMNS) + len(query.key) % SPARE) for query in queries]
        return [2 + float(measurement.vector[row]) for row in rows]


def patients(view, seed, count, classifier=2.0, clip=0.0):
    """`view` lends its anatomy. The numbers say how far a disease shifts each tool's score, in units of its noise."""
    random = np.random.default_rng(seed)
    is_sick = random.random(count) < 0.6
    truth = is_sick[:, None] & (random.random((count, len(COLUMNS))) < 0.2)
    truth[:, ATELECTASIS] |= truth[:, EFFUSION] & (random.random(count) < 0.8)
    shown = np.column_stack([truth, truth.any(1), np.zeros(count)])
    by_classifier = random.normal(size=shown.shape) + classifier * shown - 2
    by_clip = random.normal(size=(count, len(COLUMNS) + SPARE)) + clip * np.pad(truth, ((0, 0), (0, SPARE)))
    measured = [
        MeasuredStudy([replace(view, measurements={"classifier": Measurement(one), "clip": Measurement(other)})])
        for one, other in zip(np.float32(by_classifier), np.float32(by_clip), strict=True)
    ]
    return Known(measured, truth.astype(int), truth.any(1).astype(int), list(map(str, range(count))), "simulated cases")


def unlabelled(known, plan=NIH):
    count = len(known.measured)
    return replace(known, labels=np.full((count, len(plan.diseases)), -1), abnormal=np.full(count, -1))


def only(known, *columns):
    """With the labels of only these diseases, which is far quicker to fit."""
    labels = np.full_like(known.labels, -1)
    labels[:, columns] = known.labels[:, columns]
    return replace(known, labels=labels)
