"""What is kept of a study's films once the tools have measured them: plain data, with no pixels."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from magda.imaging.radiograph import Radiograph, Region
from magda.imaging.study import StudyImage
from magda.tools.anatomy import Anatomy, AnatomyTool
from magda.tools.clip.framing import CroppingTool, holding_lungs
from magda.tools.protocol import LungTool, Measurement, TemporalTool, Tool

ADULT_YEARS = 16
AP_VIEW_CODE = "399348003"
UNITS_IN_A_YEAR = {"D": 365, "W": 52, "M": 12, "Y": 1}


@dataclass(frozen=True)
class MeasuredView:
    number: int  # counts the request's images from 1
    measurements: Mapping[str, Measurement]  # by the tool's name
    anatomy: Anatomy
    exposed: Region
    mirrored: bool  # the file holds the mirror image of what the tools saw
    # Only DICOM tags tell these two.
    is_ap: bool
    is_child: bool
    reframed: frozenset[str] = frozenset()  # the tools whose usual crop was moved or widened to hold the lungs


@dataclass(frozen=True)
class MeasuredStudy:
    views: Sequence[MeasuredView]
    prior: MeasuredView | None = None
    pairs: Mapping[str, Measurement] = field(default_factory=dict)  # the film beside the prior, by the tools that can


def measure_view(
    image: StudyImage, tools: Sequence[Tool], anatomy_tool: AnatomyTool, following_lungs: Container[str] = ()
) -> MeasuredView:
    """`following_lungs` names the tools whose crop may be changed."""
    film = image.radiograph
    anatomy = anatomy_tool.measure(film)
    reframed = {
        tool.info.name: measurement
        for tool in tools
        if tool.info.name in following_lungs and (measurement := _measure_reframed(tool, film, anatomy))
    }
    return MeasuredView(
        number=image.number,
        measurements={tool.info.name: reframed.get(tool.info.name) or _measure(tool, film, anatomy) for tool in tools},
        anatomy=anatomy,
        exposed=film.exposed,
        mirrored=film.mirrored,
        is_ap=_is_ap(film),
        is_child=_is_child(film),
        reframed=frozenset(reframed),
    )


def _measure(tool: Tool, film: Radiograph, anatomy: Anatomy) -> Measurement:
    return tool.measure_lungs(film, anatomy.lung_box()) if isinstance(tool, LungTool) else tool.measure(film)


def _measure_reframed(tool: Tool, film: Radiograph, anatomy: Anatomy) -> Measurement | None:
    """None where the tool's usual view will do."""
    lungs = anatomy.lung_box()
    if lungs is None or not isinstance(tool, CroppingTool):
        return None
    usual = tool.usual_crop(film)
    region = holding_lungs(usual, lungs)
    return None if region == usual else tool.measure_region(film, region)


def measure_pair(film: Radiograph, earlier: Radiograph, tools: Sequence[Tool]) -> dict[str, Measurement]:
    return {tool.info.name: tool.measure_pair(film, earlier) for tool in tools if isinstance(tool, TemporalTool)}


def _is_ap(film: Radiograph) -> bool:
    return film.tag("ViewPosition").upper() == "AP" or AP_VIEW_CODE in film.tag("ViewCodeSequence")


def _is_child(film: Radiograph) -> bool:
    age = film.tag("PatientAge")
    if age[:-1].isdecimal() and age[-1] in UNITS_IN_A_YEAR:
        return int(age[:-1]) < ADULT_YEARS * UNITS_IN_A_YEAR[age[-1]]
    born, taken = film.tag("PatientBirthDate"), film.tag("StudyDate")
    # As numbers, dates of the form YYYYMMDD lie 10,000 apart for each year.
    return born.isdecimal() and taken.isdecimal() and 0 <= int(taken) - int(born) < ADULT_YEARS * 10_000
