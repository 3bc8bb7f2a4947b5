"""A study's images as the report lists them."""

import base64
from io import BytesIO

from magda.imaging.radiograph import Radiograph, Region
from magda.imaging.study import StudyImage
from magda.reporting.report import Box, Outlines, View
from magda.tools.anatomy import Anatomy


def view_of(
    image: StudyImage, region: Region | None, anatomy: Anatomy | None, *, outlines: bool, preview: bool
) -> View:
    """An image that was set aside has no region and no anatomy."""
    width, height = image.radiograph.size
    if region and image.radiograph.mirrored:
        region = region.flipped()
    return View(
        number=image.number,
        width=width,
        height=height,
        region=Box(**region._asdict()) if region else None,
        objection=image.objection,
        mirrored=bool(anatomy and anatomy.mirrored),
        outlines=_as_stored(anatomy, image.radiograph) if anatomy and outlines else None,
        preview=jpeg_url(image.radiograph) if preview else None,
    )


def _as_stored(anatomy: Anatomy, film: Radiograph) -> Outlines:
    polygons = {
        organ: [(round(1 - x, 4) if film.mirrored else x, y) for x, y in polygon]
        for organ, polygon in anatomy.outlines().items()
    }
    return Outlines(**polygons)


def jpeg_url(film: Radiograph, longest_side: int = 2048) -> str:
    picture = film.stored_picture.copy()
    picture.thumbnail((longest_side, longest_side))
    picture.save(data := BytesIO(), "JPEG", quality=92)
    return f"data:image/jpeg;base64,{base64.b64encode(data.getvalue()).decode()}"
