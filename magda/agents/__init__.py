"""The screening, diagnosis, refinement and history agents. They pass on typed decisions; `reporting` words them."""
