"""A method is a strategy for each of the three agents."""

from dataclasses import dataclass, field, fields
from statistics import fmean

from magda.agents.diagnosis import DiagnosisStrategy, LiveDiagnosis, PaperDiagnosis, PlanDiagnosis, PooledDiagnosis
from magda.agents.refinement import LiveRefinement, NoRefinement, PaperRefinement, PlanRefinement, RefinementStrategy
from magda.agents.screening.strategies import Screening, ToolLoopScreening
from magda.agents.screening.wording import naive_negation
from magda.errors import InputError

PAPER_TEMPERATURE = 0.8


@dataclass(frozen=True)
class Method:
    name: str
    screening: Screening = field(default_factory=Screening)
    diagnosis: DiagnosisStrategy = field(default_factory=PlanDiagnosis)
    refinement: RefinementStrategy = field(default_factory=PlanRefinement)
    as_published: bool = False  # with the first encoder alone, and scores that ignore the verdict
    guidelines: bool = True  # false: the LLM lists each disease's findings from what it knows

    @property
    def asks_llm(self) -> bool:
        """Whether each study needs the LLM."""
        return self.screening.asks_llm or self.diagnosis.asks_llm or self.refinement.asks_llm

    @property
    def follows_plan(self) -> bool:
        return self.screening.follows_plan or self.diagnosis.follows_plan or self.refinement.follows_plan

    def describe(self) -> dict[str, object]:
        """For a run's record."""
        return {option.name: _described(getattr(self, option.name)) for option in fields(self)}


def _described(value: object) -> object:
    if hasattr(value, "__dataclass_fields__"):
        return {"strategy": type(value).__name__} | {name: _described(part) for name, part in vars(value).items()}
    return getattr(value, "__name__", value)


METHODS = {
    "compiled": Method("compiled"),
    "live": Method("live", diagnosis=LiveDiagnosis(), refinement=LiveRefinement()),
    "paper": Method(
        "paper",
        ToolLoopScreening(temperature=PAPER_TEMPERATURE),
        PaperDiagnosis(PAPER_TEMPERATURE),
        PaperRefinement(PAPER_TEMPERATURE),
        as_published=True,
    ),
    "xplainer": Method(
        "xplainer", Screening(naive_negation, pool=fmean, psi=0.5), PooledDiagnosis(), NoRefinement(), as_published=True
    ),
}


def method_named(name: object) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"There is no method '{str(name)[:40]}'. Choose one of: {', '.join(METHODS)}.")
    return METHODS[name]
