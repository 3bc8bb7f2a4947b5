"""Small values by key."""

import hashlib
import logging
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path
from threading import Lock

import diskcache

from magda.errors import whole_message

logger = logging.getLogger(__name__)

# Each key begins with it, so that a magda that shares the folder never meets a value in a form that it does not know.
FORMAT = 2
CHECKSUM_BYTES = 32
DAMAGE = {"SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"}


class CheckedValues:
    """A damaged value reads as missing, and one that cannot be stored is left out."""

    def __init__(self, folder: Path, size_limit: int | None = None) -> None:
        """Raises `OSError` or `sqlite3.Error` if the folder cannot be written."""
        self._folder = folder
        self._options = {"size_limit": size_limit} if size_limit else {"eviction_policy": "none"}
        self._lock = Lock()
        try:
            self._cache = diskcache.Cache(folder, **self._options)
        except Exception as error:  # diskcache reads its own settings from the database, and trusts them.
            if not _is_damage(error):
                raise
            self._start_afresh()

    def get(self, key: str) -> bytes | None:
        stored = self.get_unchecked(f"{FORMAT}:{key}")
        if stored is None:
            return None
        checksum, value = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        return value if checksum == _checksum(key, value) else None

    def get_unchecked(self, key: str) -> bytes | None:
        """A value as format 1 stored it, with no checksum."""
        cache = self._cache
        try:
            stored = cache.get(key)
        except Exception as error:
            self._recover(cache, error)
            return None
        return stored if isinstance(stored, bytes) else None

    def put(self, key: str, value: bytes) -> None:
        cache = self._cache
        try:
            cache.set(f"{FORMAT}:{key}", _checksum(key, value) + value)
        except Exception as error:
            self._recover(cache, error)

    def _recover(self, failed: diskcache.Cache, error: Exception) -> None:
        if not _is_damage(error):
            logger.warning("The cache in %s cannot be used: %s.", self._folder, whole_message(error))
            return
        with self._lock, suppress(OSError, sqlite3.Error):
            if self._cache is failed:  # Otherwise another thread has replaced it already.
                self._start_afresh()

    def _start_afresh(self) -> None:
        """The damaged folder is kept, since 0.2.0 stored plans in it that may yet be rescued."""
        aside = self._folder.with_name(f"{self._folder.name}.damaged")
        logger.warning("The cache in %s is damaged. It is moved to %s, and begun again.", self._folder, aside.name)
        shutil.rmtree(aside, ignore_errors=True)
        with suppress(FileNotFoundError):  # Another process may have moved it.
            self._folder.rename(aside)
        self._cache = diskcache.Cache(self._folder, **self._options)


def _checksum(key: str, value: bytes) -> bytes:
    """The key is part of it, since a damaged index can lead to another key's value."""
    return hashlib.sha256(key.encode() + value).digest()


def _is_damage(error: Exception) -> bool:
    """As opposed to a full disk, a folder that may not be written, a busy database or a lack of memory."""
    if name := getattr(error, "sqlite_errorname", None):
        return name in DAMAGE
    return not isinstance(error, OSError | MemoryError | diskcache.Timeout)
