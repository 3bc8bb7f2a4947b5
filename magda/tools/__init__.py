"""The tools that the screening agent asks, behind one public protocol. docs/tools.md shows how to write one."""

from magda.imaging.radiograph import Radiograph, Region
from magda.tools.conformance import check_tool
from magda.tools.protocol import Concept, Measurement, Prompts, Query, Tool, ToolContext, ToolInfo

__all__ = [
    "Concept",
    "Measurement",
    "Prompts",
    "Query",
    "Radiograph",
    "Region",
    "Tool",
    "ToolContext",
    "ToolInfo",
    "check_tool",
]
