"""A patient's timeline."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any, Literal, NamedTuple

# "presence" stands in for a stay's notes in the control that knows only whether there are any.
Modality = Literal["image", "text", "labs", "presence"]


class TimelineEvent(NamedTuple):
    modality: Modality
    hours: float  # from the study (history) or from admission (mortality)
    content: Any  # an image's path, film or vector; a text; or lab values by name


Timeline = tuple[TimelineEvent, ...]


def panels(results: Iterable[tuple[float, str, float]]) -> list[TimelineEvent]:
    """Lab results as (hours, name, value) to one event for each time. A test done twice at once counts as its mean."""
    by_time: dict[float, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for hours, name, value in results:
        by_time[hours][name].append(value)
    return [
        TimelineEvent("labs", hours, {name: fmean(values) for name, values in sorted(panel.items())})
        for hours, panel in by_time.items()
    ]
