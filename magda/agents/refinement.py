"""The refinement agent: settle the diagnoses against each other."""

from collections.abc import Sequence
from typing import Any

from magda.agents.diagnosis import final_answer, overruled
from magda.agents.method import Method
from magda.agents.plan import Plan
from magda.guidelines.model import name_key
from magda.llm import Answer, Choice, Slot, Text
from magda.llm.answer_checks import without_claims
from magda.llm.session import LLMSession
from magda.prompts import question
from magda.reporting.report import Diagnosis

UNCHANGED = {
    "present": "No other diagnosis accounts for its findings, so it stands.",
    "absent": "No other diagnosis implies it.",
    "undetermined": "No other diagnosis settles it.",
}


def refine(plan: Plan, diagnoses: Sequence[Diagnosis], method: Method, session: LLMSession) -> list[Diagnosis]:
    agent = _Refinement(plan, list(diagnoses), method, session)
    if plan.single_label:
        agent.keep_one()
    elif method.refinement == "free":
        agent.ask_about_each()
    elif method.refinement == "none":
        return [each.model_copy(update={"refinement": "This method has no refinement."}) for each in diagnoses]
    else:
        (agent.explain_away if method.refinement == "plan" else agent.ask_what_to_keep)()
        agent.apply_implications()
    return [each.model_copy(update={"refinement": each.refinement or _unchanged(each)}) for each in agent.diagnoses]


def _unchanged(diagnosis: Diagnosis) -> str:
    if diagnosis.verdict == "present" and diagnosis.urgency == "urgent":
        return "It stands: refinement never removes an urgent disease."
    return UNCHANGED[diagnosis.verdict]


class _Refinement:
    def __init__(self, plan: Plan, diagnoses: list[Diagnosis], method: Method, session: LLMSession) -> None:
        self.plan, self.diagnoses, self.method, self.session = plan, diagnoses, method, session
        self.names = [disease.clinical_name for disease in plan.diseases]

    def present(self) -> list[int]:
        return [row for row, each in enumerate(self.diagnoses) if each.verdict == "present"]

    def removable(self) -> list[int]:
        return [row for row in self.present() if self.diagnoses[row].urgency != "urgent"]

    def explain_away(self) -> None:
        """Drop a disease that rests only on supporting findings which another present disease accounts for."""
        relied_on = set()  # Two diseases must not explain each other away.
        for row in self.removable():
            seen = self.diagnoses[row].seen()
            for name, why in self.plan.diseases[row].explained_by.items():
                other = self.plan.row_of(name)
                theirs = {name_key(finding.name) for finding in self.diagnoses[other].seen()}
                shared = all(finding.role == "supporting" and name_key(finding.name) in theirs for finding in seen)
                if shared and other in self.present() and row not in relied_on:
                    relied_on.add(other)
                    note = f"Every finding in its favour is also a finding of {self.names[other]}. {why}"
                    self.diagnoses[row] = overruled(self.diagnoses[row], "absent", note)
                    break

    def apply_implications(self) -> None:
        waiting = self.present()
        while waiting:
            row = waiting.pop(0)
            for other in map(self.plan.row_of, self.plan.diseases[row].implies):
                if self.diagnoses[other].verdict != "present":
                    note = f"Rule: by the guideline, {self.names[row]} implies {self.names[other]}."
                    self.diagnoses[other] = overruled(self.diagnoses[other], "present", note)
                    waiting.append(other)

    def ask_what_to_keep(self) -> None:
        present = self.present()
        rows = self.removable() if len(present) > 1 else []
        positives = [(self.names[row], [finding.name for finding in self.diagnoses[row].seen()]) for row in present]
        slots = self._slots(Choice("keep", ("yes", "no")))
        questions = [
            question("live_refinement", *slots, disease=self.names[row], positives=positives, **self._options())
            for row in rows
        ]
        for row, answer in zip(rows, self.session.ask(questions), strict=True):
            if answer.failure:
                self._give_up(row, answer)
            elif answer.values["keep"] == "yes":
                self.diagnoses[row] = overruled(self.diagnoses[row], "present", self._reason(answer) or "It stands.")
            elif len(self.present()) > 1:  # Something must remain to account for the findings.
                reason = self._reason(answer) or "The other diagnoses account for its findings."
                self.diagnoses[row] = overruled(self.diagnoses[row], "absent", reason)

    def ask_about_each(self) -> None:
        """As published: every disease is asked about again, in the light of all positive diagnoses."""
        rows = [row for row, each in enumerate(self.diagnoses) if each.verdict != "undetermined"]
        positives = [(self.names[row], self.diagnoses[row].reasoning) for row in self.present()]
        questions = [
            question("paper_refinement", disease=self.names[row], positives=positives, **self._options())
            for row in rows
        ]
        answers = self.session.ask(questions, lambda _, answer: bool(final_answer(answer)))
        for row, answer in zip(rows, answers, strict=True):
            if verdict := final_answer(answer):
                self.diagnoses[row] = self.diagnoses[row].model_copy(
                    update={"verdict": verdict, "refinement": answer.text}
                )
            else:
                self._give_up(row, answer)

    def keep_one(self) -> None:
        if len(rows := self.present()) < 2:
            return
        chosen, why = max(rows, key=lambda row: self.diagnoses[row].score or 0), "It has the highest score."
        if self.method.refinement in {"checked", "free"}:
            slots = self._slots(Choice("diagnosis", tuple(self.diagnoses[row].name for row in rows)))
            positives = [(self.diagnoses[row].name, self.diagnoses[row].reasoning) for row in rows]
            (answer,) = self.session.ask([question("pick_label", *slots, positives=positives, **self._options())])
            if answer.failure:
                for row in rows:
                    self._give_up(row, answer)
                return
            chosen, why = self.plan.row_of(answer.values["diagnosis"]), self._reason(answer)
        for row in rows:
            note = f"Rule: this set gives a study one label, and that is {self.names[chosen]}. {why}".strip()
            self.diagnoses[row] = overruled(self.diagnoses[row], "present" if row == chosen else "absent", note)

    def _give_up(self, row: int, answer: Answer) -> None:
        note = f"Refinement reached no verdict, because {answer.failure}."
        self.diagnoses[row] = overruled(self.diagnoses[row], "undetermined", note)

    def _slots(self, choice: Choice) -> tuple[Slot, ...]:
        return (Text("reason", 96), choice) if self.method.chain_of_thought else (choice,)

    def _reason(self, answer: Answer) -> str:
        findings = (finding.name for diagnosis in self.diagnoses for finding in diagnosis.findings)
        return without_claims(answer.values.get("reason", ""), findings)

    def _options(self) -> dict[str, Any]:
        graph = [
            (each.clinical_name, self.names[self.plan.row_of(other)])
            for each in self.plan.diseases
            for other in each.implies
        ]
        return {
            "temperature": self.method.temperature,
            "chain_of_thought": self.method.chain_of_thought,
            "graph": graph if self.method.disease_graph else [],
        }
