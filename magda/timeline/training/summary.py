"""Every finished run in an experiment's folder, compared."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np

from magda.evaluation.metrics import Outcomes
from magda.evaluation.results import slices
from magda.evaluation.run import PREDICTIONS, Prediction, read_run
from magda.reporting.report import DISCLAIMER
from magda.timeline.training.arms import Arm
from magda.timeline.training.statistics import describe


@dataclass
class _Runs:
    arm: Arm
    config: dict[str, Any]
    seeds: dict[int, dict[str, Prediction]] = field(default_factory=dict)

    @property
    def cases(self) -> dict[str, Prediction]:
        return next(iter(self.seeds.values()))

    def outcomes(self, cases: list[str], seeds: list[int]) -> list[Outcomes]:
        return [Outcomes.of([self.seeds[seed][case] for case in cases]) for seed in seeds]


def summarise(out: Path, first: list[Arm]) -> dict[str, Any]:
    """The arms in `first` lead, and the very first is also given by slice."""
    all_runs = _read_runs(out, first)
    pairs = list(_pairs(all_runs))
    main = all_runs[0]
    baseline = pairs[0][1] if pairs and pairs[0][0] is main else None

    # Resampling many labels is slow, so for them it is done for the leading comparison alone.
    one_label = len(first[0].design.labels) == 1
    comparisons = []
    for number, (ours, theirs) in enumerate(pairs):
        if common := _common(ours, theirs):
            comparisons.append(_row(ours, theirs, common, bootstrap=one_label or number == 0))

    cases = _common(main, baseline)
    by_slice = []
    for name, chosen in slices([main.cases[case] for case in cases]).items():
        in_slice = np.array(cases)[chosen].tolist()
        by_slice.append({"slice": name} | _row(main, baseline, in_slice, bootstrap=False))

    return {
        **{key: main.config[key] for key in ("split_mode", "eval_split", "left_out")},
        "arms": [_row(runs, None, list(runs.cases), bootstrap=one_label) for runs in all_runs],
        "comparisons": comparisons,
        "slices": by_slice,
        "note_availability": {
            runs.arm.name: runs.config["note_availability"] for runs in all_runs if "note_availability" in runs.config
        },
        "disclaimer": DISCLAIMER,
    }


def _read_runs(out: Path, first: list[Arm]) -> list[_Runs]:
    found: dict[str, _Runs] = {}
    for path in sorted(out.glob(f"{first[0].design.task}-*/{PREDICTIONS}")):
        config, predictions = read_run(path.parent)
        arm = Arm.model_validate(config["settings"]["arm"])
        runs = found.setdefault(arm.name, _Runs(arm, config))
        runs.seeds[config["seed"]] = {prediction.case: prediction for prediction in predictions}
    names = [arm.name for arm in first] + list(found)
    return [found[name] for name in dict.fromkeys(names)]


def _pairs(all_runs: list[_Runs]) -> Iterator[tuple[_Runs, _Runs]]:
    for ours, theirs in permutations(all_runs, 2):
        if _is_compared_with(ours.arm, theirs.arm):
            yield ours, theirs


def _is_compared_with(arm: Arm, other: Arm) -> bool:
    """An ablation against the arm that it varies; any other arm against each that knows less."""
    if arm.varies:
        return arm.varies == other.name
    alike = arm.required == other.required and arm.logistic == other.logistic and not other.varies
    return alike and _known_modalities(other) < _known_modalities(arm)


def _known_modalities(arm: Arm) -> set[str]:
    known: set[str] = set(arm.design.inputs)
    if "text" in known:  # An arm that reads the notes also knows whether there are any.
        known.add("presence")
    return known


def _common(ours: _Runs, theirs: _Runs | None) -> list[str]:
    return [case for case in ours.cases if not theirs or case in theirs.cases]


def _row(ours: _Runs, theirs: _Runs | None, cases: list[str], bootstrap: bool) -> dict[str, Any]:
    seeds = sorted(seed for seed in ours.seeds if not theirs or seed in theirs.seeds)
    outcomes = ours.outcomes(cases, seeds)
    baseline = theirs.outcomes(cases, seeds) if theirs else None
    patients = [ours.cases[case].patient for case in cases]
    return {
        "arm": ours.arm.name,
        "against": theirs.arm.name if theirs else None,
        "seeds": len(seeds),
        "cases": len(cases),
        "positives": int(outcomes[0].truth.any(1).sum()),
        **describe(outcomes, patients, baseline, bootstrap),
    }
