"""Write each finding's queries for the classifier and the anatomy, where they can honestly answer it."""

from dataclasses import dataclass

from magda.guidelines.clauses import Stance
from magda.guidelines.draft import Draft, DraftFinding, erase, fill
from magda.guidelines.lexicon import NO_CONCEPT
from magda.guidelines.mentions import Mention, find_mentions
from magda.guidelines.outside import why_outside
from magda.guidelines.reader import is_built_in
from magda.llm import Choice
from magda.llm.session import LLMSession
from magda.prompts import question

NOT_ON_THE_FILM = (Stance.DENIED, Stance.COMPARISON, Stance.APPARENT, Stance.NORMAL, Stance.CLINICAL)


@dataclass(frozen=True)
class Job:
    draft: Draft
    finding: DraftFinding
    candidates: dict[str, Mention]  # concept -> the words that suggest it, the likeliest first


def route_findings(drafts: list[Draft], session: LLMSession) -> None:
    doubtful = []
    for draft in drafts:
        # A guideline that leaves nothing else to the LLM does not load it for this.
        uses_llm = any("written_by_llm" in finding for finding in draft.findings)
        for job in _jobs(draft):
            if len(job.candidates) > 1 and uses_llm:
                doubtful.append(job)
            else:
                _route(job, next(iter(job.candidates)), "rule")
    questions = [
        question(
            "choose_concept",
            Choice("pattern", tuple(job.candidates)),
            finding=job.finding["name"],
            options=job.candidates,
        )
        for job in doubtful
    ]
    for job, answer in zip(doubtful, session.ask(questions), strict=True):
        if job.draft.accepts(answer):
            _route(job, answer.values["pattern"], "llm")
    for draft in drafts:
        _drop_contradictions(draft)


def _jobs(draft: Draft) -> list[Job]:
    if draft.failure or is_built_in(draft.source):
        return []
    mentions = {finding["name"]: _mentions(draft, finding) for finding in draft.findings}
    jobs = [
        Job(draft, finding, candidates)
        for finding in draft.findings
        if not finding.keys() & {"concept", "measure", "written_for"}
        and (candidates := _candidates(mentions[finding["name"]]))
    ]
    if any(finding.get("concept", NO_CONCEPT) != NO_CONCEPT for finding in draft.findings):
        reason = "the guideline gives this disease's concepts itself"
    elif outside := why_outside(draft):
        reason = outside
        if not jobs and not draft.source.findings:
            draft.leave_out(draft.name, f"it got no concept, since {reason}")
    elif _sees_only_side_effects(draft, jobs, mentions):
        reason = "the disease's usual signs lie outside the lungs, and this one alone cannot show it"
    else:
        return jobs
    for job in jobs:
        if job.finding["name"] not in draft.to_route_again:
            draft.leave_out(job.finding["name"], f"it got no concept, since {reason}")
    return [job for job in jobs if job.finding["name"] in draft.to_route_again]


def _mentions(draft: Draft, finding: DraftFinding) -> list[Mention]:
    if mention := draft.mentions.get(finding["name"]):
        return [mention]
    return [mention for mention in find_mentions(finding["name"]) if mention.stance not in NOT_ON_THE_FILM]


def _candidates(mentions: list[Mention]) -> dict[str, Mention]:
    if any(mention.sign.outside_lungs for mention in mentions):
        return {}
    # A vague word adds nothing beside a precise one, as in "an opacity with air bronchograms".
    precise = [mention for mention in mentions if NO_CONCEPT not in mention.sign.concepts]
    candidates: dict[str, Mention] = {}
    for mention in sorted(precise or mentions, key=lambda mention: not mention.limit):
        for concept in mention.sign.concepts:
            # What lies in a zone of the lungs is some pattern of the lungs.
            if not (concept == NO_CONCEPT and mention.zone):
                candidates.setdefault(concept, mention)
    return candidates


def _sees_only_side_effects(draft: Draft, jobs: list[Job], mentions: dict[str, list[Mention]]) -> bool:
    """An effusion may come with a broken rib, but must not diagnose one."""
    usual = [mention for name, found in mentions.items() if name not in draft.optional for mention in found]
    in_favour = [job.finding["name"] for job in jobs if job.finding["role"] != "against"]
    return any(mention.sign.outside_lungs for mention in usual) and draft.optional.issuperset(in_favour)


def _drop_contradictions(draft: Draft) -> None:
    """A pattern cannot tell a usual effusion from an unusual one, so it must not count both for and against."""
    in_favour = {_pattern(finding) for finding in draft.findings if finding.get("role") != "against"}
    for finding in draft.findings:
        written = [*finding.get("written_by_rule", ()), *finding.get("written_by_llm", ())]
        if "concept" in written and finding["role"] == "against" and _pattern(finding) in in_favour:
            erase(finding, "concept", "where")
            draft.leave_out(finding["name"], "it got no concept, since the same pattern speaks for the disease")


def _pattern(finding: DraftFinding) -> tuple[str | None, str | None]:
    return finding.get("concept"), finding.get("where", {}).get("zone")


def _route(job: Job, concept: str, author: str) -> None:
    mention = job.candidates[concept]
    if mention.limit:
        fill(job.finding, "rule", measure="cardiothoracic-ratio", **mention.limit)
    if concept == NO_CONCEPT or "below" in mention.limit:
        return
    fill(job.finding, author, concept=concept)
    place = {part: value for part, value in (("zone", mention.zone), ("side", mention.side)) if value}
    fill(job.finding, "rule", where=place or None)
