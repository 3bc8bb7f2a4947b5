"""Trained models over a patient's timed events: a diagnosis with history, and mortality. See docs/timeline.md."""
