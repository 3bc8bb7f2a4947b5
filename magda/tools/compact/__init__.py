"""Our own small, supervised encoder. docs/compact.md is its model card."""
