"""The lungs and the heart on a film: their outlines, zones and measures."""

from magda.tools.anatomy.anatomy import Anatomy, Edge, Side, Zone
from magda.tools.anatomy.measures import MEASURES
from magda.tools.anatomy.tool import AnatomyTool

__all__ = ["MEASURES", "Anatomy", "AnatomyTool", "Edge", "Side", "Zone"]
