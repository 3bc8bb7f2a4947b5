"""The agents' turns on one study, in order."""

from dataclasses import dataclass, replace

from magda.agents.comparison import compare
from magda.agents.diagnosis import diagnose
from magda.agents.history import HistoryAgent
from magda.agents.method import METHODS
from magda.agents.refinement import refine
from magda.agents.screening import Screened, Screening
from magda.agents.study import Study
from magda.agents.summary import caveats_for
from magda.agents.tool_loop import screen_in_tool_loop
from magda.guidelines.model import DiseaseFacts, name_key
from magda.llm.session import LLMSession
from magda.reporting.report import Diagnosis, HistorySummary, SecondOpinion


@dataclass(frozen=True)
class Outcome:
    diagnoses: list[Diagnosis]
    screened: list[Screened]
    history: HistorySummary | None


def consult(screening: Screening, study: Study, session: LLMSession) -> Outcome:
    plan, method = screening.plan, screening.method
    historian = study.history and HistoryAgent(
        plan.diseases, study.history, screening.tool.encoder.facts.max_history_shift
    )
    plain = screen_in_tool_loop(screening, session) if method.prompts == "tool-loop" else screening.screen()
    screened = plain
    if historian:
        pairs = zip(plain, historian.leanings(), strict=True)
        screened = [screening.again(each, leaning) if any(leaning) else each for each, leaning in pairs]
    diagnoses = refine(plan, diagnose(screened, method, session), method, session)

    extras: dict[str, list[object]] = {"caveats": [caveats_for(each, study.radiographs) for each in plan.diseases]}
    rules = METHODS["compiled"] if method.asks_llm else method  # A side view is not worth the LLM's time.

    def by_rules(findings: list[Screened]) -> list[Diagnosis]:
        return refine(plan, diagnose(findings, rules, session), rules, session)

    if historian:
        without = diagnoses if rules is method and screened == plain else by_rules(plain)
        extras["history"] = [*historian.notes(diagnoses, without, same_method=rules is method)]
    if study.opinions:
        extras["second_opinion"] = [_opinion_on(each, study) for each in plan.diseases]
    if study.prior:
        before = by_rules([*map(replace(screening, views=study.prior.views).again, plain)])
        extras["comparison"] = [*compare(plan.diseases, diagnoses, before, screening.tool, study.prior.pair)]
    diagnoses = [
        each.model_copy(update={name: values[row] for name, values in extras.items()})
        for row, each in enumerate(diagnoses)
    ]
    return Outcome(diagnoses, screened, historian.summary if historian else None)


def _opinion_on(disease: DiseaseFacts, study: Study) -> SecondOpinion | None:
    return next(
        filter(None, (study.opinions.get(name_key(name)) for name in (disease.name, disease.clinical_name))), None
    )
