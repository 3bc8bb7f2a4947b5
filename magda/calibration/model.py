"""A calibration, tied to the weights, queries and rules that it was fitted for."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from magda.guidelines.model import Role
from magda.storage import digest

Probability = Annotated[float, Field(gt=0, lt=1)]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Counts(Stored):
    """How a disease's verdicts did on the cases that its thresholds were fitted to."""

    sensitivity: float
    precision: float | None
    positives: int
    cases: int


class Rules(Stored):
    """How a disease's findings add up to a verdict."""

    roles: dict[str, Role]  # by the key of each finding's query
    sufficient: int


class CalibratedEncoder(Stored):
    name: str
    digest: str
    psi: Probability  # for its queries that have no threshold of their own
    view: Literal["usual", "lungs"] = "usual"  # "lungs" if a crop that cut the lungs was moved while it was fitted


class CalibratedDisease(Stored):
    disease: str  # the clinical term, which is the same in every set that uses the disease
    encoder_digest: str  # of the one tool that decides it
    target: str
    thresholds: dict[str, Probability]  # by the key of each finding's query
    rules: Rules | None  # none where a file of format 1 does not tell
    performance: Counts | None = None
    related: tuple[str, ...] = ()  # the diseases that could change its verdict while `performance` was measured

    def fits(self, rules: Rules) -> bool:
        return self.thresholds.keys() == rules.roles.keys() and self.rules in (None, rules)

    def counts_against(self, key: str) -> bool:
        return self.rules is not None and self.rules.roles.get(key) == "against"


class Calibration(Stored):
    format: Literal[2] = 2
    encoders: list[CalibratedEncoder]
    guidelines: str
    data: str
    diseases: list[CalibratedDisease]

    @cached_property
    def digest(self) -> str:
        return digest(self.model_dump(mode="json"))
