"""What the report says about the study as a whole: its views, and what a reader must know first."""

import base64
from io import BytesIO

from magda.agents.consultation import Outcome
from magda.agents.study import Study
from magda.agents.summary import is_child
from magda.imaging.radiograph import Radiograph
from magda.reporting.report import Box, View


def views_of(study: Study, previews: bool) -> list[View]:
    regions = {film.number: Box(**embedding.region._asdict()) for film, embedding in study.views}
    return [
        View(
            number=film.number,
            width=film.radiograph.size[0],
            height=film.radiograph.size[1],
            region=regions.get(film.number),
            objection=film.objection,
            preview=jpeg_url(film.radiograph) if previews else None,
        )
        for film in study.films
    ]


def jpeg_url(film: Radiograph, longest_side: int = 2048) -> str:
    picture = film.picture.copy()
    picture.thumbnail((longest_side, longest_side))
    picture.save(data := BytesIO(), "JPEG", quality=92)
    return f"data:image/jpeg;base64,{base64.b64encode(data.getvalue()).decode()}"


def overridden(study: Study) -> bool:
    return any(film.objection for film, _ in (*study.views, *(study.prior.views if study.prior else ())))


def notices_for(study: Study, outcome: Outcome) -> list[str]:
    notices = []
    judged = [each for each in outcome.screened if each.can_be_judged]
    if uncalibrated := [each.disease.name for each in judged if not each.calibrated]:
        which = "" if len(uncalibrated) == len(judged) else f" for {', '.join(uncalibrated)}"
        notices.append(
            f"NOT CALIBRATED{which}: expect false alarms and misses at unknown rates. See `magda calibrate`."
        )
    named = [(f"Image {film.number}", film) for film in study.films]
    for name, film in named + [("The prior image", film) for film, _ in (study.prior.views if study.prior else ())]:
        if film.objection:
            fate = "was read only because the gate was overridden" if film.used else "was set aside"
            notices.append(f"{name} {fate}: {film.objection}.")
    if any(map(is_child, study.radiographs)):
        notices.append("The patient is a child. The encoder and the guidelines were made for adults.")
    if outcome.history and (count := outcome.history.events_ignored):
        notices.append(f"History events ignored because they are not over an hour older than the study: {count}.")
    if outcome.history and (count := outcome.history.labs_in_unknown_units):
        notices.append(f"Lab values ignored because their unit cannot be compared with the guideline's: {count}.")
    if study.opinions and not any(each.second_opinion for each in outcome.diagnoses):
        notices.append("There is no second opinion: the history model's labels name no disease of these guidelines.")
    return notices
