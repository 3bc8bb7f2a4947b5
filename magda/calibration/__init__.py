"""Thresholds that were fitted to labelled cases: their file, and which of them are in force."""
