"""A film to look at, where no report carries it: an earlier film, or one that was refused."""

from pydantic import Field

from magda.imaging.reader import read_radiograph
from magda.reporting.identity import patient_of, study_of
from magda.reporting.report import FrozenModel, Patient, StudyIdentity
from magda.reporting.views import jpeg_url


class Preview(FrozenModel):
    patient: Patient | None = Field(description="From the DICOM, or null.")
    study: StudyIdentity | None = Field(description="From the DICOM, or null.")
    width: int
    height: int
    preview: str = Field(description="The film as a JPEG data URL.")


def preview_of(image: bytes) -> Preview:
    film = read_radiograph(image)
    width, height = film.size
    return Preview(
        patient=patient_of([film]), study=study_of([film]), width=width, height=height, preview=jpeg_url(film)
    )
