"""Events, an encoder for each modality, a time-aware backbone, a fusion and a head."""
