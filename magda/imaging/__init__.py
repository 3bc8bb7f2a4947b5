"""Bytes to an upright grey radiograph, and the gate that refuses anything else."""
