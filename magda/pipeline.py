"""The way through: measure, interpret, refine. `reporting` then words the result.

Only `measure` runs a model on an image. For `compiled`, all that follows is a pure function of the measurements.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

from cachetools import LRUCache

from magda.agents.conclusion import Conclusion, Interpretation
from magda.agents.decision import Decision
from magda.agents.history.change import FilmComparison, compare_films, trend_of
from magda.agents.history.records import Records, read_records
from magda.agents.history.weighing import weigh_history
from magda.agents.method import METHODS, Method
from magda.agents.refinement import LabelChoice
from magda.agents.screening.evidence import gather
from magda.agents.screening.routed import RoutedDisease
from magda.agents.screening.routing import Router
from magda.agents.screening.strategies import Screening
from magda.agents.whole_film import FilmWeigher, WholeFilm
from magda.calibration.reference import references_for
from magda.calibration.thresholds import Thresholds
from magda.guidelines.plan import Plan
from magda.history.events import History
from magda.imaging.study import StudyImage
from magda.llm.session import LLMSession
from magda.tools.anatomy import AnatomyTool
from magda.tools.measured import MeasuredStudy, MeasuredView, measure_pair, measure_view
from magda.tools.protocol import Tool

KEPT_ROUTES = 64


class Pipeline:
    def __init__(self, tools: Sequence[Tool], anatomy: AnatomyTool, thresholds: Thresholds, as_published: bool) -> None:
        """The published methods have no reference and no combination, and no finding has a place or a measure."""
        self.tools, self.anatomy, self.thresholds = tuple(tools), anatomy, thresholds
        self._as_published = as_published
        self._trusted = [tool for tool in tools if as_published or thresholds.is_of_use(tool)]
        self.references = {} if as_published else references_for(self._trusted, thresholds.calibrations)
        self._weigher = FilmWeigher(Thresholds([]) if as_published else thresholds, self._trusted, anatomy)
        # A published method keeps a tool's usual crop, as do thresholds that were fitted with it.
        self.following_lungs = {
            tool.info.name for tool in tools if not (as_published or thresholds.need_usual_view(tool))
        }
        self._routes: LRUCache[tuple[str, Screening], list[RoutedDisease]] = LRUCache(KEPT_ROUTES)
        self._lock = Lock()

    def measure(self, images: Sequence[StudyImage], prior: StudyImage | None = None) -> MeasuredStudy:
        used = [image for image in images if image.used]
        views = [measure_view(image, self.tools, self.anatomy, self.following_lungs) for image in used]
        if prior is None:
            return MeasuredStudy(views)
        pairs = measure_pair(used[0].radiograph, prior.radiograph, self.tools)
        return MeasuredStudy(views, measure_view(prior, self.tools, self.anatomy, self.following_lungs), pairs)

    def accepts(self, measured: MeasuredStudy) -> bool:
        """False if a crop was changed that this pipeline must keep."""
        kept = {tool.info.name for tool in self.tools} - self.following_lungs
        return not any(view.reframed & kept for view in [*measured.views, measured.prior] if view)

    def route(self, plan: Plan, screening: Screening) -> list[RoutedDisease]:
        with self._lock:
            if (plan.digest, screening) not in self._routes:
                self._routes[plan.digest, screening] = self._router(plan, screening).route(screening.wording(plan))
            return self._routes[plan.digest, screening]

    def interpret(
        self, measured: MeasuredStudy, history: History | None, plan: Plan, method: Method, session: LLMSession
    ) -> Interpretation:
        records = read_records(plan.diseases, history) if history else None
        router = self._router(plan, method.screening)
        diseases = method.screening.for_study(self.route(plan, method.screening), router, measured.views, session)
        agents = _Agents(diseases, records, method, session, self._weigher)

        on_film = agents.decide(measured.views)
        decisions = agents.with_history(on_film)
        comparisons = self._compare(measured, on_film, agents)
        rest_on_ap = _rest_on_ap_views(measured.views, decisions, agents)

        conclusions = []
        for row, decision in enumerate(decisions):
            record = records.diseases[row] if records else None
            comparison = comparisons[row] if comparisons else None
            trend = trend_of(decision, record, records, comparison) if records and record else None
            conclusions.append(Conclusion(decision, on_film[row], rest_on_ap[row], record, trend, comparison))
        label = agents.label(on_film, decisions) if plan.single_label else None
        return Interpretation(conclusions, label, records, self.whole_film(measured, decisions))

    def whole_film(self, measured: MeasuredStudy, decisions: Sequence[Decision] = ()) -> WholeFilm:
        return self._weigher.whole_film(decisions, measured.views)

    def _router(self, plan: Plan, screening: Screening) -> Router:
        # As in the paper, a single-label set is prompted without negation.
        negation = screening.negation and not plan.single_label
        if self._as_published:
            return Router(self.tools, self.thresholds, negation, screening.psi)
        return Router(self._trusted, self.thresholds, negation, screening.psi, self.anatomy, self.references)

    def _compare(self, measured: MeasuredStudy, on_film: list[Decision], agents: _Agents) -> list[FilmComparison]:
        if measured.prior is None:
            return []
        temporal = [tool for tool in self._trusted if tool.info.name in measured.pairs]
        pair = (temporal[0], measured.pairs[temporal[0].info.name]) if temporal else None
        now = agents.decide_without_llm(measured.views) if agents.method.asks_llm else on_film
        before = agents.decide_without_llm([measured.prior])
        return [compare_films(*decisions, pair) for decisions in zip(on_film, now, before, strict=True)]


@dataclass(frozen=True)
class _Agents:
    """The agents, set to one plan, one method and one patient's records."""

    diseases: list[RoutedDisease]
    records: Records | None
    method: Method
    session: LLMSession
    weigher: FilmWeigher

    def decide(self, views: Sequence[MeasuredView]) -> list[Decision]:
        return self._decide(views, self.method)

    def decide_without_llm(self, views: Sequence[MeasuredView]) -> list[Decision]:
        """A film that is read only for comparison is not worth the LLM's time."""
        return self._decide(views, METHODS["compiled"] if self.method.asks_llm else self.method)

    def with_history(self, on_film: list[Decision]) -> list[Decision]:
        return weigh_history(on_film, self.records.diseases, self.method) if self.records else on_film

    def label(self, on_film: list[Decision], with_history: list[Decision]) -> LabelChoice | None:
        """History gives a label only where the film alone gives none."""
        for decisions in (on_film, with_history):
            if present := [decision for decision in decisions if decision.is_present]:
                return self.method.refinement.choose_label(present, self.session)
        return None

    def _decide(self, views: Sequence[MeasuredView], method: Method) -> list[Decision]:
        evidence = gather(self.diseases, views, self.method.screening.pool)
        diagnosed = method.diagnosis.diagnose(self.weigher.with_estimates(evidence, views), self.session)
        return method.refinement.refine(diagnosed, self.session)


def _rest_on_ap_views(views: Sequence[MeasuredView], decisions: list[Decision], agents: _Agents) -> list[bool]:
    """For each disease: whether only AP views were read, or the others alone would not have raised it."""
    others = [view for view in views if not view.is_ap]
    if not others or len(others) == len(views):
        return [not others] * len(decisions)
    without_ap = agents.with_history(agents.decide_without_llm(others))
    return [final.is_present and not alone.is_present for final, alone in zip(decisions, without_ap, strict=True)]
