"""The listener's spool: one SQLite file, so that every step is on disk whole or not at all.

An image waits in `images` until its study's results replace it, in one transaction. A result waits in `results` until
the PACS has it. Only a digest of each finished image stays, so that one sent again gets no second report.
"""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from magda.errors import SetupError
from magda.storage import digest

FORMAT = 1
REMEMBER_SECONDS = 90 * 86_400
SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS images (uid TEXT PRIMARY KEY, study TEXT, received REAL, failure TEXT, data BLOB);
    CREATE INDEX IF NOT EXISTS by_study ON images (study);
    CREATE TABLE IF NOT EXISTS results (
        id INTEGER PRIMARY KEY, study TEXT, tried REAL DEFAULT 0, error TEXT, data BLOB
    );
    CREATE TABLE IF NOT EXISTS finished (digest TEXT PRIMARY KEY, at REAL);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


@dataclass(frozen=True)
class Entry:
    study: str
    state: str  # waiting, failed or undelivered
    reason: str | None


class Spool:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path = folder / "spool.sqlite3"
        self._path.touch(mode=0o600)
        with self._transaction() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise SetupError(f"{self._path} was written by a newer magda.")
            if version == 0:
                database.executescript(SCHEMA)

    def receive(self, study: str, uid: str, data: bytes) -> None:
        """When this returns, the image is on disk."""
        with self._transaction() as database:
            database.execute(
                "INSERT OR IGNORE INTO images SELECT ?, ?, ?, NULL, ? WHERE ? NOT IN (SELECT digest FROM finished)",
                (uid, study, time.time(), data, digest(uid)),
            )

    def settled(self, before: float) -> list[str]:
        """Studies that have a new image, and none since `before`. A new view gives a failed study another try."""
        query = """
            SELECT study FROM images GROUP BY study
            HAVING max(received) < ? AND max(failure IS NULL) ORDER BY min(received)
        """
        with self._transaction() as database:
            return [study for (study,) in database.execute(query, (before,))]

    def images(self, study: str, most: int) -> dict[str, bytes]:
        with self._transaction() as database:
            return dict(
                database.execute("SELECT uid, data FROM images WHERE study = ? ORDER BY uid LIMIT ?", (study, most))
            )

    def finish(self, study: str, uids: Sequence[str], results: Sequence[bytes]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM images WHERE uid = ?", [(uid,) for uid in uids])
            database.executemany(
                "INSERT OR REPLACE INTO finished VALUES (?, ?)", [(digest(uid), time.time()) for uid in uids]
            )
            database.executemany("INSERT INTO results (study, data) VALUES (?, ?)", [(study, data) for data in results])
            database.execute("DELETE FROM finished WHERE at < ?", (time.time() - REMEMBER_SECONDS,))

    def fail(self, study: str, reason: str, received_before: float) -> None:
        with self._transaction() as database:
            database.execute(
                "UPDATE images SET failure = ? WHERE study = ? AND received <= ?", (reason, study, received_before)
            )

    def next_result(self) -> tuple[int, bytes] | None:
        """The one that has waited longest since its last try, so that a rejected one blocks no other."""
        query = "SELECT id, data FROM results WHERE id = (SELECT id FROM results ORDER BY tried, id LIMIT 1)"
        with self._transaction() as database:
            row: tuple[int, bytes] | None = database.execute(query).fetchone()
            return row

    def delivered(self, result: int) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM results WHERE id = ?", (result,))

    def undelivered(self, result: int, error: str) -> None:
        with self._transaction() as database:
            database.execute("UPDATE results SET tried = ?, error = ? WHERE id = ?", (time.time(), error, result))

    def entries(self) -> list[Entry]:
        query = """
            SELECT study, iif(max(failure IS NULL), 'waiting', 'failed'), max(failure) FROM images GROUP BY study
            UNION ALL SELECT study, 'undelivered', max(error) FROM results GROUP BY study
        """
        with self._transaction() as database:
            return [Entry(*row) for row in database.execute(query)]

    def retry_failed(self) -> None:
        with self._transaction() as database:
            database.execute("UPDATE images SET failure = NULL")

    def delete_failed(self) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM images WHERE study NOT IN (SELECT study FROM images WHERE failure IS NULL)")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=60)) as database:
            database.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA;")
            with database:
                yield database
