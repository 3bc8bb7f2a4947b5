"""The refinement agent: settle the diagnoses against each other, and choose a single-label set's label."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from magda.agents.decision import Cause, Decision, FreeText
from magda.agents.relations import accounts_for, apply_implications, with_all_evidence
from magda.guidelines.model import name_key
from magda.llm import Answer, Choice, Slot, Text
from magda.llm.answer_checks import final_answer, without_claims
from magda.llm.session import LLMSession
from magda.prompts import question
from magda.verdicts import Verdict


@dataclass(frozen=True)
class LabelChoice:
    disease: str | None  # its name; none where the LLM failed
    candidates: int
    reason: str = ""  # the LLM's words, or why it failed
    by_llm: bool = False


class RefinementStrategy(ABC):
    asks_llm: ClassVar[bool] = False
    follows_plan: ClassVar[bool] = True

    @abstractmethod
    def refine(self, decisions: Sequence[Decision], session: LLMSession) -> list[Decision]: ...

    def implied(self, decisions: Sequence[Decision]) -> list[Decision]:
        return apply_implications(decisions) if self.follows_plan else list(decisions)

    def choose_label(self, present: Sequence[Decision], session: LLMSession) -> LabelChoice:
        """Among at least one present disease. No verdict changes."""
        best = max(self._eligible(present), key=lambda decision: decision.log_odds or 0)
        return LabelChoice(best.disease.name, len(present))

    def _eligible(self, present: Sequence[Decision]) -> list[Decision]:
        """The published methods go by the evidence alone. Ours put validated diseases first, and then urgent ones."""
        if not self.follows_plan:
            return list(present)
        highest = max((decision.is_validated, decision.is_urgent) for decision in present)
        return [decision for decision in present if (decision.is_validated, decision.is_urgent) == highest]


@dataclass(frozen=True)
class NoRefinement(RefinementStrategy):
    follows_plan: ClassVar[bool] = False

    def refine(self, decisions: Sequence[Decision], session: LLMSession) -> list[Decision]:
        return [decision.revised(Cause.NOT_REFINED, decision.verdict) for decision in decisions]


@dataclass(frozen=True)
class PlanRefinement(RefinementStrategy):
    """Weighs all the evidence, and drops a disease where the plan says that another accounts for its findings."""

    def refine(self, decisions: Sequence[Decision], session: LLMSession) -> list[Decision]:
        decisions = list(map(with_all_evidence, decisions))
        by_name = {name_key(decision.disease.name): decision for decision in decisions}
        return self.implied([self._explained_away(decision, by_name) for decision in decisions])

    def _explained_away(self, decision: Decision, by_name: dict[str, Decision]) -> Decision:
        for name, why in decision.disease.explained_by.items():
            other = by_name[name_key(name)]
            if accounts_for(other, decision):
                return decision.revised(Cause.EXPLAINED_AWAY, Verdict.ABSENT, other.disease.clinical_name, why)
        return decision


@dataclass(frozen=True)
class LLMRefinement(RefinementStrategy):
    asks_llm: ClassVar[bool] = True

    temperature: float = 0.0
    chain_of_thought: bool = True
    disease_graph: bool = False  # shown to the LLM; it made the paper's results worse

    def choose_label(self, present: Sequence[Decision], session: LLMSession) -> LabelChoice:
        eligible = self._eligible(present)
        if len(eligible) == 1:
            return super().choose_label(present, session)
        slots = self._slots(Choice("diagnosis", tuple(decision.disease.name for decision in eligible)))
        positives = [(decision.disease.name, _grounds(decision)) for decision in eligible]
        (answer,) = session.ask([question("pick_label", *slots, positives=positives, **self._options(present))])
        if answer.failure:
            return LabelChoice(None, len(present), answer.failure, by_llm=True)
        return LabelChoice(answer.values["diagnosis"], len(present), _checked_reason(answer, present), by_llm=True)

    def _slots(self, choice: Choice) -> tuple[Slot, ...]:
        return (Text("reason", 96), choice) if self.chain_of_thought else (choice,)

    def _options(self, decisions: Sequence[Decision]) -> dict[str, Any]:
        names = {name_key(decision.disease.name): decision.disease.clinical_name for decision in decisions}
        graph = [
            (decision.disease.clinical_name, names.get(name_key(implied), implied))
            for decision in decisions
            for implied in decision.disease.implies
        ]
        return {
            "temperature": self.temperature,
            "chain_of_thought": self.chain_of_thought,
            "graph": graph if self.disease_graph else [],
        }


@dataclass(frozen=True)
class LiveRefinement(LLMRefinement):
    """The LLM reviews each present disease, and may drop one whose findings another accounts for."""

    def refine(self, decisions: Sequence[Decision], session: LLMSession) -> list[Decision]:
        decisions = list(map(with_all_evidence, decisions))
        present = [decision for decision in decisions if decision.is_present]
        reviewed = [decision for decision in present if not decision.is_urgent and len(present) > 1]
        positives = [(decision.disease.clinical_name, _grounds(decision)) for decision in present]
        values: dict[str, Any] = self._options(decisions) | {"positives": positives}
        slots = self._slots(Choice("keep", ("yes", "no")))
        names = [decision.disease.clinical_name for decision in reviewed]
        answers = session.ask([question("live_refinement", *slots, disease=name, **values) for name in names])
        revised = {
            decision.disease.name: self._checked(decision, answer, decisions)
            for decision, answer in zip(reviewed, answers, strict=True)
        }
        return self.implied([revised.get(decision.disease.name, decision) for decision in decisions])

    def _checked(self, decision: Decision, answer: Answer, decisions: Sequence[Decision]) -> Decision:
        if answer.failure:
            return decision.revised(Cause.LLM_FAILED, Verdict.UNDETERMINED, text=answer.failure)
        reason = _checked_reason(answer, decisions)
        if answer.values["keep"] == "yes":
            return decision.revised(Cause.KEPT_BY_LLM, Verdict.PRESENT, text=reason)
        if other := next((other for other in decisions if accounts_for(other, decision)), None):
            return decision.revised(Cause.DROPPED_BY_LLM, Verdict.ABSENT, other.disease.clinical_name, reason)
        return decision.revised(Cause.OWN_EVIDENCE, Verdict.PRESENT)


@dataclass(frozen=True)
class PaperRefinement(LLMRefinement):
    """As published: every disease is asked about again, in the light of all positive diagnoses."""

    follows_plan: ClassVar[bool] = False

    def refine(self, decisions: Sequence[Decision], session: LLMSession) -> list[Decision]:
        if not (reviewed := [decision for decision in decisions if decision.verdict is not Verdict.UNDETERMINED]):
            return list(decisions)
        present = [decision for decision in decisions if decision.is_present]
        positives = [(decision.disease.clinical_name, _grounds(decision)) for decision in present]
        values: dict[str, Any] = self._options(decisions) | {"positives": positives}
        names = [decision.disease.clinical_name for decision in reviewed]
        questions = [question("paper_refinement", disease=name, **values) for name in names]
        answers = session.ask(questions, lambda _, answer: final_answer(answer) is not None)
        revised = {}
        for decision, answer in zip(reviewed, answers, strict=True):
            if answer.failure:
                outcome = decision.revised(Cause.LLM_FAILED, Verdict.UNDETERMINED, text=answer.failure)
            else:
                verdict = Verdict.PRESENT if final_answer(answer) else Verdict.ABSENT
                outcome = decision.revised(Cause.REVIEWED_BY_LLM, verdict, text=answer.text)
            revised[decision.disease.name] = outcome
        return [revised.get(decision.disease.name, decision) for decision in decisions]


def _grounds(decision: Decision) -> str:
    """What the LLM is shown of a present disease."""
    if isinstance(decision.basis, FreeText):
        return decision.basis.text
    return "; ".join(finding.name for finding in decision.evidence.support) or "no finding of its own"


def _checked_reason(answer: Answer, decisions: Sequence[Decision]) -> str:
    findings = (finding.name for decision in decisions for finding in decision.evidence.routed.findings)
    return without_claims(answer.values.get("reason", ""), findings)
