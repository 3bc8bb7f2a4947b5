"""Events for a patient's history, dated shortly before the study."""

from tests.support.films import chest

NOW = "2025-03-14T12:00:00"


def report(text, time="2025-03-13T12:00:00", kind="report"):
    return {"kind": kind, "time": time, "text": text}


def lab(name, value, unit, time="2025-03-14T08:00:00"):
    return {"kind": "lab", "time": time, "name": name, "value": value, "unit": unit}


def read(magda, *events, study_time=NOW):
    """Each disease's diagnosis, by name."""
    result = magda.diagnose(chest(), "nih", history={"study_time": study_time, "events": list(events)})
    return {diagnosis.name: diagnosis for diagnosis in result.diagnoses}
