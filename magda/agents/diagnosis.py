"""The diagnosis agent: from one disease's findings to a verdict."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import ClassVar

from magda.agents.decision import Basis, Cause, Decision, Failed, FreeText, NotChecked, Pooled, Weighed
from magda.agents.screening.evidence import Evidence, Observation
from magda.agents.tally import Tally
from magda.llm import Answer, Choice, Question, Text
from magda.llm.answer_checks import DOUBTS, final_answer, without_claims
from magda.llm.session import LLMSession
from magda.odds import probability_of
from magda.prompts import question
from magda.verdicts import Verdict

NOT_OUTLINED = "the part of the chest that its findings need is off this film, or could not be outlined"


class DiagnosisStrategy(ABC):
    asks_llm: ClassVar[bool] = False
    follows_plan: ClassVar[bool] = True

    def diagnose(self, evidence: Sequence[Evidence], session: LLMSession) -> list[Decision]:
        judged = iter(self._judge([disease for disease in evidence if disease.routed.can_be_judged], session))
        decisions = [next(judged) if disease.routed.can_be_judged else _not_judged(disease) for disease in evidence]
        return list(map(_unless_incomplete, decisions))

    @abstractmethod
    def _judge(self, evidence: list[Evidence], session: LLMSession) -> list[Decision]: ...

    def is_tipped(self, evidence: Evidence, strength: float) -> bool:
        """Whether findings just under their thresholds meet the rule, given a history of this strength."""

        def counts(observation: Observation) -> bool:
            shift = strength * observation.tool.info.max_history_shift
            return observation.found or (observation.finding.in_favour and observation.margin + shift > 0)

        shift = strength * fmean(observation.tool.info.max_history_shift for observation in evidence.counted)
        return not Tally.of(evidence).is_met and Tally.of(evidence, filter(counts, evidence.counted), shift).is_met


@dataclass(frozen=True)
class PlanDiagnosis(DiagnosisStrategy):
    """Follows the plan's rule."""

    def _judge(self, evidence: list[Evidence], session: LLMSession) -> list[Decision]:
        decisions = []
        for disease in evidence:
            tally = Tally.of(disease)
            decisions.append(_decision(disease, _verdict(tally.is_met), tally))
        return decisions


@dataclass(frozen=True)
class PooledDiagnosis(DiagnosisStrategy):
    """Xplainer compares the geometric means of the probabilities and of their complements: the mean log-odds' sign."""

    follows_plan: ClassVar[bool] = False

    def _judge(self, evidence: list[Evidence], session: LLMSession) -> list[Decision]:
        decisions = []
        for disease in evidence:
            mean = self._mean_margin(disease)
            decisions.append(Decision(disease, _verdict(mean >= 0), Pooled(probability_of(mean)), mean))
        return decisions

    def is_tipped(self, evidence: Evidence, strength: float) -> bool:
        return self._mean_margin(evidence, strength) >= 0

    def _mean_margin(self, evidence: Evidence, history_strength: float = 0.0) -> float:
        return fmean(
            observation.margin + history_strength * observation.tool.info.max_history_shift
            for observation in evidence.counted
            if observation.finding.in_favour
        )


@dataclass(frozen=True)
class LiveDiagnosis(DiagnosisStrategy):
    """The LLM weighs the findings, and decides where the guideline's rule is missed by one supporting finding.

    Elsewhere the rule stands. That way, more support can never turn present into absent, whatever the LLM says.
    """

    asks_llm: ClassVar[bool] = True

    def _judge(self, evidence: list[Evidence], session: LLMSession) -> list[Decision]:
        answers = session.ask([self._question(disease) for disease in evidence])
        return [self._checked(disease, answer) for disease, answer in zip(evidence, answers, strict=True)]

    def _question(self, evidence: Evidence) -> Question:
        return question(
            "live_diagnosis",
            Text("weighing", 120),
            Choice("present", ("yes", "no")),
            disease=evidence.disease.clinical_name,
            observations=evidence.counted,
            sufficient=evidence.routed.needed_support,
            tally=Tally.of(evidence),
        )

    def _checked(self, evidence: Evidence, answer: Answer) -> Decision:
        if answer.failure:
            return _decision(evidence, Verdict.UNDETERMINED, Failed(answer.failure))
        says_present = answer.values["present"] == "yes"
        weighing = without_claims(answer.values["weighing"], (finding.name for finding in evidence.routed.findings))
        if says_present and DOUBTS.search(weighing):
            weighing = ""
        tally = Tally.of(evidence)
        if says_present == tally.is_met or tally.is_one_short:
            return _decision(evidence, _verdict(says_present), Weighed(weighing))
        # Words that argue for the wrong verdict misstate the evidence.
        decision = _decision(evidence, _verdict(says_present), Weighed("The LLM's weighing did not fit the findings."))
        if tally.is_met:
            return decision.revised(Cause.GUIDELINE_MET, Verdict.PRESENT)
        return decision.revised(Cause.TOO_LITTLE_SUPPORT if tally.support else Cause.NOTHING_IN_FAVOUR, Verdict.ABSENT)


@dataclass(frozen=True)
class PaperDiagnosis(DiagnosisStrategy):
    """As published: the LLM reasons freely, and its last word stands."""

    asks_llm: ClassVar[bool] = True
    follows_plan: ClassVar[bool] = False

    temperature: float = 0.0

    def _judge(self, evidence: list[Evidence], session: LLMSession) -> list[Decision]:
        questions = [self._question(disease) for disease in evidence]
        answers = session.ask(questions, lambda _, answer: final_answer(answer) is not None)
        decisions = []
        for disease, answer in zip(evidence, answers, strict=True):
            if answer.failure:
                decisions.append(_decision(disease, Verdict.UNDETERMINED, Failed(answer.failure)))
            else:
                decisions.append(_decision(disease, _verdict(bool(final_answer(answer))), FreeText(answer.text)))
        return decisions

    def _question(self, evidence: Evidence) -> Question:
        disease = evidence.disease.clinical_name
        return question("paper_diagnosis", temperature=self.temperature, disease=disease, observations=evidence.counted)


def _verdict(present: bool) -> Verdict:
    return Verdict.PRESENT if present else Verdict.ABSENT


def _unless_incomplete(decision: Decision) -> Decision:
    """What could not be looked for is not absent."""
    if decision.verdict is Verdict.ABSENT and decision.evidence.is_incomplete:
        return _decision(decision.evidence, Verdict.UNDETERMINED, Failed(NOT_OUTLINED))
    return decision


def _not_judged(evidence: Evidence) -> Decision:
    failure = evidence.disease.failure
    return _decision(evidence, Verdict.UNDETERMINED, Failed(failure) if failure else NotChecked())


def _decision(evidence: Evidence, verdict: Verdict, basis: Basis) -> Decision:
    return Decision(evidence, verdict, basis, evidence.ranking)
