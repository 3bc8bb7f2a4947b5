"""Everything that magda raises on purpose. A message says what was wrong and what to do, without patient data.

MagdaError
    InputError              the caller's image, guidelines, history or table
        NotAChestFilmError  readable, but refused by the gate
        LimitError          past a stated limit
        NotAllowedError     switched off at this site
        NotFoundError       no such entry in the worklist
        ConflictError       the entry has changed since the caller saw it
    SetupError              settings, models or files of the installation
    UnavailableError        a server that magda needs is not answering, or memory ran out
        BusyError           the queue is full, or the work is not finished yet
"""

import errno
import re

from pydantic import ValidationError
from pydantic_core import ErrorDetails

# How torch, CUDA, OpenVINO, C++ and Python's threads say it, all in a RuntimeError
NO_MEMORY = re.compile(r"out of memory|(can't|cannot|failed to) allocate|bad_alloc|can't start new thread", re.I)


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


class NotFoundError(InputError):
    pass


class ConflictError(InputError):
    pass


class SetupError(MagdaError):
    pass


class UnavailableError(MagdaError):
    pass


class BusyError(UnavailableError):
    pass


def explain(error: ValidationError) -> str:
    """The first few faults as one line of `field: cause`. Values are left out: they may be patient data."""
    faults = []
    for fault in main_faults(error):
        field = ".".join(map(str, fault["loc"]))
        faults.append(f"{field}: {cause_of(fault)}" if field else cause_of(fault))
    return "; ".join(faults)


def main_faults(error: ValidationError) -> list[ErrorDetails]:
    # A list whose only item is faulty is also reported as too short.
    found = [fault for fault in error.errors() if fault["type"] != "too_short"] or error.errors()
    return found[:3]


def cause_of(fault: ErrorDetails) -> str:
    return fault["msg"].removeprefix("Value error, ")


def whole_message(error: BaseException) -> str:
    """A library's message on one line. None of it is cut, since its remedy often comes last."""
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, BaseExceptionGroup):
        return any(map(is_out_of_memory, error.exceptions))
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    if isinstance(error, RuntimeError):
        return bool(NO_MEMORY.search(str(error)))
    return isinstance(error, MemoryError)
