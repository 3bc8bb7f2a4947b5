"""A study's images as the report lists them."""

import base64
from collections.abc import Mapping
from io import BytesIO

from magda.imaging.radiograph import Radiograph, Region
from magda.imaging.study import StudyImage
from magda.reporting.report import Box, View


def view_of(image: StudyImage, regions: Mapping[int, Region], preview: bool) -> View:
    width, height = image.radiograph.size
    region = regions.get(image.number)
    if region and image.radiograph.mirrored:
        region = region.flipped()
    return View(
        number=image.number,
        width=width,
        height=height,
        region=Box(**region._asdict()) if region else None,
        objection=image.objection,
        preview=jpeg_url(image.radiograph) if preview else None,
    )


def jpeg_url(film: Radiograph, longest_side: int = 2048) -> str:
    picture = film.stored_picture.copy()
    picture.thumbnail((longest_side, longest_side))
    picture.save(data := BytesIO(), "JPEG", quality=92)
    return f"data:image/jpeg;base64,{base64.b64encode(data.getvalue()).decode()}"
