"""The pieces of evidence that a combination may weigh, and their values in the known studies."""

from collections.abc import Iterable, Sequence

import numpy as np

from magda.agents.screening.names import name_of
from magda.agents.screening.routed import ROLE_WEIGHTS, RoutedDisease
from magda.calibration.estimates import Estimator
from magda.calibration.model import ANATOMY, Part, Term
from magda.calibration.reference import Column
from magda.service import Magda
from magda.tools.anatomy import MEASURES
from magda.tools.compact.concepts import ALL_OUTPUTS
from magda.tools.measured import MeasuredStudy
from magda.tools.protocol import Concept, Measure, Tool


def findings_term(disease: RoutedDisease, tool: Tool) -> Term | None:
    """All that the tool assesses of the disease, weighted by role. None if nothing of it speaks for the disease."""
    findings = disease.findings_of(tool)
    if not any(finding.in_favour for finding in findings):
        return None
    if len(findings) == 1 and isinstance(findings[0].query, Concept):
        return concept_term(findings[0].query, tool)
    total = sum(abs(ROLE_WEIGHTS[finding.role]) for finding in findings)
    parts = tuple(Part(query=finding.query, weight=ROLE_WEIGHTS[finding.role] / total) for finding in findings)
    kind = "signs" if any(finding.is_sign for finding in findings) else "patterns"
    name = f"{tool.info.name}'s score for the {kind} of {disease.planned.clinical_name}"
    return Term(name=name, encoder_digest=tool.info.digest, parts=parts)


def concept_term(concept: Concept, tool: Tool) -> Term:
    name = f"the {name_of(concept).removeprefix('a ')}"
    return Term(name=name, encoder_digest=tool.info.digest, parts=(Part(query=concept),))


def concept_terms(tool: Tool) -> list[Term]:
    return [concept_term(concept, tool) for concept in map(Concept, ALL_OUTPUTS) if tool.can_answer(concept)]


def measure_term(name: str) -> Term:
    query = Measure(name, limit=0, is_above=True)
    return Term(name=f"the {MEASURES[name]}", encoder_digest=ANATOMY, parts=(Part(query=query),))


def term_values(magda: Magda, terms: Iterable[Term], studies: Sequence[MeasuredStudy]) -> dict[str, Column]:
    """By each term's key. A study has the highest of its views', or NaN."""
    terms = list(terms)
    estimator = Estimator(terms, magda.tools, magda.anatomy)
    columns = {term.key: np.full(len(studies), np.nan) for term in terms}
    for row, study in enumerate(studies):
        for view in study.views:
            for key, value in estimator.values(view).items():
                columns[key][row] = np.fmax(columns[key][row], value)
    return columns
