"""Everything that magda raises on purpose. A message says what was wrong and what to do, without patient data.

MagdaError
    InputError              the caller's image, guidelines, history or table
        NotAChestFilmError  readable, but refused by the gate
        LimitError          past a stated limit
        NotAllowedError     switched off at this site
    SetupError              settings, models or files of the installation
    UnavailableError        a server that magda needs is not answering
        BusyError           the queue is full, or the work is not finished yet
"""

from pydantic import ValidationError


class MagdaError(Exception):
    pass


class InputError(MagdaError):
    pass


class NotAChestFilmError(InputError):
    pass


class LimitError(InputError):
    pass


class NotAllowedError(InputError):
    pass


class SetupError(MagdaError):
    pass


class UnavailableError(MagdaError):
    pass


class BusyError(UnavailableError):
    pass


def explain(error: ValidationError) -> str:
    """The first few faults as one line of `field: cause`. Values are left out: they may be patient data."""
    # A list whose only item is faulty is also reported as too short.
    found = [fault for fault in error.errors() if fault["type"] != "too_short"] or error.errors()
    faults = [
        ".".join(map(str, fault["loc"])) + ": " * bool(fault["loc"]) + fault["msg"].removeprefix("Value error, ")
        for fault in found[:3]
    ]
    return "; ".join(faults)


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
