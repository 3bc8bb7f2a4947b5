"""The ways in which a plan's findings are put to a CLIP model."""

from collections import defaultdict
from collections.abc import Callable

from magda.guidelines.model import name_key
from magda.guidelines.plan import Plan, PlannedDisease, PlannedFinding, naive_prompts

Wording = Callable[[Plan], list[PlannedDisease]]

WORDED_FOR = ", as worded for "


def guideline_key(name: str) -> str:
    """The same for findings that the guideline names alike, even if they have been told apart."""
    return name_key(name.partition(WORDED_FOR)[0])


def as_planned(plan: Plan) -> list[PlannedDisease]:
    """Findings that share a name but not their prompts can differ in state, so their names are told apart."""
    prompts = defaultdict(set)
    for disease in plan.diseases:
        for finding in disease.findings:
            prompts[name_key(finding.name)].add((finding.positive, finding.negative))

    def told_apart(finding: PlannedFinding, disease: PlannedDisease) -> dict[str, str]:
        is_ambiguous = len(prompts[name_key(finding.name)]) > 1
        return {"name": f"{finding.name}{WORDED_FOR}{disease.clinical_name}"} if is_ambiguous else {}

    return _reworded(plan, told_apart)


def naive_negation(plan: Plan) -> list[PlannedDisease]:
    def prompts(finding: PlannedFinding, disease: PlannedDisease) -> dict[str, str]:
        positive, negative = naive_prompts(finding.name, disease.clinical_name)
        return {"positive": positive, "negative": negative}

    return _reworded(plan, prompts)


def name_only(plan: Plan) -> list[PlannedDisease]:
    """Each disease as its own only finding."""
    diseases = []
    for disease in plan.diseases:
        name = disease.clinical_name
        finding = PlannedFinding(
            name=name,
            role="decisive",
            concept=next((finding.concept for finding in disease.findings if finding.concept), None),
            positive=f"There is {name}.",
            negative=f"There is no {name}.",
        )
        diseases.append(disease.model_copy(update={"findings": (finding,)}))
    return diseases


def _reworded(plan: Plan, changes: Callable[[PlannedFinding, PlannedDisease], dict[str, str]]) -> list[PlannedDisease]:
    diseases = []
    for disease in plan.diseases:
        findings = tuple(finding.model_copy(update=changes(finding, disease)) for finding in disease.findings)
        diseases.append(disease.model_copy(update={"findings": findings}))
    return diseases
