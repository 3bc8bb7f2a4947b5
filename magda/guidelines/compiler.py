"""Turn a guideline set into a plan. What the guideline states wins; the agents fill in the rest."""

import re
from collections import Counter

from magda.guidelines.clauses import SOMETIMES
from magda.guidelines.draft import Draft, DraftFinding, erase, fill
from magda.guidelines.extraction import extract_findings
from magda.guidelines.lexicon import CONCEPTS, NO_CONCEPT, WHOLE_FILM_CONCEPTS, nearest_concept
from magda.guidelines.model import UNNAMED, Disease, DiseaseFacts, GuidelineSet, SetFacts, name_key
from magda.guidelines.plan import (
    Plan,
    PlannedDisease,
    PlannedFinding,
    guidelines_digest,
    naive_prompts,
    what_is_measured,
)
from magda.guidelines.reader import is_built_in
from magda.guidelines.routing import route_findings
from magda.llm import Choice, Text
from magda.llm.answer_checks import DOUBTS, OVERCLAIMS, content_words, covers, is_meaning, is_prompt_pair
from magda.llm.session import LLMSession
from magda.prompts import question

EXPLAINERS = 3  # asked about for each disease, so that a plan does not grow with the number of pairs
MENTIONS_CONTRARY = re.compile(r"\b(against|unlikely|rather than|instead|exclud\w+|rul\w+ out|not a feature)\b", re.I)


def compile_plan(guidelines: GuidelineSet, session: LLMSession, reasoned: bool = True) -> Plan:
    """Without `reasoned`, only prose is put to the LLM: enough for methods that follow no plan."""
    drafts = [_draft(disease) for disease in guidelines.diseases]
    _name_diseases(drafts, session)
    extract_findings(drafts, session)
    if reasoned:
        _weigh_findings(drafts, session)
        _write_prompts(drafts, session)
        route_findings(drafts, session)
        _decide_sufficiency(drafts, session)
        _relate_diseases(drafts, session)
    return Plan(
        **guidelines.model_dump(include=set(SetFacts.model_fields)),
        llm=session.llm.name if session.asked else None,
        guidelines_digest=guidelines_digest(guidelines),
        diseases=tuple(map(_finished, drafts)),
    )


def _draft(disease: Disease) -> Draft:
    findings = [finding.model_dump(exclude_none=True) for finding in disease.findings]
    draft = Draft(disease, disease.name, findings, disease.sufficient)
    for finding in findings:
        if _has_old_prompts(finding):
            _start_afresh(draft, finding)
        if SOMETIMES.search(finding["name"]):
            draft.optional.add(finding["name"])
    return draft


def _has_old_prompts(finding: DraftFinding) -> bool:
    """Whether it was renamed since it was copied from a plan, and its prompts were not changed to match."""
    old_name = finding.get("written_for") or finding["name"]
    if name_key(old_name) == name_key(finding["name"]):
        return False
    old, new = content_words(old_name), content_words(finding["name"])
    prompts = [content_words(finding.get(side, "")) for side in ("positive", "negative")]
    return not all(new - old <= words and words.isdisjoint(old - new) for words in prompts)


def _start_afresh(draft: Draft, finding: DraftFinding) -> None:
    old_name = finding.pop("written_for")
    opted_out = finding.get("concept") == NO_CONCEPT
    kept = {"name", "role", "concept"} if opted_out else {"name", "role"}
    dropped = [field for field in finding if field not in kept]
    erase(finding, *dropped)
    if {"concept", "measure"} & set(dropped):
        draft.to_route_again.add(finding["name"])
    if dropped:
        draft.leave_out(old_name, f'it is now "{finding["name"]}", which does not keep its {", ".join(dropped)}')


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


def _weigh_findings(drafts: list[Draft], session: LLMSession) -> None:
    for draft, finding in _lacking(drafts, "means"):
        # The description gave the role and no reason. Asked for one, a small LLM makes up facts about the disease.
        if "role" in finding.get("written_by_rule", ()):
            _fill_plain_meanings(finding, draft.clinical_name)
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
    for (draft, finding), answer in zip(jobs, session.ask(questions), strict=True):
        if draft.accepts(answer):
            fill(finding, "llm", role=answer.values["role"])
            _fill_meanings(finding, draft.clinical_name, answer.values["if_seen"], answer.values["if_not_seen"])
    for draft in drafts:
        if not draft.failure and not draft.keys("decisive", "supporting"):
            draft.failure = "the LLM found no finding that speaks for it"


def _fill_meanings(finding: DraftFinding, disease: str, if_seen: str, if_not_seen: str) -> None:
    """Where the LLM's sentence strays from its state, a plain one takes its place."""
    in_favour = finding["role"] != "against"
    if is_meaning(if_seen, "", in_favour) and (in_favour or DOUBTS.search(if_seen)):
        fill(finding, "llm", means=if_seen)
    if is_meaning("", if_not_seen, in_favour) and (in_favour or not DOUBTS.search(if_not_seen)):
        fill(finding, "llm", absence=if_not_seen)
    _fill_plain_meanings(finding, disease)


def _fill_plain_meanings(finding: DraftFinding, disease: str) -> None:
    if finding["role"] != "against":
        fill(finding, "rule", means=f"This speaks for {disease}.", absence=f"Without it, {disease} remains possible.")
    else:
        fill(finding, "rule", means=f"This speaks against {disease}.", absence=f"That is in keeping with {disease}.")


def _write_prompts(drafts: list[Draft], session: LLMSession) -> None:
    jobs = _lacking(drafts, "positive")
    names = list({name_key(finding["name"]): finding["name"] for _, finding in jobs}.values())
    answers = session.ask(
        [question("write_prompts", Text("positive"), Text("negative"), finding=name) for name in names],
    )
    by_name = dict(zip(map(name_key, names), answers, strict=True))
    uses = Counter(name_key(finding["name"]) for draft in drafts for finding in draft.findings)
    for draft, finding in jobs:
        if draft.accepts(answer := by_name[name_key(finding["name"])]):
            pair = {side: answer.values[side].strip() for side in ("positive", "negative")}
            author = "llm"
            if not is_prompt_pair(finding["name"], pair["positive"], pair["negative"]):
                author, pair = "rule", _plain_prompts(finding["name"])
            # The paper's report style names the disease. A shared finding names none, so that it has one probability.
            own = uses[name_key(finding["name"])] == 1 and finding["role"] != "against"
            if own and all(text.startswith("There") for text in pair.values()):
                pair = {side: f"{text.rstrip('.')} indicating {draft.clinical_name}." for side, text in pair.items()}
            fill(finding, author, **pair)


def _plain_prompts(name: str) -> dict[str, str]:
    """These are grammatical whether the finding is singular or plural."""
    return {"positive": f"There is evidence of {name}.", "negative": f"There is no evidence of {name}."}


def _decide_sufficiency(drafts: list[Draft], session: LLMSession) -> None:
    open_ = [d for d in drafts if not d.failure and d.sufficient is None and len(_usual_support(d)) > 1]
    questions = []
    for draft in open_:
        names = _usual_support(draft)
        slot = Choice("needed", tuple(str(count + 1) for count in range(min(len(names), 3))))
        questions.append(
            question(
                "sufficient", slot, disease=draft.clinical_name, findings=names, description=draft.source.description
            )
        )
    for draft, answer in zip(open_, session.ask(questions), strict=True):
        if draft.accepts(answer):
            draft.sufficient = int(answer.values["needed"])


def _usual_support(draft: Draft) -> list[str]:
    """A sign that only some cases show may support a diagnosis, but must never be needed for it."""
    supporting = [finding["name"] for finding in draft.findings if finding["role"] == "supporting"]
    return [name for name in supporting if name not in draft.optional]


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


def _lacking(drafts: list[Draft], *fields: str) -> list[tuple[Draft, DraftFinding]]:
    return [(d, finding) for d in drafts if not d.failure for finding in d.findings if set(fields) - finding.keys()]


def _finished(draft: Draft) -> PlannedDisease:
    findings = [_finished_finding(draft, finding) for finding in draft.findings]
    facts = draft.source.model_dump(include=set(DiseaseFacts.model_fields)) | {"name": draft.name}
    outcome = {"sufficient": draft.sufficient or 1, "explained_by": draft.explained_by, "failure": draft.failure}
    left_out = list(dict.fromkeys(draft.left_out))
    return PlannedDisease.model_validate(facts | outcome | {"findings": findings, "left_out": left_out})


def _finished_finding(draft: Draft, finding: DraftFinding) -> PlannedFinding:
    positive, negative = naive_prompts(finding["name"], draft.clinical_name)
    fields: DraftFinding = {"role": "supporting", "positive": positive, "negative": negative} | finding
    fields.pop("written_for", None)
    if fields.get("concept") == NO_CONCEPT:
        del fields["concept"]
    _note_unusable_queries(draft, fields)
    planned = PlannedFinding.model_validate(fields)
    if is_built_in(draft.source):
        return planned
    return planned.model_copy(update={"measured": what_is_measured(planned)})


def _note_unusable_queries(draft: Draft, finding: DraftFinding) -> None:
    name, concept = finding["name"], finding.get("concept")
    if "where" in finding and not concept:
        draft.leave_out(name, "its `where` is not used, since it has no concept")
    if "where" in finding and concept in WHOLE_FILM_CONCEPTS:
        erase(finding, "where")
        draft.leave_out(name, f"its `where` is not used, since `{concept}` lies in no part of the lungs")
    # The concept stays in the plan, since another classifier may know it.
    if concept and concept not in CONCEPTS:
        nearest = nearest_concept(concept)
        hint = f"; the nearest that it knows is `{nearest}`" if nearest else ""
        draft.leave_out(name, f"compact does not know the concept `{concept}`{hint}")
