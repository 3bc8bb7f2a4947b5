"""A site's own cohort: outcomes.csv with a row for each stay or study, and events.csv with a row for each event."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from magda.datasets import Case
from magda.datasets.cases import UNCERTAIN, label_in, required_file
from magda.datasets.plain import IMAGE, PATIENT, SEX, label_columns, split_of
from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.guidelines.pasted import plain_text
from magda.history.attachments import field_text
from magda.history.labs import converted, lab_value
from magda.history.times import Moment, read_moment
from magda.tables import Row, Table
from magda.timeline.cohorts.cohort import DEATH, Cohort, Example
from magda.timeline.model.events import TimelineEvent, panels

OUTCOMES, EVENTS = "outcomes.csv", "events.csv"
KINDS = {"lab": "lab", "labs": "lab", "note": "text", "report": "text", "image": "image", "cxr": "image"}


def read_plain_stays(root: Path, window_hours: float) -> Cohort:
    outcomes, events = _Outcomes(root, "admitted", "ended", "died"), _Events(root)
    examples, left_out = [], Counter[str]()
    for row in outcomes.rows:
        admitted = _moment(row, "admitted")
        if admitted.whole_day:
            raise row.error("admitted needs the time of day")
        died = label_in(row, "died", blank=UNCERTAIN)
        if died == UNCERTAIN:
            left_out["stays without an outcome"] += 1
            continue
        if died and not row.get("ended"):
            raise row.error("a death needs its time under ended, to tell whether it lies inside the window")
        shortest_stay = longest_stay = math.inf
        if row.get("ended"):
            shortest_stay, longest_stay = _moment(row, "ended").hours_since(admitted, _place(row))
        if longest_stay < 0:
            raise row.error("the stay ends before it begins")
        if shortest_stay <= window_hours:
            left_out["stays that end inside the window"] += 1
            continue
        case = outcomes.case(row, admitted, {DEATH: died})
        examples.append(Example(case, events.timeline(case.patient, admitted, window_hours)))
    left_out |= events.left_out(outcomes)
    return Cohort("csv", (root,), examples, events.labs, outcomes.parts, left_out)


def read_plain_studies(root: Path) -> Cohort:
    outcomes, events = _Outcomes(root, "time"), _Events(root)
    labels = [name for name in label_columns(outcomes.table, outcomes.rows) if name_key(name) != "time"]
    if not labels:
        raise InputError(f"{OUTCOMES} has no column of labels. Add one for each disease, with 1 or 0.")
    examples = []
    for row in outcomes.rows:
        taken = _moment(row, "time")
        case = outcomes.case(row, taken, {label: label_in(row, label, blank=UNCERTAIN) for label in labels})
        reports = list(events.reports(case.patient, taken))
        image = TimelineEvent("image", 0, _image(row))
        examples.append(Example(case, (*reports, image)))
    return Cohort("csv", (root,), examples, {}, outcomes.parts, events.left_out(outcomes))


class _Outcomes:
    def __init__(self, root: Path, *columns: str) -> None:
        self.table = Table(required_file(root, OUTCOMES), PATIENT)
        self.table.require(*columns)
        self.rows = list(self.table)
        self._seen: set[str] = set()
        self.parts: dict[str, str] = {}
        if self.table.find("split") is not None:
            for row in self.rows:
                patient, part = _patient(row), split_of(row)
                if self.parts.setdefault(patient, part) != part:
                    raise row.error("the split leaks: an earlier row puts this patient in another")

    def case(self, row: Row, time: Moment, labels: dict[str, int]) -> Case:
        patient = _patient(row)
        name = f"{patient}/{time}"
        if name in self._seen:
            raise row.error("an earlier row has the same patient and time")
        self._seen.add(name)
        race = row.word("race").title()
        return Case(name, patient, (), labels, row.word(*SEX).upper(), row.number("age"), race=race)


class _EventRow(NamedTuple):
    row: Row
    kind: str  # lab, text or image
    time: Moment
    recorded: Moment


class _Events:
    def __init__(self, root: Path) -> None:
        table = Table(required_file(root, EVENTS), PATIENT)
        table.require("time", "kind")
        self._by_patient: dict[str, list[_EventRow]] = defaultdict(list)
        spellings: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._empty = 0
        rows = list(table)
        decimal_commas = any(re.search(r",\d{1,2}$", row.get("value")) for row in rows)
        for row in rows:
            if not (kind := KINDS.get(row.word("kind"))):
                raise row.error("its kind must be lab, note, report or image")
            if kind != "image":
                table.require(content := "value" if kind == "lab" else "text")
                if not row.get(content):
                    self._empty += 1
                    continue
            if kind == "lab":
                if not row.word("name"):
                    raise row.error("a lab needs a name")
                if decimal_commas and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", row.get("value")):
                    raise row.error("other values have decimal commas, so its point could mark thousands. Remove it")
                spellings[row.word("name")][plain_text(row.get("name")), _unit(row)] += 1
            time = _moment(row, "time")
            patient = _patient(row)
            recorded = _moment(row, "recorded") if row.get("recorded") else time
            self._by_patient[patient].append(_EventRow(row, kind, time, recorded))
        # Each lab goes by its commonest name and unit.
        self._name_and_unit: dict[str, tuple[str, str]] = {}
        for key, counts in sorted(spellings.items()):
            self._name_and_unit[key] = max(sorted(counts), key=counts.__getitem__)
        self.labs = dict(self._name_and_unit.values())

    def left_out(self, outcomes: _Outcomes) -> Counter[str]:
        known = {_patient(row) for row in outcomes.rows}
        patients = self._by_patient.keys() - known
        without_events = {_unformatted(patient) for patient in known - self._by_patient.keys()}
        if twins := sorted(patient for patient in patients if _unformatted(patient) in without_events):
            row = self._by_patient[twins[0]][0].row
            raise row.error(f"{OUTCOMES} has its patient with other leading zeros or points. Save both columns as text")
        return +Counter(
            {"patients with events but no outcome": len(patients), "events with no text or value": self._empty}
        )

    def timeline(self, patient: str, admitted: Moment, end: float) -> tuple[TimelineEvent, ...]:
        events, results = [], []
        for row, kind, time, recorded in self._by_patient.get(patient, ()):
            earliest, latest = time.hours_since(admitted, _place(row))
            _, known = recorded.hours_since(admitted, _place(row))
            if latest < 0 or earliest >= end:
                continue
            if time.whole_day:
                raise row.error("its time needs the time of day, to place it in the window")
            if known >= end:
                continue
            if kind == "image":
                events.append(TimelineEvent("image", earliest, _image(row)))
            elif kind == "text":
                events.append(_text(row, earliest))
            elif (value := lab_value(row.get("value"), f"{_place(row)}, value")) is not None:
                name, unit = self._name_and_unit[row.word("name")]
                value = converted(value, _unit(row), unit, name)
                if value is None:
                    raise row.error(f"its unit cannot be converted to '{unit}', which other rows of {name} have")
                results.append((earliest, name, value))
        return (*events, *panels(results))

    def reports(self, patient: str, taken: Moment) -> Iterator[TimelineEvent]:
        """The service's rule decides what lies before a study."""
        for row, _, time, recorded in self._by_patient.get(patient, ()):
            if row.word("kind") != "report":
                continue
            age = time.age_at(taken, _place(row))
            if age and recorded.age_at(taken, _place(row)):
                yield _text(row, -age.total_seconds() / 3600)


def _patient(row: Row) -> str:
    if patient := row.identifier(*PATIENT):
        return patient
    raise row.error("it names no patient")


def _text(row: Row, hours: float) -> TimelineEvent:
    """As the service would read it from a history."""
    return TimelineEvent("text", hours, plain_text(field_text(row.get("text"))))


def _unit(row: Row) -> str:
    return plain_text(row.get("unit"))


def _unformatted(patient: str) -> str:
    """What stays of an identifier whichever way a spreadsheet formats it."""
    return patient.lstrip("0").replace(".", "")


def _image(row: Row) -> Path:
    if image := row.get(*IMAGE).replace("\\", "/"):
        return row.table.path.parent / image
    raise row.error("it names no image")


def _place(row: Row) -> str:
    return f"{row.table.path.name}, line {row.line}"


def _moment(row: Row, column: str) -> Moment:
    return read_moment(row.get(column), f"{_place(row)}, {column}")
