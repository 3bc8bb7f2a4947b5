"""Thresholds for diseases that have no labelled cases, from what the same queries give on normal films."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from magda.agents.screening.routed import NormalLimit, RoutedDisease, RoutedFinding, mean_by_role
from magda.agents.tally import passes_limit
from magda.calibration.reference import Reference, cut_off
from magda.odds import log_odds, probability_of, within_bounds
from magda.tools.protocol import Measure, Query

DEFAULT_FALSE_ALARMS = 0.05


def with_normal_limits(diseases: Sequence[RoutedDisease]) -> list[RoutedDisease]:
    thresholds = _finding_thresholds(diseases)
    limited = []
    for disease in diseases:
        findings = tuple(
            replace(finding, threshold=thresholds[_source_and_query(finding)], validated=False)
            if _source_and_query(finding) in thresholds
            else finding
            for finding in disease.findings
        )
        disease = replace(disease, findings=findings)
        limited.append(_with_limit(disease, disease.reference) if disease.reference else disease)
    return limited


def normal_threshold(reference: Reference, query: Query, share: float = DEFAULT_FALSE_ALARMS) -> float:
    """The probability that this share of the normal films exceeds."""
    normal = reference.log_odds(query)
    return within_bounds(probability_of(cut_off(normal, int(share * len(normal)))))


def _with_limit(disease: RoutedDisease, reference: Reference) -> RoutedDisease:
    """Each finding counts by how unusual it is, or else the one that varies most would decide."""
    findings = []
    for finding in disease.findings:
        spread = np.nanstd(reference.log_odds(finding.query)) if finding.counted else 0
        findings.append(replace(finding, spread=float(spread) or 1))
    disease = replace(disease, findings=tuple(findings))
    return replace(disease, limit=_limit(disease, reference))


def _finding_thresholds(diseases: Sequence[RoutedDisease]) -> dict[tuple[str, Query], float]:
    """A finding has one state. So it keeps a threshold that another disease rests on, or else takes the lowest."""
    settled = {
        _source_and_query(finding) for disease in diseases if not disease.reference for finding in disease.counted
    }
    candidates = defaultdict(list)
    for disease in diseases:
        for finding in disease.counted:
            is_free = not isinstance(finding.query, Measure) and _source_and_query(finding) not in settled
            if disease.reference and is_free:
                threshold = normal_threshold(disease.reference, finding.query, _share_for(finding, disease))
                candidates[_source_and_query(finding)].append(threshold)
    return {key: min(options) for key, options in candidates.items()}


def _share_for(finding: RoutedFinding, disease: RoutedDisease) -> float:
    """Of the normal films in which it may be found. Each decisive finding spends its disease's false alarms."""
    if not finding.in_favour:
        return DEFAULT_FALSE_ALARMS
    if finding.role == "supporting":
        return _false_alarms(disease)
    roles = [other.role for other in disease.counted]
    for_decisive = _false_alarms(disease) / 2 if "supporting" in roles else _false_alarms(disease)
    return for_decisive / roles.count("decisive")


def _limit(disease: RoutedDisease, reference: Reference) -> NormalLimit:
    """The combined evidence may flag as many normal films as the decisive findings have left to flag."""
    findings = disease.counted
    margins = np.array([reference.log_odds(finding.query) - log_odds(finding.threshold) for finding in findings])
    margins = margins[:, ~np.isnan(margins).any(0)]
    combined = mean_by_role(findings, margins)
    roles = np.array([finding.role for finding in findings])
    decisive, support = ((margins[roles == role] > 0).sum(0) for role in ("decisive", "supporting"))
    is_decided = passes_limit(decisive, support, -np.inf)
    is_open = passes_limit(decisive, support, np.inf) & ~is_decided
    left_to_flag = int(_false_alarms(disease) * len(combined)) - int(is_decided.sum())
    threshold = cut_off(combined[is_open], left_to_flag) if is_open.any() else 0.0
    flagged = passes_limit(decisive, support, combined - threshold)
    return NormalLimit(threshold, int(flagged.sum()), len(flagged))


def _false_alarms(disease: RoutedDisease) -> float:
    return disease.planned.false_alarms or DEFAULT_FALSE_ALARMS


def _source_and_query(finding: RoutedFinding) -> tuple[str, Query]:
    return finding.tool.info.name if finding.tool else "", finding.query
