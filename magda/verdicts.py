"""What can be concluded of a disease, and of a finding."""

from enum import StrEnum


class Verdict(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNDETERMINED = "undetermined"


class FindingState(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNASSESSED = "unassessed"
