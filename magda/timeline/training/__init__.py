"""Arms, their training over seeds, and the statistics that compare them."""
