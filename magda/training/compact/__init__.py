"""Train `compact`: teachers learn from labels, and one small network learns from them. See docs/compact.md."""
