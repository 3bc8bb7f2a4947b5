"""Everything that magda raises on purpose. A message says what was wrong and what to do, without patient data.

MagdaError
    InputError              the caller's image, guidelines, history or table
        NotAChestFilmError  readable, but refused by the gate
        LimitError          past a stated limit
        NotAllowedError     switched off at this site
    SetupError              settings, models or files of the installation
    UnavailableError        a server that magda needs is not answering, or memory ran out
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
    faults = []
    for fault in found[:3]:
        field = ".".join(map(str, fault["loc"]))
        cause = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{field}: {cause}" if field else cause)
    return "; ".join(faults)


def whole_message(error: BaseException) -> str:
    """A library's message on one line. None of it is cut, since its remedy often comes last."""
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__
