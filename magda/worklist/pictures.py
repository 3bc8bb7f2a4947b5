"""Add the film and its heat maps to a stored report."""

import base64
import json
from typing import Any, cast

from PIL import Image
from pydicom import Dataset
from sqlalchemy import Row

from magda.imaging.radiograph import Radiograph
from magda.imaging.study import StudyImage
from magda.reporting.report import Diagnosis, Report, View
from magda.service import Magda
from magda.study import Study
from magda.tools.measured import MeasuredStudy, MeasuredView
from magda.worklist.entries import NotRead
from magda.worklist.measurements import unpack, were_made_with


def with_previews[AnyReport: Report | NotRead](report: AnyReport, jpegs: dict[int, bytes]) -> AnyReport:
    urls = {number: f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" for number, jpeg in jpegs.items()}
    views = [view.model_copy(update={"preview": urls.get(view.number)}) for view in report.views]
    return cast(AnyReport, report.model_copy(update={"views": views}))


def with_heat_maps(report: Report, reading: Row[Any], magda: Magda) -> Report:
    """Drawn from the stored measurements, so that no diagnosis waits for maps that nobody may look at.

    Only the maps and outlines are new. The report stays as it is where the models or the plan have changed since.
    """
    made, method = report.provenance, magda.method("compiled")
    if any(view.outlines for view in report.views) or made.guidelines not in magda.guideline_sets:
        return report
    plan = magda.named_plan(made.guidelines)
    is_measured = reading.measurements and were_made_with(json.loads(reading.digests), magda.digests(method))
    if not is_measured or plan.digest != made.plan_digest:
        return report
    views = unpack(reading.measurements)
    images = [_stand_in(report.views[view.number - 1], view) for view in views]
    study = Study(images, MeasuredStudy(views))
    if not magda.with_prior(study, views[0], method):  # Or the stand-ins would be measured.
        return report
    again = magda.interpret(study, plan, method, heat_maps=True)
    outlines = {view.number: view.outlines for view in again.views}
    return report.model_copy(
        update={
            "diagnoses": [_with_maps(diagnosis, again[diagnosis.name]) for diagnosis in report.diagnoses],
            "views": [view.model_copy(update={"outlines": outlines.get(view.number)}) for view in report.views],
        }
    )


def _stand_in(view: View, measured: MeasuredView) -> StudyImage:
    """To draw the maps, only the film's size and orientation are needed."""
    tags = Dataset()
    tags.PatientOrientation = ["R" if measured.mirrored else "L", "F"]
    film = Radiograph(Image.new("L", (1, 1)), (view.width, view.height), tags)
    return StudyImage(view.number, film, objection=None, used=True)


def _with_maps(diagnosis: Diagnosis, again: Diagnosis) -> Diagnosis:
    maps = {(each.positive, each.tool, each.view): each.heat_map for each in again.findings}
    findings = [
        finding.model_copy(update={"heat_map": maps.get((finding.positive, finding.tool, finding.view))})
        for finding in diagnosis.findings
    ]
    return diagnosis.model_copy(update={"findings": findings})
