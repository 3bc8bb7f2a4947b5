"""A real PostgreSQL, which listens only on a socket in its own folder."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.processes import wait_until


def program(name):
    """Debian keeps them off the PATH."""
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    assert found, "PostgreSQL is not installed. Run `make programs`."
    return str(found)


class PostgreSQL:
    def __init__(self, folder):
        self.folder, self._process = folder, None
        self._as_user = {"user": "nobody", "cwd": folder} if os.geteuid() == 0 else {}  # It refuses to run as root.
        if self._as_user:
            shutil.chown(folder, "nobody")
        options = ["--username=magda", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([program("initdb"), *options, folder / "data"], check=True, capture_output=True, **self._as_user)

    def start(self):
        command = [program("postgres"), "-D", self.folder / "data", "-k", self.folder, "-h", ""]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as_user)
        wait_until(self._answers, 60)

    def stop(self):
        """As in a crash: nothing more is written."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait(60)

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://magda@/{name}?host={self.folder}"

    def _answers(self):
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            assert self._process.poll() is None, "PostgreSQL stopped"
            return False
        return True


@contextmanager
def running_postgresql():
    """Not in pytest's folders, which another user cannot enter, and whose paths are too long for a socket."""
    with tempfile.TemporaryDirectory(prefix="magda-pg-") as folder:
        server = PostgreSQL(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
