"""The listener's spool: one SQLite file, so that every step is on disk whole or not at all.

An image waits in `images` until its study's results replace it, in one transaction. A result waits in `results` until
the PACS has it, and a reading in `readings` until the worklist has. Only a digest of each finished image stays, so that
one sent again gets no second report. `tries` holds the studies that were begun and not finished, and `skipped` counts
the objects that were acknowledged but are no films.
"""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from magda.errors import SetupError
from magda.storage import digest

REMEMBER_FINISHED_SECONDS = 90 * 86_400
REMEMBER_SKIPPED_SECONDS = 7 * 86_400
LONGEST_POSTPONEMENT_SECONDS = 60
MOST_CRASHES = 3
# Each leads from one format to the next.
MIGRATIONS = (
    """
    CREATE TABLE IF NOT EXISTS images (uid TEXT PRIMARY KEY, study TEXT, received REAL, failure TEXT, data BLOB);
    CREATE INDEX IF NOT EXISTS by_study ON images (study);
    CREATE TABLE IF NOT EXISTS results (
        id INTEGER PRIMARY KEY, study TEXT, tried REAL DEFAULT 0, error TEXT, data BLOB
    );
    CREATE TABLE IF NOT EXISTS finished (digest TEXT PRIMARY KEY, at REAL);
    """,
    """
    CREATE TABLE IF NOT EXISTS tries (
        study TEXT PRIMARY KEY, count INTEGER, running INTEGER,
        crashes INTEGER DEFAULT 0, due REAL DEFAULT 0, error TEXT
    );
    CREATE TABLE IF NOT EXISTS skipped (study TEXT, reason TEXT, count INTEGER, at REAL, PRIMARY KEY (study, reason));
    CREATE INDEX IF NOT EXISTS by_age ON skipped (at);
    """,
    """
    CREATE TABLE IF NOT EXISTS readings (id INTEGER PRIMARY KEY, study TEXT, wakes INTEGER, error TEXT, data BLOB);
    """,
)
FORMAT = len(MIGRATIONS)
CRASHED = f"magda stopped {MOST_CRASHES} times while it read this study. It may need more memory."
# Format 1 knew an image by its UID alone.
MAY_BE_REPORTED = (
    "An earlier version of magda reported an image with this UID, and kept nothing to tell whether it is the same. "
    "Retry it to have it read."
)


@dataclass(frozen=True)
class Entry:
    study: str
    state: str  # waiting, failed, undelivered, unlisted or skipped
    reason: str | None


class Listing(NamedTuple):
    """A reading for the worklist."""

    data: bytes
    wakes: bool


class Outcome(NamedTuple):
    """What the PACS and the worklist are to be told of a study."""

    results: Sequence[bytes] = ()
    listing: Listing | None = None


class WaitingReading(NamedTuple):
    number: int
    study: str
    wakes: bool


class Spool:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path = folder / "spool.sqlite3"
        self._path.touch(mode=0o600)
        with self._transaction() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise SetupError(f"{self._path} was written by a newer magda.")
            if steps := "".join(MIGRATIONS[version:]):
                database.executescript(
                    f"PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE; {steps} PRAGMA user_version = {FORMAT}; COMMIT;"
                )

    # Receiving

    def receive(self, study: str, uid: str, data: bytes, content: str | None = None) -> bool:
        """When this returns, the image is on disk. False if the very same is here already, or has been reported.

        Senders repeat UIDs, so an image's key also has `content`: a digest of what it holds, by default of its bytes.
        """
        key = f"{uid} {content or hashlib.sha256(data).hexdigest()}"
        query = """
            INSERT OR IGNORE INTO images
            SELECT ?, ?, ?, iif(? IN (SELECT digest FROM finished), ?, NULL), ?
            WHERE ? NOT IN (SELECT digest FROM finished)
        """
        with self._transaction() as database:
            values = (key, study, time.time(), digest(uid), MAY_BE_REPORTED, data, digest(key))
            return database.execute(query, values).rowcount > 0

    def skip(self, study: str, reason: str) -> bool:
        """Count an object that is not kept. True for the study's first with this reason."""
        with self._transaction() as database:
            database.execute("DELETE FROM skipped WHERE at < ?", (time.time() - REMEMBER_SKIPPED_SECONDS,))
            added = database.execute("INSERT OR IGNORE INTO skipped VALUES (?, ?, 0, ?)", (study, reason, time.time()))
            database.execute("UPDATE skipped SET count = count + 1 WHERE study = ? AND reason = ?", (study, reason))
            return added.rowcount > 0

    # Diagnosing

    def next_study(self, settled_before: float) -> str | None:
        """One that has a new image, and none since `settled_before`. A new view gives a failed study another try.

        Those that were tried least come first, so that none blocks another.
        """
        query = """
            SELECT study FROM images LEFT JOIN tries USING (study) WHERE ifnull(due, 0) <= ? GROUP BY study
            HAVING max(received) < ? AND max(failure IS NULL) ORDER BY ifnull(count, 0), min(received) LIMIT 1
        """
        with self._transaction() as database:
            row = database.execute(query, (time.time(), settled_before)).fetchone()
            return str(row[0]) if row else None

    def begin(self, study: str) -> int:
        """Returns which try this is, from 1. `finish`, `fail` or `postpone` ends it."""
        query = """
            INSERT INTO tries (study, count, running) VALUES (?, 1, 1)
            ON CONFLICT (study) DO UPDATE SET count = count + 1, running = 1
        """
        with self._transaction() as database:
            database.execute(query, (study,))
            (count,) = database.execute("SELECT count FROM tries WHERE study = ?", (study,)).fetchone()
            return int(count)

    def images(self, study: str, most: int) -> dict[str, bytes]:
        """By key."""
        with self._transaction() as database:
            return dict(
                database.execute("SELECT uid, data FROM images WHERE study = ? ORDER BY uid LIMIT ?", (study, most))
            )

    def each_image(self, study: str) -> Iterator[tuple[str, bytes]]:
        """With its key. Only one is in memory at a time."""
        with self._transaction() as database:
            keys = database.execute("SELECT uid FROM images WHERE study = ? ORDER BY uid", (study,)).fetchall()
        for key in keys:
            with self._transaction() as database:
                rows = database.execute("SELECT uid, data FROM images WHERE uid = ?", key).fetchall()
            yield from rows

    def finish(
        self,
        study: str,
        keys: Sequence[str],
        results: Sequence[bytes],
        set_aside: Mapping[str, str] | None = None,
        listing: Listing | None = None,
    ) -> None:
        """The results replace the images with these keys. Those in `set_aside` stay as failed, with their reasons."""
        failures = [(reason, key) for key, reason in (set_aside or {}).items()]
        with self._transaction() as database:
            database.executemany("DELETE FROM images WHERE uid = ?", [(key,) for key in keys])
            database.executemany("UPDATE images SET failure = ? WHERE uid = ?", failures)
            database.executemany(
                "INSERT OR REPLACE INTO finished VALUES (?, ?)", [(digest(key), time.time()) for key in keys]
            )
            _queue(database, study, Outcome(results, listing))
            database.execute("DELETE FROM finished WHERE at < ?", (time.time() - REMEMBER_FINISHED_SECONDS,))
            database.execute("DELETE FROM tries WHERE study = ?", (study,))

    def fail(self, study: str, reason: str, received_before: float, outcome: Outcome | None = None) -> None:
        with self._transaction() as database:
            _queue(database, study, outcome)
            database.execute(
                "UPDATE images SET failure = ? WHERE study = ? AND received <= ?", (reason, study, received_before)
            )
            database.execute("DELETE FROM tries WHERE study = ?", (study,))

    def postpone(self, study: str, reason: str, outcome: Outcome | None = None) -> None:
        """For twice as long at each try."""
        query = "UPDATE tries SET running = 0, error = ?, due = ? + min(1 << min(count, 16), ?) WHERE study = ?"
        with self._transaction() as database:
            _queue(database, study, outcome)
            database.execute(query, (reason, time.time(), LONGEST_POSTPONEMENT_SECONDS, study))

    def recover(self, outcome_of: Callable[[str], Outcome] | None = None) -> int:
        """At the listener's start. A study that keeps killing it is failed; returns how many were."""
        with self._transaction() as database:
            database.execute("UPDATE tries SET crashes = crashes + 1, running = 0 WHERE running")
            studies = database.execute("SELECT study FROM tries WHERE crashes >= ?", (MOST_CRASHES,)).fetchall()
        for (study,) in studies:
            self.fail(study, CRASHED, time.time(), outcome_of(study) if outcome_of else None)
        return len(studies)

    # Delivering

    def next_result(self, untried_only: bool = False) -> tuple[int, bytes] | None:
        """The one that has waited longest since its last try, so that a rejected one blocks no other."""
        query = """
            SELECT id, data FROM results
            WHERE id = (SELECT id FROM results WHERE NOT (? AND tried) ORDER BY tried, id LIMIT 1)
        """
        with self._transaction() as database:
            row: tuple[int, bytes] | None = database.execute(query, (untried_only,)).fetchone()
            return row

    def delivered(self, result: int) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM results WHERE id = ?", (result,))

    def undelivered(self, result: int, error: str) -> None:
        with self._transaction() as database:
            database.execute("UPDATE results SET tried = ?, error = ? WHERE id = ?", (time.time(), error, result))

    # Listing

    def readings(self) -> list[WaitingReading]:
        with self._transaction() as database:
            return [
                WaitingReading(*row) for row in database.execute("SELECT id, study, wakes FROM readings ORDER BY id")
            ]

    def reading(self, number: int) -> bytes:
        with self._transaction() as database:
            return bytes(database.execute("SELECT data FROM readings WHERE id = ?", (number,)).fetchone()[0])

    def filed(self, number: int) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM readings WHERE id = ?", (number,))

    def unfiled(self, errors: Mapping[str, str]) -> None:
        """By study."""
        query = "UPDATE readings SET error = :error WHERE study = :study AND error IS NOT :error"
        with self._transaction() as database:
            database.executemany(query, [{"study": study, "error": error} for study, error in errors.items()])

    # For `magda spool`

    def entries(self) -> list[Entry]:
        """What is waiting, failed, undelivered or not yet in the worklist."""
        query = """
            SELECT DISTINCT study, iif(failure IS NULL, 'waiting', 'failed'), ifnull(failure, error)
            FROM images LEFT JOIN tries USING (study)
            UNION ALL SELECT study, 'undelivered', max(error) FROM results GROUP BY study
            UNION ALL SELECT study, 'unlisted', max(error) FROM readings GROUP BY study
        """
        with self._transaction() as database:
            return [Entry(*row) for row in database.execute(query)]

    def skipped(self) -> list[Entry]:
        query = "SELECT study, reason, count FROM skipped WHERE at >= ? ORDER BY at"
        with self._transaction() as database:
            rows = database.execute(query, (time.time() - REMEMBER_SKIPPED_SECONDS,)).fetchall()
        return [Entry(study, "skipped", f"{reason} Objects: {count}.") for study, reason, count in rows]

    def retry_failed(self) -> None:
        with self._transaction() as database:
            database.execute("UPDATE images SET failure = NULL")

    def delete_failed(self) -> None:
        """And forget what was skipped."""
        with self._transaction() as database:
            database.execute("DELETE FROM images WHERE study NOT IN (SELECT study FROM images WHERE failure IS NULL)")
            database.execute("DELETE FROM skipped")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=60)) as database:
            database.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA;")
            with database:
                yield database


def _queue(database: sqlite3.Connection, study: str, outcome: Outcome | None) -> None:
    results, listing = outcome or Outcome()
    database.executemany("INSERT INTO results (study, data) VALUES (?, ?)", [(study, data) for data in results])
    if listing:
        values = study, listing.wakes, listing.data
        database.execute("INSERT INTO readings (study, wakes, data) VALUES (?, ?, ?)", values)
