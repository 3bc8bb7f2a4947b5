"""A calibration, tied to the weights, queries and rules that it was fitted for."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from magda.guidelines.model import Caveats, Role, Urgency
from magda.storage import digest
from magda.tools.protocol import Concept, Measure, Pattern, Prompts

Probability = Annotated[float, Field(gt=0, lt=1)]
ANATOMY = "anatomy"  # in place of a digest: a measure means the same, whichever weights drew its outlines
NEARLY_ALL = 0.9


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64")


class Share(Stored):
    """With its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"


class Figures(Stored):
    """How the verdicts did on cases that were each left out of the fit that judged them."""

    source: str  # whose cases they were
    cases: int
    positives: int
    sensitivity: Share
    specificity: Share
    alarms: Share
    precision: float | None


class Rules(Stored):
    """How a disease's findings add up to a verdict."""

    roles: dict[str, Role]  # by the key of each finding's query
    sufficient: int


class Part(Stored):
    query: Prompts | Measure | Pattern | Concept
    weight: float = 1.0


class Term(Stored):
    """One piece of evidence: a weighted sum of one tool's log-odds, in units of its spread among the known films."""

    name: str  # for the reasoning
    encoder_digest: str
    parts: tuple[Part, ...] = Field(min_length=1)
    centre: float = 0.0
    spread: float = Field(1.0, gt=0)
    weight: float = 0.0
    is_own: bool = False  # the guideline lists it for this disease

    @cached_property
    def key(self) -> str:
        return digest([self.encoder_digest, [(part.query.key, part.weight) for part in self.parts]])


class Combination(Stored):
    """A logistic model over all tools' evidence."""

    intercept: float
    terms: tuple[Term, ...]
    threshold: Probability  # above which the answer is yes

    @cached_property
    def encoder_digests(self) -> frozenset[str]:
        return frozenset(term.encoder_digest for term in self.terms) - {ANATOMY}


class Trial(Stored):
    """Whether a tool ranks one disease's cases better than chance would."""

    disease: str
    judge: str  # "labels", or the name of the validated tool that it was compared with
    auroc: float
    positives: int
    outcome: Literal["passed", "failed", "unclear"]


class CalibratedEncoder(Stored):
    name: str
    digest: str
    psi: Probability  # for its queries that have no threshold of their own
    view: Literal["usual", "lungs"] = "usual"  # "lungs" if a crop that cut the lungs was moved while it was fitted
    trials: tuple[Trial, ...] = ()
    is_trusted: bool = True  # with diseases on which it could not be tried

    def may_judge(self, disease: str) -> bool:
        trial = next((trial for trial in self.trials if trial.disease == disease), None)
        if trial and trial.outcome == "failed":
            return False
        return self.is_trusted or bool(trial and trial.outcome == "passed" and trial.judge == "labels")

    @property
    def is_of_use(self) -> bool:
        return self.is_trusted or any(self.may_judge(trial.disease) for trial in self.trials)


class CalibratedDisease(Stored):
    disease: str  # the clinical term, which is the same in every set that uses the disease
    encoder_digest: str  # of the tool whose findings give the first verdict
    target: str
    thresholds: dict[str, Probability]  # by the key of each finding's query
    rules: Rules | None  # none where a file of format 1 does not tell
    combination: Combination | None = None  # none in format 1
    # These three are for where it is likely outside the chosen set.
    urgency: Urgency = "routine"
    action: str | None = None
    caveats: Caveats = Caveats()
    performance: Figures | None = None
    tests: tuple[Figures, ...] = ()  # on other patients, measured once all was fitted
    related: tuple[str, ...] = ()  # the diseases that could change its verdict while `performance` was measured
    flags_nearly_all: bool = False  # only format 1 could be written so

    @property
    def encoder_digests(self) -> frozenset[str]:
        return frozenset([self.encoder_digest, *(self.combination.encoder_digests if self.combination else ())])

    def fits(self, rules: Rules) -> bool:
        return self.thresholds.keys() == rules.roles.keys() and self.rules in (None, rules)

    def counts_against(self, key: str) -> bool:
        return self.rules is not None and self.rules.roles.get(key) == "against"


class ToolsNormals(Stored):
    vectors: bytes
    patterns: dict[str, bytes] = {}  # log-odds by a query's key: they need the maps, which are too large to keep


class NormalFilms(Stored):
    """What was measured on them, as little-endian 32-bit floats, film by film. No image and no identifier."""

    count: int = Field(ge=1)
    tools: dict[str, ToolsNormals]  # by digest
    measures: dict[str, bytes]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        size = 4 * self.count
        patterns = [column for tool in self.tools.values() for column in tool.patterns.values()]
        has_short_column = any(len(column) != size for column in (*patterns, *self.measures.values()))
        if has_short_column or any(not tool.vectors or len(tool.vectors) % size for tool in self.tools.values()):
            raise ValueError("some of the normal films' measurements are missing")
        return self


class Calibration(Stored):
    format: Literal[2] = 2
    encoders: list[CalibratedEncoder]
    guidelines: str
    data: str
    diseases: list[CalibratedDisease]
    abnormal: Combination | None = None  # that anything at all is wrong with a film
    normal_films: NormalFilms | None = None

    @cached_property
    def digest(self) -> str:
        return digest(self.model_dump_json())
