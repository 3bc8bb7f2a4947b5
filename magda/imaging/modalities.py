"""The DICOM modalities under which a film may come."""

# DR and XR are not the standard's, but equipment writes them.
RADIOGRAPHS = {"CR", "DX", "RG", "DR", "XR"}
# A scanned, photographed or imported film has one of these, and so has paperwork. The gate tells them apart.
UNSPECIFIC = {"OT", "SC", "XC", ""}
