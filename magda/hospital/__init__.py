"""Hospital formats and connections: DICOM SR and SC, FHIR, C-STORE and DICOMweb."""
