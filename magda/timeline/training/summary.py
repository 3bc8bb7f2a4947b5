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
    found: dict[str, _Runs] = {}
    for path in sorted(out.glob(f"{first[0].design.task}-*/{PREDICTIONS}")):
        config, predictions = read_run(path.parent)
        arm = Arm.model_validate(config["settings"]["arm"])
        found.setdefault(arm.name, _Runs(arm, config)).seeds[config["seed"]] = {each.case: each for each in predictions}
    runs = [found[name] for name in dict.fromkeys([*(arm.name for arm in first), *found])]
    # Resampling many labels is slow, so for them it is done for the leading comparison alone.
    every = len(first[0].design.labels) == 1
    pairs = list(_pairs(runs))
    main, baseline = pairs[0] if pairs and pairs[0][0] is runs[0] else (runs[0], None)
    cases = _common(main, baseline)
    return {
        **{key: main.config[key] for key in ("split_mode", "eval_split", "left_out")},
        "arms": [_row(each, None, list(each.cases), every) for each in runs],
        "comparisons": [
            _row(ours, theirs, common, every or not number)
            for number, (ours, theirs) in enumerate(pairs)
            if (common := _common(ours, theirs))
        ],
        "slices": [
            {"slice": name} | _row(main, baseline, np.array(cases)[chosen].tolist(), False)
            for name, chosen in slices([main.cases[case] for case in cases]).items()
        ],
        "note_availability": {
            each.arm.name: each.config["note_availability"] for each in runs if "note_availability" in each.config
        },
        "disclaimer": DISCLAIMER,
    }


def _pairs(runs: list[_Runs]) -> Iterator[tuple[_Runs, _Runs]]:
    """An ablation against the arm that it varies; any other arm against each that knows less."""

    def known(arm: Arm) -> set[str]:
        return {*arm.design.inputs, *["presence"] * ("text" in arm.design.inputs)}

    for ours, theirs in permutations(runs, 2):
        a, b = ours.arm, theirs.arm
        alike = (a.required, a.logistic) == (b.required, b.logistic) and not b.varies
        if a.varies == b.name or (not a.varies and alike and known(b) < known(a)):
            yield ours, theirs


def _common(ours: _Runs, theirs: _Runs | None) -> list[str]:
    return [case for case in ours.cases if not theirs or case in theirs.cases]


def _row(ours: _Runs, theirs: _Runs | None, cases: list[str], bootstrap: bool) -> dict[str, Any]:
    seeds = sorted(seed for seed in ours.seeds if not theirs or seed in theirs.seeds)
    outcomes, patients = ours.outcomes(cases, seeds), [ours.cases[case].patient for case in cases]
    return {
        "arm": ours.arm.name,
        "against": theirs.arm.name if theirs else None,
        "seeds": len(seeds),
        "cases": len(cases),
        "positives": int(outcomes[0].truth.any(1).sum()),
        **describe(outcomes, patients, theirs.outcomes(cases, seeds) if theirs else None, bootstrap),
    }
