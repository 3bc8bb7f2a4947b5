"""Turn a guideline set into a plan. What the guideline states wins; the agents fill in the rest."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from magda.guidelines.model import UNNAMED, Disease, DiseaseFacts, GuidelineSet, SetFacts, name_key
from magda.guidelines.plan import Plan, PlannedDisease, guidelines_digest, naive_prompts
from magda.llm import Answer, Choice, Text, TextList
from magda.llm.answer_checks import OVERCLAIMS, covers, is_meaning, is_prompt_pair
from magda.llm.session import LLMSession
from magda.prompts import question

EXTRACTED_FINDINGS = 8
EXPLAINERS = 3  # asked about for each disease, so that a plan does not grow with the number of pairs
MENTIONS_CONTRARY = re.compile(r"\b(against|unlikely|rather than|instead|exclud\w+|rul\w+ out|not a feature)\b", re.I)


@dataclass
class Draft:
    """A disease on its way into the plan."""

    source: Disease
    name: str
    findings: list[dict[str, Any]]
    sufficient: int | None
    explained_by: dict[str, str] = field(default_factory=dict)
    failure: str | None = None

    @property
    def clinical_name(self) -> str:
        return self.source.term or self.name

    def keys(self, *roles: str) -> set[str]:
        return {name_key(finding["name"]) for finding in self.findings if finding.get("role") in roles}

    def accepts(self, answer: Answer) -> bool:
        self.failure = self.failure or answer.failure
        return not answer.failure


def compile_plan(guidelines: GuidelineSet, session: LLMSession, reasoned: bool = True) -> Plan:
    """Without `reasoned`, only prose is put to the LLM: enough for methods that follow no plan."""
    drafts = [
        Draft(each, each.name, [finding.model_dump(exclude_none=True) for finding in each.findings], each.sufficient)
        for each in guidelines.diseases
    ]
    _name_diseases(drafts, session)
    _extract_findings(drafts, session)
    if reasoned:
        _weigh_findings(drafts, session)
        _write_prompts(drafts, session)
        _decide_sufficiency(drafts, session)
        _relate_diseases(drafts, session)
    return Plan(
        **guidelines.model_dump(include=set(SetFacts.model_fields)),
        llm=session.llm.name if session.asked else None,
        guidelines_digest=guidelines_digest(guidelines),
        diseases=tuple(map(_finished, drafts)),
    )


def _name_diseases(drafts: list[Draft], session: LLMSession) -> None:
    unnamed = [draft for draft in drafts if draft.name == UNNAMED]
    texts = [draft.source.description for draft in unnamed]
    answers = session.ask(
        [question("name_disease", Text("disease", 16), description=text) for text in texts],
        lambda row, answer: covers(texts[row], answer.values["disease"], 0.5) and len(answer.values["disease"]) < 100,
    )
    for draft, answer in zip(unnamed, answers, strict=True):
        if draft.accepts(answer):
            draft.name = answer.values["disease"].strip()


def _extract_findings(drafts: list[Draft], session: LLMSession) -> None:
    prose = [draft for draft in drafts if not draft.findings and not draft.failure]
    slot = TextList("findings", EXTRACTED_FINDINGS)

    def grounded(row: int, answer: Answer) -> list[str]:
        """Findings that the text does not mention are the LLM's invention, and what is not there cannot be seen."""
        text, phrases = prose[row].source.description, [each.strip(" .") for each in answer.values["findings"]]
        phrases = [each for each in phrases if not re.search(r"\b(no|not)\b", each, re.I)]
        found = {name_key(each): each for each in phrases if len(each) < 200 and (not text or covers(text, each, 0.6))}
        return list(found.values())

    answers = session.ask(
        [question("extract_findings", slot, disease=d.clinical_name, description=d.source.description) for d in prose],
        lambda row, answer: bool(grounded(row, answer)),
    )
    for row, (draft, answer) in enumerate(zip(prose, answers, strict=True)):
        if draft.accepts(answer):
            draft.findings = [{"name": name, "written_by_llm": ["name"]} for name in grounded(row, answer)]


def _weigh_findings(drafts: list[Draft], session: LLMSession) -> None:
    jobs = _lacking(drafts, "role", "means", "absence")
    questions = []
    for draft, finding in jobs:
        # A listed finding speaks for its disease unless the guideline hints otherwise: "against" can hide a disease.
        contrary = MENTIONS_CONTRARY.search(draft.source.description)
        roles = (finding["role"],) if "role" in finding else ("supporting", "decisive", *["against"] * bool(contrary))
        questions.append(
            question(
                "weigh_finding",
                *(Choice("role", roles), Text("if_seen"), Text("if_not_seen")),
                disease=draft.clinical_name,
                description=draft.source.description,
                finding=finding["name"],
                role=finding.get("role"),
            )
        )
    answers = session.ask(
        questions, lambda _, a: is_meaning(a.values["if_seen"], a.values["if_not_seen"], a.values["role"] != "against")
    )
    for (draft, finding), answer in zip(jobs, answers, strict=True):
        if draft.accepts(answer):
            values = answer.values
            _fill(finding, role=values["role"], means=values["if_seen"], absence=values["if_not_seen"])
    for draft in drafts:
        if not draft.failure and not draft.keys("decisive", "supporting"):
            draft.failure = "the LLM found no finding that speaks for it"


def _write_prompts(drafts: list[Draft], session: LLMSession) -> None:
    jobs = _lacking(drafts, "positive")
    names = list({name_key(finding["name"]): finding["name"] for _, finding in jobs}.values())
    answers = session.ask(
        [question("write_prompts", Text("positive"), Text("negative"), finding=name) for name in names],
        lambda row, answer: is_prompt_pair(names[row], answer.values["positive"], answer.values["negative"]),
    )
    by_name = dict(zip(map(name_key, names), answers, strict=True))
    uses = Counter(name_key(finding["name"]) for draft in drafts for finding in draft.findings)
    for draft, finding in jobs:
        if draft.accepts(answer := by_name[name_key(finding["name"])]):
            pair = {side: answer.values[side].strip() for side in ("positive", "negative")}
            # The paper's report style names the disease. A shared finding names none, so that it has one probability.
            own = uses[name_key(finding["name"])] == 1 and finding["role"] != "against"
            if own and all(text.startswith("There") for text in pair.values()):
                pair = {side: f"{text.rstrip('.')} indicating {draft.clinical_name}." for side, text in pair.items()}
            _fill(finding, **pair)


def _decide_sufficiency(drafts: list[Draft], session: LLMSession) -> None:
    open_ = [d for d in drafts if not d.failure and d.sufficient is None and len(d.keys("supporting")) > 1]
    questions = []
    for draft in open_:
        names = [finding["name"] for finding in draft.findings if finding["role"] == "supporting"]
        slot = Choice("needed", tuple(str(count + 1) for count in range(min(len(names), 3))))
        questions.append(
            question(
                "sufficient", slot, disease=draft.clinical_name, findings=names, description=draft.source.description
            )
        )
    for draft, answer in zip(open_, session.ask(questions), strict=True):
        if draft.accepts(answer):
            draft.sufficient = int(answer.values["needed"])


def _relate_diseases(drafts: list[Draft], session: LLMSession) -> None:
    by_name = {name_key(draft.source.name): draft for draft in drafts}
    for draft in drafts:
        for other, why in (draft.source.explains or {}).items():
            by_name[name_key(other)].explained_by[draft.name] = why
    pairs = []
    signs = [(d, d.keys("decisive", "supporting")) for d in drafts if d.source.explains is None and not d.failure]
    for second in drafts:
        if second.failure or second.source.urgency == "urgent":
            continue
        own = second.keys("supporting")
        shared = [(first, own & keys) for first, keys in signs if first is not second]
        # Only findings that are enough for the second disease on their own can make it a false alarm.
        enough = [(first, keys) for first, keys in shared if len(keys) >= (second.sufficient or 1)]
        pairs += [(first, second, keys) for first, keys in sorted(enough, key=lambda pair: -len(pair[1]))[:EXPLAINERS]]
    slots = Text("why"), Choice("drop_second", ("no", "yes"))
    answers = session.ask(
        [
            question("explain_away", *slots, first=a.clinical_name, second=b.clinical_name, findings=sorted(s))
            for a, b, s in pairs
        ],
        lambda _, answer: not OVERCLAIMS.search(answer.values["why"]),
    )
    for (first, second, _), answer in zip(pairs, answers, strict=True):
        if second.accepts(answer) and answer.values["drop_second"] == "yes":
            second.explained_by[first.name] = answer.values["why"].strip()


def _lacking(drafts: list[Draft], *fields: str) -> list[tuple[Draft, dict[str, Any]]]:
    return [(d, finding) for d in drafts if not d.failure for finding in d.findings if set(fields) - finding.keys()]


def _fill(finding: dict[str, Any], **written: str) -> None:
    new = {name: " ".join(text.split()) for name, text in written.items() if name not in finding}
    finding.update(new, written_by_llm=[*finding.get("written_by_llm", ()), *new])


def _finished(draft: Draft) -> PlannedDisease:
    findings = []
    for finding in draft.findings:
        positive, negative = naive_prompts(finding["name"], draft.clinical_name)
        findings.append({"role": "supporting", "positive": positive, "negative": negative} | finding)
    facts = draft.source.model_dump(include=set(DiseaseFacts.model_fields)) | {"name": draft.name}
    outcome = {"sufficient": draft.sufficient or 1, "explained_by": draft.explained_by, "failure": draft.failure}
    return PlannedDisease.model_validate(facts | outcome | {"findings": findings})
