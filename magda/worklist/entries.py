"""What the worklist answers and takes. These descriptions are also the API's documentation."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field, StrictBool, StringConstraints

from magda.guidelines.model import Urgency, name_key
from magda.reporting.report import DISCLAIMER, Diagnosis, FrozenModel, Patient, StudyIdentity, View
from magda.worklist.triage import Attention, Certainty

LONGEST_NOTE = 4000
MOST_DISEASES = 200


class NotRead(FrozenModel):
    """In place of the report of a study that could not be read."""

    impression: str
    reason: str
    urgency: None = None
    no_finding: None = None
    id: str
    read_at: datetime
    patient: Patient | None
    study: StudyIdentity | None
    diagnoses: list[Diagnosis] = Field([], description="Always empty.")
    views: list[View] = Field(description="The images that could be decoded.")
    disclaimer: str = DISCLAIMER


class Entry(FrozenModel):
    id: str
    urgency: Urgency | None = Field(description="Null if no disease is present, or the study was not read.")
    acknowledged: bool
    attention: Attention = Field(description="The urgency, `not_read` or `none`.")
    certainty: Certainty | None = Field(description="The highest among the diseases that give it its urgency.")
    impression: str = Field(description="For a study that was not read, the reason.")
    patient: Patient | None
    study: StudyIdentity | None
    reading: int = Field(description="The number of the reading that is shown: the most urgent one that is open.")
    received_at: datetime
    waiting_since: datetime = Field(description="When it came, or was last reopened.")
    acknowledged_at: datetime | None
    acknowledged_by: str | None = Field(description="The name of the API key.")
    labels: dict[str, bool] = Field(description="Whether each disease is present, by the latest opinion on it.")


class Page(FrozenModel):
    studies: list[Entry]
    total: int = Field(description="How many match, on all pages.")
    waiting: dict[Attention, int] = Field(description="How many are unacknowledged, whatever the search.")
    failed_alerts: int = Field(description="How many of those have an alert that a channel did not take.")


class ReadingSummary(FrozenModel):
    number: int
    read_at: datetime
    attention: Attention
    impression: str


class Opinion(FrozenModel):
    given_at: datetime
    given_by: str
    diseases: dict[str, bool | None]
    note: str


class FullEntry(Entry):
    readings: list[ReadingSummary]
    opinions: list[Opinion]


def _a_name(name: str) -> str:
    if not (name.isprintable() and name_key(name)):
        raise ValueError("a disease's name must be a line of text")
    return name


DiseaseName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200), AfterValidator(_a_name)]


class Feedback(FrozenModel):
    model_config = ConfigDict(extra="forbid")

    diseases: dict[DiseaseName, StrictBool | None] = Field(
        {},
        max_length=MOST_DISEASES,
        description="Whether each is present, in your opinion. Null withdraws an opinion.",
        examples=[{"Pneumothorax": False}],
    )
    note: str | None = Field(None, max_length=LONGEST_NOTE)
