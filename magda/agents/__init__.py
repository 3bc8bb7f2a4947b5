"""The screening, diagnosis, refinement and history agents, and the plan that holds what they can do in advance."""
