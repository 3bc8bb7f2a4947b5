"""A classifier or a ruler sees no sign, whatever the guideline calls the finding. So code names what is measured."""

from magda.guidelines.model import Where
from magda.tools.anatomy import MEASURES
from magda.tools.protocol import Concept, Measure, Pattern


def name_of(query: Concept | Measure) -> str:
    if isinstance(query, Measure):
        return f"{MEASURES[query.name]} {'above' if query.is_above else 'below'} {query.limit:g}"
    label = query.name.replace("-", " ")
    if isinstance(query, Pattern):
        # The side is the guideline's question. A map seldom tells it reliably.
        sought = ", looked for" if query.where.side in ("left", "right", "both") else ""
        return f"a pattern like {label}{sought} in {_place(query.where)}"
    return f"a resemblance to films with {label}"


def _place(where: Where) -> str:
    part = f"{where.zone} zone" if where.zone else "lung"
    match where.side:
        case None:
            return f"the {part}s"
        case "both":
            return f"both {part}s"
        case "one":
            return f"at least one {part}"
        case _:
            return f"the {where.side} {part}"
