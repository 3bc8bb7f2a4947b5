"""How magda did on the stored studies, against the clinicians' opinions."""

import json
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from pydantic import Field
from sqlalchemy import select

from magda.guidelines.model import name_key
from magda.reporting.report import DISCLAIMER, FrozenModel
from magda.verdicts import Verdict
from magda.worklist.database import Database
from magda.worklist.drift import Drift, drift_by_month
from magda.worklist.tables import acknowledgements, studies
from magda.worklist.triage import Attention
from magda.worklist.verdicts import INCIDENTAL

DAY = 86_400
Z_95 = 1.959964
NO_RANDOM_SAMPLE = "Those that have one are no random sample, so agreement may be far from that on all films."
ABOUT_DRIFT = (
    "The reference holds normal PA films of adults, so sick patients and bedside films differ from it too. "
    "Drift shows that the films or the patients are different, and not whether magda is wrong."
)


class Share(FrozenModel):
    """With Wilson's 95% interval. Of no cases, the share and its interval are null."""

    count: int
    of: int
    share: float | None = None
    low: float | None = None
    high: float | None = None


class DiseaseAudit(FrozenModel):
    name: str
    assessed: int = Field(description="Studies in which it was present or not detected.")
    alarms: int
    alarms_per_100: float | None
    incidental: int = Field(description="Alarms outside the guidelines. They count only in the precision.")
    no_opinion: int = Field(description="How many of the assessed have no opinion on this disease.")
    agreement: Share
    sensitivity: Share = Field(description="Of those that clinicians called present, the ones that magda flagged.")
    specificity: Share
    precision: Share = Field(description="Of the alarms with an opinion, the ones that were right.")
    present_unassessed: int = Field(description="Called present by a clinician where magda gave no verdict on it.")


class Wait(FrozenModel):
    attention: Attention
    acknowledged: int
    waiting: int = Field(description="Not yet acknowledged, and so not in the times.")
    median_minutes: float | None
    minutes_for_90_percent: float | None


class Period(FrozenModel):
    month: str | None = Field(description="By the time of arrival, in UTC; null for all months together.")
    studies: int
    not_read: Share
    no_opinion: int
    alarms_per_100: float | None = Field(description="Studies with any disease present, of 100 that were read.")
    diseases: list[DiseaseAudit]
    waits: list[Wait]


class Audit(FrozenModel):
    notices: list[str]
    total: Period
    months: list[Period]
    drift: list[Drift]
    disclaimer: str = DISCLAIMER


@dataclass
class _Tally:
    """Of one period."""

    studies: int = 0
    not_read: int = 0
    no_opinion: int = 0
    alarms: int = 0
    # By the disease's key, magda's verdict and the clinicians' label
    outcomes: Counter[tuple[str, str | None, bool | None]] = field(default_factory=Counter)
    waiting: Counter[str] = field(default_factory=Counter)
    waited_seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


def audit(database: Database) -> Audit:
    columns = "received_at", "verdicts", "labels", "attention", "acknowledged_at", "reference", "reference_films"
    with database.reading() as connection:
        entries = connection.execute(select(*studies.c[*columns, "ranks"])).all()
        waits = connection.execute(select(*acknowledgements.c["attention", "waiting_since", "given_at"])).all()

    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    alike: Counter[tuple[str, str, str]] = Counter()  # Many studies have the same verdicts, which are parsed once.
    ranks: defaultdict[tuple[str, str, int], list[str]] = defaultdict(list)
    for received_at, verdicts, labels, attention, acknowledged_at, reference, reference_films, percentiles in entries:
        month = _month_of(received_at // DAY)
        alike[month, verdicts, labels] += 1
        if acknowledged_at is None:
            tallies[month].waiting[attention] += 1
        if percentiles:
            ranks[month, reference, reference_films].append(percentiles)
    names: dict[str, str] = {}
    for (month, verdicts, labels), count in alike.items():
        _count(tallies[month], json.loads(verdicts), json.loads(labels), count, names)
    for attention, waiting_since, given_at in waits:
        tallies[_month_of(waiting_since // DAY)].waited_seconds[attention].append(max(0, given_at - waiting_since))

    total = _period(None, _sum(tallies.values()), names)
    return Audit(
        notices=[f"{total.no_opinion} of {total.studies} studies have no opinion. {NO_RANDOM_SAMPLE}", ABOUT_DRIFT],
        total=total,
        months=[_period(month, tallies[month], names) for month in sorted(tallies)],
        drift=list(drift_by_month(ranks)),
    )


@cache
def _month_of(day: float) -> str:
    return time.strftime("%Y-%m", time.gmtime(day * DAY))


def _count(tally: _Tally, verdicts: dict[str, str], labels: dict[str, bool], count: int, names: dict[str, str]) -> None:
    """`names` gathers the key of each name."""
    tally.studies += count
    if Verdict.PRESENT in verdicts.values() or INCIDENTAL in verdicts.values():
        tally.alarms += count
    elif Verdict.ABSENT not in verdicts.values():
        tally.not_read += count
    if not labels:
        tally.no_opinion += count
    for name in (verdicts | labels).keys() - names.keys():
        names[name] = name_key(name)
    by_key = {names[name]: label for name, label in labels.items()}
    for name, verdict in verdicts.items():
        tally.outcomes[names[name], verdict, by_key.pop(names[name], None)] += count
    for key, label in by_key.items():
        tally.outcomes[key, None, label] += count


def _sum(tallies: Iterable[_Tally]) -> _Tally:
    total = _Tally()
    for tally in tallies:
        total.studies += tally.studies
        total.not_read += tally.not_read
        total.no_opinion += tally.no_opinion
        total.alarms += tally.alarms
        total.outcomes += tally.outcomes
        total.waiting += tally.waiting
        for attention, seconds in tally.waited_seconds.items():
            total.waited_seconds[attention] += seconds
    return total


def _period(month: str | None, tally: _Tally, names: dict[str, str]) -> Period:
    spellings = {key: name for name, key in reversed(names.items())}
    keys = sorted({key for key, _, _ in tally.outcomes})
    return Period(
        month=month,
        studies=tally.studies,
        not_read=share(tally.not_read, tally.studies),
        no_opinion=tally.no_opinion,
        alarms_per_100=_per_100(tally.alarms, tally.studies - tally.not_read),
        diseases=[_disease(spellings[key], key, tally) for key in keys],
        waits=[_wait(attention, tally.waited_seconds[attention], tally.waiting[attention]) for attention in Attention],
    )


def _disease(name: str, key: str, tally: _Tally) -> DiseaseAudit:
    labels = (True, False, None)
    hits, false_alarms, unjudged_alarms = (tally.outcomes[key, Verdict.PRESENT, label] for label in labels)
    misses, cleared, unjudged_others = (tally.outcomes[key, Verdict.ABSENT, label] for label in labels)
    # Outside the guidelines a disease is named only when it is found, so nothing is known of what was missed.
    other_hits, other_false_alarms, other_unjudged = (tally.outcomes[key, INCIDENTAL, label] for label in labels)
    alarms, judged = hits + false_alarms + unjudged_alarms, hits + false_alarms + misses + cleared
    no_opinion = unjudged_alarms + unjudged_others
    return DiseaseAudit(
        name=name,
        assessed=judged + no_opinion,
        alarms=alarms,
        alarms_per_100=_per_100(alarms, judged + no_opinion),
        incidental=other_hits + other_false_alarms + other_unjudged,
        no_opinion=no_opinion,
        agreement=share(hits + cleared, judged),
        sensitivity=share(hits, hits + misses),
        specificity=share(cleared, cleared + false_alarms),
        precision=share(hits + other_hits, hits + other_hits + false_alarms + other_false_alarms),
        present_unassessed=tally.outcomes[key, Verdict.UNDETERMINED, True] + tally.outcomes[key, None, True],
    )


def _wait(attention: Attention, seconds: Sequence[float], waiting: int) -> Wait:
    median, most = (np.percentile(seconds, [50, 90]) / 60).round(1).tolist() if seconds else (None, None)
    return Wait(
        attention=attention,
        acknowledged=len(seconds),
        waiting=waiting,
        median_minutes=median,
        minutes_for_90_percent=most,
    )


def share(count: int, of: int) -> Share:
    """By the formula, since SciPy's takes longer to import than the audit takes to run."""
    if not of:
        return Share(count=0, of=0)
    middle = (count + Z_95**2 / 2) / (of + Z_95**2)
    margin = Z_95 * math.sqrt(count * (of - count) / of + Z_95**2 / 4) / (of + Z_95**2)
    low, high = max(0.0, middle - margin), min(1.0, middle + margin)
    return Share(count=count, of=of, share=round(count / of, 4), low=round(low, 4), high=round(high, 4))


def _per_100(count: int, of: int) -> float | None:
    return round(100 * count / of, 1) if of else None
