"""The report, and all of its wording."""
