"""The ways to screen a study: with prompts written in advance, or in the paper's tool loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from magda.agents.screening.evidence import Pool
from magda.agents.screening.routed import RoutedDisease
from magda.agents.screening.routing import Router
from magda.agents.screening.tool_loop import write_prompts
from magda.agents.screening.wording import Wording, as_planned
from magda.llm.session import LLMSession
from magda.tools.measured import MeasuredView


@dataclass(frozen=True)
class Screening:
    """Asks the same of every study."""

    asks_llm: ClassVar[bool] = False

    wording: Wording = as_planned
    negation: bool = True  # false: score the positive prompt alone
    pool: Pool = max
    psi: float | None = None  # in place of each tool's own

    @property
    def follows_plan(self) -> bool:
        return self.wording is as_planned and not self.asks_llm

    def for_study(
        self, diseases: list[RoutedDisease], router: Router, views: Sequence[MeasuredView], session: LLMSession
    ) -> list[RoutedDisease]:
        return diseases

    def with_wording(self, wording: Wording) -> Screening:
        return Screening(wording, self.negation, self.pool, self.psi)


@dataclass(frozen=True)
class ToolLoopScreening(Screening):
    """As published: the LLM writes each study's prompts."""

    asks_llm: ClassVar[bool] = True

    temperature: float = 0.0

    def for_study(
        self, diseases: list[RoutedDisease], router: Router, views: Sequence[MeasuredView], session: LLMSession
    ) -> list[RoutedDisease]:
        planned = [disease.planned for disease in diseases]
        return router.route(write_prompts(planned, router, views, session, self.temperature))
