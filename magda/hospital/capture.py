"""The film with its heat maps, outlines and the impression, as a DICOM secondary capture that any viewer can show."""

import textwrap

import numpy as np
from highdicom import sc
from PIL import Image, ImageDraw, ImageFont, ImageOps

from magda.hospital.source import as_file, new_series, sources, with_known_class, with_urgency
from magda.imaging.radiograph import Radiograph, Region
from magda.reporting.report import TIPPED, Diagnosis, FindingResult, Location, Report, View, by_importance
from magda.study import Study
from magda.verdicts import Verdict

SIDE = 1024
AMBER, BLUE = (255, 176, 0), (110, 170, 230)
OUTLINE_COLOURS = {"right_lung": (90, 210, 190), "left_lung": (90, 210, 190), "heart": (220, 150, 235)}


def secondary_capture(report: Report, study: Study) -> bytes:
    """Of the view that shows the most. The report must have its heat maps."""
    present = [diagnosis for diagnosis in by_importance(report.diagnoses) if diagnosis.verdict is Verdict.PRESENT]
    marks = [_mark(diagnosis) for diagnosis in present if diagnosis.support()]
    film = max(study.used_images, key=lambda image: sum(finding.view == image.number for _, finding in marks))
    view = report.views[film.number - 1]
    shown = [(name, finding) for name, finding in marks if finding.view == film.number]
    picture = overlay(film.radiograph, view, shown)
    ratio = report.measurements.summary
    if report.measurements.view not in (None, film.number):
        ratio += " It was measured on another view."
    lines = ["magda: UNVERIFIED. " + report.disclaimer, *report.notices, report.impression, ratio]
    if unplaced := [name for name, finding in shown if finding.heat_map and not _ring(finding)]:
        lines.append(f"Shaded, but not to be relied on for the place: {'; '.join(unplaced)}.")
    source = with_known_class(sources(study)[film.number])
    image = sc.SCImage.from_ref_dataset(
        source,
        np.asarray(captioned(picture, lines)),
        photometric_interpretation="RGB",
        bits_allocated=8,
        coordinate_system="PATIENT",
        patient_orientation=("R" if film.radiograph.mirrored else "L", "F"),
        **new_series(902, with_urgency("magda overlay, unverified", report)),
    )
    image.BodyPartExamined = "CHEST"
    if view.mirrored:  # A viewer would print L and R beside the picture.
        image.PatientOrientation = []
    return as_file(image, source)


def _mark(diagnosis: Diagnosis) -> tuple[str, FindingResult]:
    """What is written on the film, at the disease's strongest finding that has a map."""
    finding = max(diagnosis.support(), key=lambda finding: (bool(finding.heat_map), finding.probability or 0))
    name = diagnosis.name[:40]
    if finding.kind == "resemblance":
        name = f"Resembles {name}"
    return (f"{name} ({TIPPED})" if diagnosis.tipped_by_history else name), finding


def _ring(finding: FindingResult) -> Location | None:
    """A ring always shows a side, so none is drawn where the side may not be stated."""
    return finding.location if finding.location and finding.location.side else None


def overlay(film: Radiograph, view: View, marks: list[tuple[str, FindingResult]]) -> Image.Image:
    assert view.region
    region = Region(**dict(view.region))
    picture = ImageOps.contain(film.stored_picture, (SIDE, SIDE)).convert("RGB")
    left, top, right, bottom = box = tuple(round(edge) for edge in region.in_pixels(picture.size))
    if maps := [finding.heat_map for _, finding in marks if finding.heat_map]:
        heat = Image.fromarray(np.max(maps, 0).astype(np.uint8)).resize(
            (right - left, bottom - top), Image.Resampling.BICUBIC
        )
        picture.paste(AMBER, (left, top, right, bottom), heat.point(lambda value: max(0, value - 170)))
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(20)
    pen.rectangle(box, outline=BLUE)
    for organ, polygon in view.outlines or ():
        if polygon:
            corners = [(x * picture.width, y * picture.height) for x, y in polygon]
            pen.polygon(corners, outline=OUTLINE_COLOURS[organ])
    taken: list[float] = []
    for name, finding in marks:
        if ring := _ring(finding):
            x, y = ring.x * picture.width, ring.y * picture.height
            pen.circle((x, y), 7, outline="white", width=2)
            while any(abs(y - other) < 22 for other in taken):  # Diseases often peak in the same place.
                y += 22
            taken.append(y)
            anchor, gap = ("lm", 12) if x < 0.7 * picture.width else ("rm", -12)
            pen.text((x + gap, y), name, "white", font, anchor, stroke_width=2, stroke_fill="black")
    return picture


def captioned(picture: Image.Image, lines: list[str]) -> Image.Image:
    wrapped = [part for line in lines for part in textwrap.wrap(line, max(20, picture.width // 10))]
    framed = ImageOps.expand(picture, (0, 0, 0, 24 * len(wrapped) + 20))
    pen, font = ImageDraw.Draw(framed), ImageFont.load_default(18)
    for row, line in enumerate(wrapped):
        pen.text((12, picture.height + 10 + 24 * row), line, "white", font)
    return framed
