"""Trained models at work: the second opinion and the prognosis."""
