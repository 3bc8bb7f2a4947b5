"""Screening as published: for each study, the LLM writes `CLIP: positive / negative ->` and is told the result."""

import re
from dataclasses import replace
from functools import partial

from magda.agents.screening import Screened, Screening
from magda.llm import Answer
from magda.llm.answer_checks import adds_denial
from magda.llm.session import LLMSession
from magda.prompts import question

CALL = re.compile(r"CLIP:\s*(\S[^\n]{0,400}?)\s+/\s+(\S[^\n]{0,400}?)\s*(?:->|$)", re.M)


def screen_in_tool_loop(screening: Screening, session: LLMSession) -> list[Screened]:
    """One conversation for each disease. All advance together, so that the LLM can batch each round."""
    diseases = screening.plan.diseases
    probes = [screening.probes(disease) for disease in diseases]
    waiting = [[column for column, probe in enumerate(each) if screening.keys([probe])] for each in probes]
    failures = [disease.failure for disease in diseases]
    calls: list[list[tuple[str, str, str]]] = [[] for _ in diseases]
    while rows := [row for row, left in enumerate(waiting) if left and not failures[row]]:
        names = [diseases[row].findings[waiting[row][0]].name for row in rows]
        questions = [
            question(
                "paper_screening",
                temperature=screening.method.temperature,
                disease=diseases[row].clinical_name,
                calls=[*calls[row], (name, "", "")],
            )
            for row, name in zip(rows, names, strict=True)
        ]
        answers = session.ask(
            [replace(each, stop="->", free_tokens=96) for each in questions], partial(_is_call, names)
        )
        made = []
        for row, answer in zip(rows, answers, strict=True):
            column, failures[row] = waiting[row].pop(0), answer.failure
            if call := CALL.search(answer.text):
                probes[row][column] = screening.probe(call[1], call[2], diseases[row].findings[column].concept)
                made.append((row, diseases[row].findings[column], probes[row][column], f"{call[1]} / {call[2]}"))
        results = screening.results([finding for _, finding, _, _ in made], [probe for _, _, probe, _ in made], {})
        for (row, finding, _, text), result in zip(made, results, strict=True):
            calls[row].append((finding.name, text, "Positive" if result.state == "present" else "Negative"))
    return list(map(screening.screened, diseases, probes, failures))


def _is_call(findings: list[str], row: int, answer: Answer) -> bool:
    """A call with its descriptions swapped would turn the result upside down."""
    call = CALL.search(answer.text)
    return call is not None and call[1] != call[2] and not adds_denial(call[1], findings[row])
