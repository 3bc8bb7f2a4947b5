"""The lungs and the heart on a film: their outlines, zones and measures. docs/anatomy.md describes them."""

from magda.tools.anatomy.anatomy import Anatomy, Edge
from magda.tools.anatomy.measures import MEASURES
from magda.tools.anatomy.tool import AnatomyTool
from magda.tools.anatomy.zones import Place, Side, Zone

__all__ = ["MEASURES", "Anatomy", "AnatomyTool", "Edge", "Place", "Side", "Zone"]
