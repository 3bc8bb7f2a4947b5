"""Fit a calibration to a site's known films, and measure how it does on films that it was not fitted to."""

from dataclasses import dataclass

from magda.calibration.model import Calibration
from magda.errors import InputError
from magda.evaluation.calibrate.figures import HeldOut, hold_out, with_figures
from magda.evaluation.calibrate.fit import Fitter
from magda.evaluation.calibrate.known import METHOD, Known, Mask
from magda.evaluation.calibrate.normal_films import normal_films, normal_rows
from magda.evaluation.calibrate.selection import alarms_of, without_selection
from magda.evaluation.calibrate.targets import Targets
from magda.evaluation.calibrate.trials import try_tools
from magda.guidelines.plan import Plan
from magda.service import Magda

__all__ = ["METHOD", "Outcome", "Targets", "calibrate"]


@dataclass(frozen=True)
class Outcome:
    calibration: Calibration
    known: Known
    held_out: HeldOut
    alarms: Mask  # (studies, the plan's diseases), by the whole calibration


def calibrate(magda: Magda, plan: Plan, known: Known, targets: Targets) -> Outcome:
    """What `magda` has in force already is the starting point, and stays where these films say nothing."""
    known = without_selection(magda, plan, known)
    encoders = try_tools(magda, plan, known)
    fitter = Fitter(magda, plan, known, encoders, targets)
    normal = normal_films(magda.tools, [known.measured[row] for row in normal_rows(magda, known)])
    calibration = fitter.fit(known.everything).model_copy(update={"normal_films": normal})
    _check_useful(magda, calibration)
    held_out = hold_out(magda, plan, known, fitter)
    calibration = with_figures(calibration, magda, plan, known, held_out)
    _check_points_were_fitted(calibration, plan, targets)
    alarms = alarms_of(magda.reconfigured(magda.tools, calibration), plan, known)
    return Outcome(calibration, known, held_out, alarms)


def _check_points_were_fitted(calibration: Calibration, plan: Plan, targets: Targets) -> None:
    fitted = {entry.disease for entry in calibration.diseases}
    if (targets.sensitivity or targets.urgent_sensitivity) and not fitted:
        raise InputError("A sensitivity needs labelled cases. Without them, set `false_alarms` in the guidelines.")
    for disease in plan.diseases:
        if targets.chosen_for(disease) and disease.clinical_name not in fitted:
            raise InputError(
                f"{disease.name} has too few labelled cases for an operating point, or no tool that sees it. "
                "Without labels, set its `false_alarms` in the guidelines."
            )


def _check_useful(magda: Magda, calibration: Calibration) -> None:
    failed = [encoder.name for encoder in calibration.encoders if not encoder.is_of_use]
    if len(failed) == len(calibration.encoders):
        raise InputError(
            f"{' and '.join(failed)} failed: no better than chance on the diseases that could be checked. "
            "Check the labels, or choose another --encoder."
        )
    if calibration.diseases or calibration.normal_films:
        return
    if any(tool.info.calibration for tool in magda.tools):
        raise InputError("No disease has 3 positive and 3 negative cases, and under 20 films are normal. Add more.")
    raise InputError(
        "No disease has enough cases to show that the encoder sees it, and under 20 films are known to be normal. "
        "Add labelled cases, or add compact to --encoder: it picks out the normal films and checks the other tool."
    )
