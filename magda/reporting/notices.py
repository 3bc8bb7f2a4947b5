"""What a reader must know before relying on a report."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from magda.agents.conclusion import Interpretation
from magda.agents.history.records import Records
from magda.agents.screening.routed import uncalibrated
from magda.calibration.model import CalibratedEncoder
from magda.guidelines.plan import Plan
from magda.study import Study
from magda.tools.measured import MeasuredView

WITHOUT = {
    "biovil-t": "the signs that the guidelines describe were not assessed",
    "compact": "the film was not compared with labelled films",
}
# The picture's left and right would be taken for the patient's.
EDGES = {"top": "the top", "bottom": "the bottom", "left": "the side", "right": "the side"}


def missing_tool_notices(missing: Sequence[str], calibrated: Collection[str], lapsed: Sequence[str]) -> Iterator[str]:
    for name in missing:
        yield f"{name} could not be loaded, so {WITHOUT[name]}. `magda doctor` says why."
        if name in calibrated:
            yield f"This site's calibration of {name} is therefore not in force."
    if lapsed:
        yield f"This site's thresholds need a missing tool, and so are not in force, for: {', '.join(lapsed)}."


def failed_tool_notices(encoders: Sequence[CalibratedEncoder], plan: Plan) -> Iterator[str]:
    for encoder in encoders:
        unused = [disease.name for disease in plan.diseases if not encoder.may_judge(disease.clinical_name)]
        if not encoder.is_of_use:
            yield f"{encoder.name} failed its checks in calibration, so it is not used."
        elif unused:
            yield f"{encoder.name} failed checks in calibration, so it has no say on {', '.join(unused)}."


def calibration_notices(interpretation: Interpretation) -> Iterator[str]:
    if names := uncalibrated(interpretation.judged):
        which = "" if len(names) == len(interpretation.judged) else f" for {', '.join(names)}"
        yield f"NOT CALIBRATED{which}: expect false alarms and misses at unknown rates. See `magda calibrate`."
    if limits := {disease.planned.name: disease.limit for disease in interpretation.judged if disease.limit}:
        share = max(limit.flagged / limit.films for limit in limits.values())
        yield (
            f"NOT CALIBRATED with labelled cases: {', '.join(limits)}. {'Its' if len(limits) == 1 else 'Each'} "
            f"threshold is set to flag at most {share:.0%} of normal films. Other diseases and bedside films raise "
            "more alarms, and how many cases are missed here is unknown."
        )


def image_notices(study: Study) -> Iterator[str]:
    named = [(f"Image {image.number}", image) for image in study.images]
    if study.prior:
        named.append(("The prior image", study.prior))
    sides_in_doubt = {f"Image {view.number}" for view in study.measured.views if view.anatomy.mirrored}
    for name, image in named:
        if image.objection:
            fate = "was read only because the gate was overridden" if image.used else "was set aside"
            yield f"{name} {fate}: {image.objection}."
        if image.used and image.radiograph.mirrored and name not in sides_in_doubt:
            yield f"{name} is mirrored, by its PatientOrientation. Sides are the patient's: check them by the marker."
    films = [image.radiograph for image in study.used_images]
    if len(films) > 1 and not all(film.tag("StudyInstanceUID") for film in films):
        yield (
            f"{len(films)} frontal images were read together as one study, though nothing shows that they are of one "
            "patient. If they are not, diagnose each on its own."
        )
    if any(view.is_child for view in study.measured.views):
        yield "The patient is a child. The tools and the guidelines were made for adults."


def anatomy_notices(views: Sequence[MeasuredView]) -> Iterator[str]:
    for view in views:
        name, anatomy = f"Image {view.number}", view.anatomy
        if anatomy.mirrored:
            yield (
                f"{name} seems to be mirrored, or the patient has dextrocardia. "
                "No side is stated from it: check the side marker."
            )
        if anatomy.cut_off:
            edges = " and ".join(dict.fromkeys(EDGES[edge] for edge in anatomy.cut_off))
            yield f"{name} cuts off part of the lungs, at {edges}. What lies off the film was not assessed."
        if not anatomy.plausible:
            yield f"{name} shows no two lungs that magda can outline, so it gives no side, zone or measurement."


def unread_notices(study: Study) -> Iterator[str]:
    for why, count in Counter(study.history.unread if study.history else ()).items():
        yield f"History records left unread because {why}: {count}."


def history_notices(records: Records) -> Iterator[str]:
    if count := records.events_ignored:
        yield f"History events ignored because they are not over an hour older than the study: {count}."
    if count := records.texts_not_read:
        yield f"Earlier reports or notes not read, in whole or in part, because they are not in English: {count}."
    if count := records.labs_in_unknown_units:
        yield f"Lab values ignored because their unit cannot be compared with the guideline's: {count}."
