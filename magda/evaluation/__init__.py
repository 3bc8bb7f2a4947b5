"""Measure magda on labelled data, and fit its thresholds."""
