"""Labelled timelines, read from data sets and split by patient."""
