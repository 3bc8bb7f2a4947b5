"""Folders of large files that take long to build, such as an engine's."""

import json
import logging
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from magda.errors import SetupError
from magda.limits import MB

logger = logging.getLogger(__name__)

CHECKSUMS = "checksums.json"


def ensure_built(folder: Path, build: Callable[[], None]) -> None:
    """Have `build` fill the folder, unless it holds exactly what an earlier build wrote."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not _is_whole(folder):
                _rebuild(folder, build)
    except OSError as error:
        raise SetupError(
            f"{folder} cannot be built ({error}). Make room on its disk, or set MAGDA_CACHE to another folder."
        ) from error


def _is_whole(folder: Path) -> bool:
    if not (folder / CHECKSUMS).exists():
        return False
    try:
        whole = (folder / CHECKSUMS).read_text() == _checksums(folder)
    except OSError, ValueError:
        whole = False
    if not whole:
        logger.warning("%s is damaged, and is built again.", folder)
    return whole


def _rebuild(folder: Path, build: Callable[[], None]) -> None:
    # Files are removed and not overwritten, since a running magda may have them mapped into its memory.
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    try:
        build()
        (folder / CHECKSUMS).write_text(_checksums(folder))
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _checksums(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.name != CHECKSUMS and not path.name.startswith("."))
    return json.dumps({path.name: [path.stat().st_size, _crc32(path)] for path in files})


def _crc32(path: Path) -> int:
    """Every byte is read at every start, since a failing disk changes no file's time. SHA-256 would be too slow."""
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(MB):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
