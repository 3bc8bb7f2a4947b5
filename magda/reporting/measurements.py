"""The anatomy's numbers for a study, with what qualifies them."""

from collections.abc import Sequence

from magda.reporting.report import Measurements
from magda.tools.measured import MeasuredView

RATIO = "cardiothoracic-ratio"
AP_CAVEAT = "An AP view magnifies the heart, so the usual limit of 0.50 does not hold."
CHILD_CAVEAT = "A young child's heart is wider for the chest, so the adult limit of 0.50 may not hold."


def measurements_of(views: Sequence[MeasuredView]) -> Measurements:
    """From the first view that gives a ratio, and from an AP view only if no other does."""
    measurable = [view for view in views if RATIO in view.anatomy.measures]
    if not measurable:
        return Measurements()
    chosen = min(measurable, key=lambda view: view.is_ap)
    caveats = [AP_CAVEAT] if chosen.is_ap else []
    if any(view.is_child for view in views):
        caveats.append(CHILD_CAVEAT)
    return Measurements(cardiothoracic_ratio=chosen.anatomy.measures[RATIO], view=chosen.number, caveats=caveats)
