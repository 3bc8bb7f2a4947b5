"""Whether a FHIR report may be a radiologist's. Only their silence on a disease makes older reports of it fade."""

import re

# From HL7's table 0074: the laboratories, pathology, the ECG and lung function
OTHER_CATEGORIES = {"LAB", "OSL", "HM", "CH", "BG", "BLB", "MB", "MCB", "MYC", "VR", "SR", "IMM", "TX", "GE"}
OTHER_CATEGORIES |= {"SP", "CP", "EC", "PF"}
# LOINC's ECG, laboratory and pathology reports, metabolic panels and blood counts
OTHER_CODES = {"11524-6", "11502-2", "11526-1", "24320-4", "24321-2", "24323-8", "51990-0", "57021-8", "58410-2"}
OTHER_NAMES = re.compile(
    r"\b(?:e[ck]g|eeg|emg|electro(?:cardio|enceph|myo|lyte)\w*|holter|spirometry|pft|\w+ function|lab|laboratory"
    r"|panel|metabolic|cbc|fbc|bmp|cmp|blood|serum|plasma|urin\w+|sputum|culture|smear|pcr|assay|lipid|troponin|crp"
    r"|(?:bio)?chemistry|coagulation|(?:ha?emato|microbio|sero|viro|toxico|cyto|histo|\w*patho)logy|biopsy)\b",
    re.IGNORECASE,
)
IMAGING = re.compile(r"\b(?:c?xr|x.?ray|radio(?:gra|log)\w+|imaging|ct\w{0,2}|hrct|mri?|pet|ultrasound)\b", re.I)


def may_be_radiology(categories: set[str], codes: set[str], name: str) -> bool:
    """A known category decides. Without one, all may be that is not clearly something else."""
    if "RAD" in categories:
        return True
    if categories & OTHER_CATEGORIES or codes & OTHER_CODES:
        return False
    return bool(IMAGING.search(name)) or not OTHER_NAMES.search(name)
