"""A patient's earlier reports, notes and labs: reading them, and finding what they say."""
