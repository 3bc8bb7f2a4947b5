"""What a reader must know before relying on a report."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from magda.agents.conclusion import Interpretation
from magda.agents.history.records import Records
from magda.agents.screening.routing import uncalibrated
from magda.reporting.report import Diagnosis
from magda.study import Study

WITHOUT = {
    "biovil-t": "the signs that the guidelines describe were not assessed",
    "compact": "the film was not compared with labelled films",
}


def missing_tool_notices(
    missing: Sequence[str], calibrated: Collection[str], diagnoses: Sequence[Diagnosis]
) -> Iterator[str]:
    unchecked = ", ".join(diagnosis.name for diagnosis in diagnoses if not diagnosis.checked)
    for name in missing:
        consequence = f" Not checked at all: {unchecked}." if unchecked else ""
        yield f"{name} could not be loaded, so {WITHOUT[name]}.{consequence} `magda doctor` says why."
        if name in calibrated:
            yield f"This site's calibration of {name} is therefore not in force."


def calibration_notices(interpretation: Interpretation) -> Iterator[str]:
    if names := uncalibrated(interpretation.judged):
        which = "" if len(names) == len(interpretation.judged) else f" for {', '.join(names)}"
        yield f"NOT CALIBRATED{which}: expect false alarms and misses at unknown rates. See `magda calibrate`."


def image_notices(study: Study) -> Iterator[str]:
    named = [(f"Image {image.number}", image) for image in study.images]
    if study.prior:
        named.append(("The prior image", study.prior))
    for name, image in named:
        if image.objection:
            fate = "was read only because the gate was overridden" if image.used else "was set aside"
            yield f"{name} {fate}: {image.objection}."
        if image.used and image.radiograph.mirrored:
            yield f"{name} is mirrored, by its PatientOrientation. Sides are the patient's: check them by the marker."
    films = [image.radiograph for image in study.used_images]
    if len(films) > 1 and not all(film.tag("StudyInstanceUID") for film in films):
        yield (
            f"{len(films)} frontal images were read together as one study, though nothing shows that they are of one "
            "patient. If they are not, diagnose each on its own."
        )
    if any(view.is_child for view in study.measured.views):
        yield "The patient is a child. The tools and the guidelines were made for adults."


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
