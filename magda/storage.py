"""Digests, atomic writes, the bounded disk cache and text decoding."""

import hashlib
import json
import os
import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import FileIO
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from magda.cache.values import CheckedValues
from magda.errors import InputError, LimitError, SetupError
from magda.limits import MB

PACKAGE = Path(__file__).parent


def digest(value: object) -> str:
    """SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def source_digest() -> str:
    """Identifies the code even where there is no git checkout."""
    files = sorted(path for path in PACKAGE.rglob("*") if path.suffix in {".py", ".j2"})
    return digest([(path.relative_to(PACKAGE).as_posix(), file_digest(path)) for path in files])


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name that becomes `path` on success, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        if path.exists():  # Results that their owner made private stay so.
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def append_whole(file: FileIO, data: bytes) -> None:
    """Add all of `data`, or raise and leave none of it. On a nearly full disk, one write takes only what fits."""
    written = 0
    try:
        while written < len(data):
            written += os.write(file.fileno(), data[written:])
    except OSError as error:
        if written:
            with suppress(OSError):
                file.truncate(file.tell() - written)
        raise OSError(error.errno, error.strerror, str(file.name)) from error


def write_state(path: Path, content: str) -> None:
    """For what must outlast the cache."""
    try:
        write_atomically(path, content)
    except OSError as error:
        raise SetupError(f"{path.parent} cannot be written ({error.strerror}). Set MAGDA_STATE.") from None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=0):
            yield
    except Timeout:
        raise InputError(f"Another magda is using {path}.") from None


def read_file(path: Path, limit: int) -> bytes:
    """At most one byte more than `limit`, which is enough for the reader to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(min(limit, path.stat().st_size or limit) + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def decode_text(data: bytes, what: str) -> str:
    """Text as editors and spreadsheets save it, with Unix line ends."""
    from bs4 import UnicodeDammit

    # A byte-order mark decides; without one, the first of these that fits.
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup if data else ""
    if text is None or "\0" in text:
        raise InputError(f"{what} is not a text file. Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def load_json(text: str, what: str) -> Any:
    """A user's JSON. A field that is given twice is an error, since either could be meant."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            raise InputError(f"A field is given twice in one object of {what}. Give each once.")
        return fields

    try:
        return json.loads(text, strict=False, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno} of {what} is not valid JSON: {error.msg}.") from None
    except RecursionError, ValueError:
        raise LimitError(f"There is too deep a nesting in {what}, or an endless number.") from None


class DiskCache:
    """The cache folder. It holds what can be made again from models and guidelines, and never patient data."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._values = CheckedValues(folder / "values", size_limit=256 * MB)
        except (OSError, sqlite3.Error) as error:
            raise SetupError(f"The cache folder {folder} cannot be written ({error}). Set MAGDA_CACHE.") from None

    def get(self, *key: object) -> bytes | None:
        return self._values.get(digest(key))

    def get_unchecked(self, *key: object) -> bytes | None:
        """What 0.2.0 stored, which has no checksum. It is for values that the caller can check itself."""
        return self._values.get_unchecked(digest(key))

    def put(self, *key: object, value: bytes) -> None:
        self._values.put(digest(key), value)

    def file_digest(self, path: Path) -> str:
        """Hashing half a gigabyte at every start is slow, so the digest is kept until the file changes."""
        status = path.stat()
        key = ("digest", str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        known = self.get(*key)
        if known is None:
            known = file_digest(path).encode()
            self.put(*key, value=known)
        return known.decode()
