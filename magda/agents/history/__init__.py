"""The history agent: what a patient's earlier records and film say, and how much that counts."""
