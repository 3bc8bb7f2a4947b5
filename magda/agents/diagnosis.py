"""The diagnosis agent: from one disease's findings to a verdict, with the reasoning."""

import re
from collections.abc import Sequence
from typing import Any

from magda.agents.method import Method
from magda.agents.screening import Screened
from magda.llm import Answer, Choice, Question, Text
from magda.llm.answer_checks import DOUBTS, without_claims
from magda.llm.session import LLMSession
from magda.odds import log_odds, probability_of
from magda.prompts import question
from magda.reporting.report import SPOKEN, Diagnosis, FindingResult, Verdict

WEIGHTS = {"decisive": 3, "supporting": 1, "against": -1}
# An echo of the instruction, "yes/no", is no answer.
FINAL_ANSWER = re.compile(r"my answer is\W*(yes|no)\b(?!\W*(?:/|or\b))", re.I)
YES_OR_NO: dict[str, Verdict] = {"yes": "present", "no": "absent"}


def diagnose(screened: Sequence[Screened], method: Method, session: LLMSession) -> list[Diagnosis]:
    judged = [each for each in screened if each.can_be_judged]
    if method.diagnosis == "plan":
        diagnoses = map(_by_plan, judged)
    elif method.diagnosis == "pooled":
        diagnoses = map(_by_pooling, judged)
    elif method.diagnosis == "checked":
        diagnoses = map(_checked, judged, session.ask([_weighing_question(each) for each in judged]))
    else:
        questions = [_free_question(each, method) for each in judged]
        diagnoses = map(_free, judged, session.ask(questions, lambda _, answer: bool(final_answer(answer))))
    return [next(diagnoses) if each.can_be_judged else _undetermined(each, each.failure) for each in screened]


def final_answer(answer: Answer) -> Verdict | None:
    found = FINAL_ANSWER.findall(answer.text)
    return YES_OR_NO[found[-1].lower()] if found else None


def margin(finding: FindingResult) -> float:
    """How far an assessed finding lies above its threshold, in log-odds."""
    assert finding.probability is not None and finding.threshold is not None
    return log_odds(finding.probability) - log_odds(finding.threshold)


def _score(screened: Screened) -> float | None:
    """A half where the findings sit on their thresholds, so that diseases can be ranked against each other."""
    if not (findings := screened.assessed):
        return None
    total = sum(WEIGHTS[finding.role] * margin(finding) for finding in findings)
    mean = total / sum(abs(WEIGHTS[finding.role]) for finding in findings)
    return round(probability_of(mean + screened.leaning.score), 8)


def _diagnosis(screened: Screened, verdict: Verdict, reasoning: str, **more: object) -> Diagnosis:
    disease = screened.disease
    facts = {"name": disease.name, "urgency": disease.urgency, "codes": disease.codes, "findings": screened.findings}
    outcome = {"verdict": verdict, "reasoning": reasoning, "score": _score(screened)}
    return Diagnosis.model_validate(facts | outcome | {"performance": screened.performance} | more)


def _concluded(screened: Screened, verdict: Verdict, conclusion: str, **more: object) -> Diagnosis:
    """Code states every finding, so the reasoning cannot misstate one."""
    lines = _steps(screened)
    if unassessed := [finding.name for finding in screened.findings if finding.state == "unassessed"]:
        lines.append(f"Not assessed: {'; '.join(unassessed)}.")
    lines.append(f"{conclusion} Verdict: {SPOKEN[verdict]}.".strip())
    return _diagnosis(screened, verdict, "\n".join(lines), **more)


def _steps(screened: Screened) -> list[str]:
    steps = []
    for planned, finding in zip(screened.disease.findings, screened.findings, strict=True):
        if finding.state == "present":
            steps.append(f"Seen: {finding.name} ({finding.role}). {planned.means}".strip())
        elif finding.state == "absent":
            steps.append(f"Not seen: {finding.name} ({finding.role}). {planned.absence}".strip())
    return steps


def _undetermined(screened: Screened, failure: str | None) -> Diagnosis:
    why = failure or "this encoder cannot assess any finding that speaks for it"
    return _concluded(screened, "undetermined", f"No verdict was reached, because {why}.")


def needed_support(screened: Screened) -> int:
    """The plan's figure, or all that could be assessed if that is fewer."""
    return min(screened.disease.sufficient, sum(finding.role != "against" for finding in screened.assessed))


def suffices(decisive: Any, support: Any, against: Any, needed: int) -> Any:
    """The plan's rule, on counts of the findings seen in each role. Calibration passes arrays of counts."""
    return (decisive > 0) | (support - against >= needed)


def _by_plan(screened: Screened) -> Diagnosis:
    seen: list[str] = [finding.role for finding in screened.findings if finding.state == "present"]
    decisive, support, against = map(seen.count, WEIGHTS)
    needed = needed_support(screened)
    present = suffices(decisive, support, against, needed)
    if decisive:
        why = f"A decisive finding is enough on its own{', and it outweighs what speaks against it' * bool(against)}."
    elif support:
        tally = f"{support} supporting finding{'s' * (support > 1)}" + f", less {against} against" * bool(against)
        why = f"That is {tally}, which {'meets' if present else 'falls short of'} the {needed} needed."
    else:
        why = "Nothing that was assessed speaks for it."
    return _concluded(screened, "present" if present else "absent", why)


def _by_pooling(screened: Screened) -> Diagnosis:
    """Xplainer compares the geometric means of the probabilities and of their complements: the mean log-odds' sign."""
    margins = [margin(finding) for finding in screened.assessed if finding.role != "against"]
    score = probability_of(mean := sum(margins) / len(margins))
    verdict: Verdict = "present" if score >= 0.5 else "absent"
    reasoning = f"The findings' pooled probability is {score:.2f}, against 0.50. Verdict: {SPOKEN[verdict]}."
    return _diagnosis(screened, verdict, reasoning, score=round(probability_of(mean + screened.leaning.score), 8))


def _weighing_question(screened: Screened) -> Question:
    return question(
        "live_diagnosis",
        *(Text("weighing", 120), Choice("present", ("yes", "no"))),
        disease=screened.disease.clinical_name,
        steps=_steps(screened),
        sufficient=needed_support(screened),
    )


def _checked(screened: Screened, answer: Answer) -> Diagnosis:
    if answer.failure:
        return _undetermined(screened, answer.failure)
    verdict = YES_OR_NO[answer.values["present"]]
    weighing = without_claims(answer.values["weighing"], (finding.name for finding in screened.findings))
    contradicts = verdict == "present" and DOUBTS.search(weighing)
    diagnosis = _concluded(screened, verdict, "" if contradicts else weighing)
    if verdict == "present" and not diagnosis.seen():
        return overruled(diagnosis, "absent", "Rule: a disease with no finding in its favour is not detected.")
    if verdict == "absent" and all((each.state == "present") == (each.role != "against") for each in screened.assessed):
        return overruled(diagnosis, "present", "Rule: every assessed finding in its favour is seen, and none against.")
    return diagnosis


def overruled(diagnosis: Diagnosis, verdict: Verdict, why: str) -> Diagnosis:
    refinement = f"{diagnosis.refinement}\n{why} Verdict: {SPOKEN[verdict]}.".strip()
    return diagnosis.model_copy(update={"verdict": verdict, "refinement": refinement})


def _free_question(screened: Screened, method: Method) -> Question:
    findings = [
        each.positive if each.state == "present" else each.negative or f"Not so: {each.positive}"
        for each in screened.assessed
    ]
    return question(
        "paper_diagnosis", temperature=method.temperature, disease=screened.disease.clinical_name, findings=findings
    )


def _free(screened: Screened, answer: Answer) -> Diagnosis:
    verdict = final_answer(answer)
    return _diagnosis(screened, verdict, answer.text) if verdict else _undetermined(screened, answer.failure)
