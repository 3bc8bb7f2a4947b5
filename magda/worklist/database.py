"""The connection to SQLite or PostgreSQL. All that differs between the two is here."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock

from pydantic import SecretStr
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, inspect, make_url, select
from tenacity import retry, stop_after_attempt, wait_random

from magda.errors import SetupError, UnavailableError, whole_message
from magda.settings import is_loopback

VERSION_TABLE = "magda_format"
MIGRATIONS = Path(__file__).with_name("migrations")
SQLITE_WAIT_SECONDS = 15
# A server that has gone silent must not hold a request for ever.
POSTGRESQL_LIMITS = {
    "connect_timeout": "5",
    "tcp_user_timeout": "15000",
    "keepalives_idle": "10",
    "options": "-c lock_timeout=15s -c idle_in_transaction_session_timeout=60s",
}
REMEDY = "Set MAGDA_DATABASE to a file's path, or to postgresql://USER:PASSWORD@HOST/NAME."

_migrating = Lock()  # Alembic keeps its state in globals.


class Database:
    """Safe to use from many threads and processes. It connects, and migrates, when it is first used."""

    def __init__(self, setting: SecretStr, *, create: bool = True) -> None:
        url = _url(setting.get_secret_value())
        self._file = _path(url) if url.drivername == "sqlite" else None
        self._engine = _sqlite(self._file, create) if self._file else _postgresql(url)
        self._is_migrated = False

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with _explained():
            self._migrate_once()
            with self._engine.connect() as connection:
                yield connection

    @contextmanager
    def writing(self, subject: str) -> Iterator[Connection]:
        """A transaction, which is on disk when the block ends. Those with the same subject take turns."""
        with self.reading() as connection:
            self._take_turn(connection, subject)
            yield connection
            connection.commit()

    def check(self) -> None:
        with self.reading() as connection:
            connection.execute(select(1))

    def forget_deleted(self) -> None:
        """SQLite overwrites what is deleted, but its write-ahead log would still hold a copy."""
        if self._file:
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def _take_turn(self, connection: Connection, subject: str) -> None:
        if self._file:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(subject.encode()))))

    def _migrate_once(self) -> None:
        if self._is_migrated:
            return
        with self._engine.connect() as connection, _migrating:
            self._take_turn(connection, "migration")  # Replicas start together.
            _migrate(connection)
            connection.commit()
            if self._file:
                _make_private(self._file)
                _use_write_ahead_log(connection)
            self._is_migrated = True


def shared_setting(setting: SecretStr, between_machines: bool) -> SecretStr:
    """The setting as it must be handed to other processes, whose working folder may differ."""
    url = _url(setting.get_secret_value())
    if url.drivername != "sqlite":
        return setting
    if between_machines:
        raise SetupError("Each machine would have its own SQLite file, and its own worklist. Use PostgreSQL.")
    return SecretStr(str(_path(url)))


def _path(url: URL) -> Path:
    return Path(url.database or "").expanduser().absolute()


def _url(setting: str) -> URL:
    if "://" not in setting:
        return URL.create("sqlite", database=setting)
    try:
        url = make_url(setting)
    except exc.ArgumentError, ValueError:  # Its message would quote the password.
        raise SetupError(f"The database's URL is malformed. {REMEDY}") from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database:
        return url
    raise SetupError(f"The database must be SQLite or PostgreSQL. {REMEDY}")


def _sqlite(path: Path, create: bool) -> Engine:
    if path.is_dir() or not (create or path.exists()):
        raise SetupError(f"There is no database file at {path}. {REMEDY}")
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise SetupError(f"The database {path} cannot be made: {error.strerror}.") from None
    engine = create_engine(
        # With `rw`, a file that has gone is an error, and not a new one that anyone can read.
        URL.create("sqlite", database=path.as_uri(), query={"mode": "rw", "uri": "true"}),
        connect_args={"timeout": SQLITE_WAIT_SECONDS, "isolation_level": None},
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        with closing(connection.cursor()) as cursor:
            cursor.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = FULL;")

    return engine


def _postgresql(url: URL) -> Engine:
    defaults = dict(POSTGRESQL_LIMITS)
    host = str(url.query.get("host") or url.host or "/")
    if not (host.startswith("/") or is_loopback(host)):
        defaults["sslmode"] = "require"  # libpq would settle for no encryption.
    url = url.update_query_dict({name: value for name, value in defaults.items() if name not in url.query})
    return create_engine(url, hide_parameters=True, pool_pre_ping=True, pool_timeout=15)


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    tables = inspect(connection).get_table_names()
    if tables and VERSION_TABLE not in tables:
        raise SetupError("The database holds another program's tables. Give magda an empty one.")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise SetupError("The database was written by a newer magda.") from None


@retry(stop=stop_after_attempt(20), wait=wait_random(0, 0.2), reraise=True)
def _use_write_ahead_log(connection: Connection) -> None:
    """Readers then never wait for a writer. This one statement does not wait its turn, but fails."""
    connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _make_private(path: Path) -> None:
    """A copy or a restored backup may have wider rights. SQLite gives its own files those of the database."""
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        if file.exists() and file.stat().st_mode & 0o077:
            file.chmod(0o600)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError) as error:
        # Only these tell of the database's own state. The others may quote a row.
        is_about_state = isinstance(error, exc.OperationalError) or type(error) is exc.DatabaseError
        cause = getattr(error, "orig", error)
        detail = whole_message(cause) if is_about_state else type(cause).__name__
        raise UnavailableError(
            f"The worklist's database cannot be used ({detail}). Check that it runs and that its disk has room."
        ) from None
