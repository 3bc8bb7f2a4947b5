"""CLIP models, which answer any finding that can be put in words."""
