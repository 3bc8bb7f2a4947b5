"""What a calibration achieved, in lines for people."""

from collections.abc import Iterator

from magda.agents.screening.routed import RoutedDisease
from magda.calibration.model import CalibratedEncoder
from magda.datasets.cases import NEGATIVE, POSITIVE
from magda.evaluation.calibrate import METHOD, Outcome
from magda.evaluation.calibrate.figures import share_of
from magda.guidelines.plan import Plan
from magda.service import Magda


def summary_lines(outcome: Outcome, magda: Magda, plan: Plan) -> Iterator[str]:
    calibration, known = outcome.calibration, outcome.known
    for encoder in calibration.encoders:
        yield from _trial_lines(encoder)
    calibrated = magda.reconfigured(magda.tools, calibration)
    for row, disease in enumerate(calibrated.route(plan, METHOD)):
        alarms = share_of(outcome.alarms[:, row])
        rate = f" Alarms in 100 films: {100 * alarms.value:.0f} ({100 * alarms.low:.0f} to {100 * alarms.high:.0f})."
        yield f"{disease.planned.name}: {_how_judged(disease, outcome)}{rate if disease.can_be_judged else ''}"
    if calibration.abnormal:
        abnormal, normal = (
            share_of(outcome.held_out.looks_normal[known.abnormal == kind]) for kind in (POSITIVE, NEGATIVE)
        )
        yield f"Nothing was found on {normal} of the normal films, and on {abnormal} of the abnormal ones."
    if known.thinned:
        yield (
            f"Mostly the alarms were labelled for {', '.join(known.thinned)}, so only some of those labels were used. "
            "Label a run of consecutive films whole."
        )
    if known.unmatched:
        yield f"These columns match no disease of {plan.name}, and were not used: {', '.join(known.unmatched)}."
    if normal_films := calibration.normal_films:
        yield f"{normal_films.count} normal films set the thresholds of diseases that have no labels."
    yield f"Fitted on {calibration.data}; {known.unread} more were missing or refused. Intervals are 95%."


def _trial_lines(encoder: CalibratedEncoder) -> Iterator[str]:
    passed = [trial for trial in encoder.trials if trial.outcome == "passed"]
    failed = [trial for trial in encoder.trials if trial.outcome == "failed"]
    checks = f"{len(passed)} of {len(passed) + len(failed)} checks"
    if not (encoder.is_trusted or failed):
        yield f"{encoder.name} is UNPROVEN: too few of these films are sick. It is used only where labels passed it."
    elif not encoder.is_of_use:
        yield f"{encoder.name} FAILED: it passed {checks}, and will not be used at all."
    elif not encoder.is_trusted:
        yield f"{encoder.name} FAILED: it passed {checks}, and will be used only where labels showed it to be right."
    elif passed or failed:
        yield f"{encoder.name} passed {checks}."
    for trial in failed:
        yield f"  It failed on {trial.disease}, and is not used for it: AUROC {trial.auroc:.2f} by {trial.judge}."


def _how_judged(disease: RoutedDisease, outcome: Outcome) -> str:
    entry, limit = disease.calibration, disease.limit
    if entry and entry.performance and entry in outcome.calibration.diseases:
        assert disease.validated_tool
        figures = entry.performance
        return (
            f"by {disease.validated_tool.info.name}, for {entry.target}. On {figures.positives} held-out cases, "
            f"sensitivity {figures.sensitivity}; specificity {figures.specificity}."
        )
    if entry:
        return "too few labels here, so it keeps the shipped values."
    if limit:
        return f"by normal films, of which it flags {limit.flagged} in {limit.films}. Its sensitivity is unknown."
    if disease.can_be_judged:
        return "not calibrated: it has too few labels, and there are too few normal films."
    return "not checked: no trusted tool can assess it."
