"""Screening as published: for each study, the LLM writes `CLIP: positive / negative ->` and is told the result."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from magda.agents.screening.evidence import observe
from magda.agents.screening.routing import Router
from magda.guidelines.plan import PlannedDisease, PlannedFinding
from magda.llm import Answer, Question
from magda.llm.answer_checks import adds_denial
from magda.llm.session import LLMSession
from magda.prompts import question
from magda.tools.measured import MeasuredView

CALL = re.compile(r"CLIP:\s*(\S[^\n]{0,400}?)\s+/\s+(\S[^\n]{0,400}?)\s*(?:->|$)", re.M)
CALL_TOKENS = 96


@dataclass
class Conversation:
    """About one disease."""

    disease: PlannedDisease
    waiting: list[PlannedFinding]
    failure: str | None
    calls: list[tuple[PlannedFinding, bool]] = field(default_factory=list)  # as the LLM worded it, and if it was found

    def next_question(self, temperature: float) -> Question:
        asked = question(
            "paper_screening",
            temperature=temperature,
            disease=self.disease.clinical_name,
            calls=self.calls,
            next_finding=self.waiting[0].name,
        )
        return replace(asked, stop="->", free_tokens=CALL_TOKENS)

    def is_call(self, answer: Answer) -> bool:
        """A call with its descriptions swapped would turn the result upside down."""
        call = CALL.search(answer.text)
        return call is not None and call[1] != call[2] and not adds_denial(call[1], self.waiting[0].name)

    def outcome(self) -> PlannedDisease:
        written = {finding.name: finding for finding, _ in self.calls}
        findings = tuple(written.get(finding.name, finding) for finding in self.disease.findings)
        return self.disease.model_copy(update={"findings": findings, "failure": self.failure})


def write_prompts(
    diseases: Sequence[PlannedDisease],
    router: Router,
    views: Sequence[MeasuredView],
    session: LLMSession,
    temperature: float,
) -> list[PlannedDisease]:
    """All conversations advance together, so that the LLM can batch each round."""
    conversations = []
    for disease in diseases:
        assessable = [finding for finding in disease.findings if router.sign(finding).tool]
        conversations.append(Conversation(disease, assessable, disease.failure))
    while active := [talk for talk in conversations if talk.waiting and not talk.failure]:
        _one_round(active, router, views, session, temperature)
    return [conversation.outcome() for conversation in conversations]


def _one_round(
    conversations: list[Conversation],
    router: Router,
    views: Sequence[MeasuredView],
    session: LLMSession,
    temperature: float,
) -> None:
    questions = [conversation.next_question(temperature) for conversation in conversations]
    answers = session.ask(questions, lambda row, answer: conversations[row].is_call(answer))
    callers, signs = [], []
    for conversation, answer in zip(conversations, answers, strict=True):
        finding = conversation.waiting.pop(0)
        conversation.failure = answer.failure
        if call := CALL.search(answer.text):
            sign = router.sign(finding.model_copy(update={"positive": call[1], "negative": call[2]}))
            if not sign.tool:
                conversation.failure = "no tool can answer the LLM's prompts"
                continue
            callers.append(conversation)
            signs.append(sign)
    for conversation, observation in zip(callers, observe(signs, views), strict=True):
        conversation.calls.append((observation.finding.planned, observation.found))
