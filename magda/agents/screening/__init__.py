"""The screening agent: which tool is asked what, and which of a guideline's findings the study then shows."""
