"""BioViL-T, loaded from its published files without remote code."""
