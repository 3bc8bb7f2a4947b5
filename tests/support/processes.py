"""magda as its users run it: in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

MAGDA = (sys.executable, "-m", "magda")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return result


def answers(url, **options):
    try:
        return httpx.get(url, **{"verify": False} | options).is_success
    except httpx.TransportError:
        return False


@contextmanager
def running(command, ready=lambda: True, env=None, **options):
    process = subprocess.Popen([str(part) for part in command], env=os.environ | (env or {}), **options)
    try:
        wait_until(lambda: process.poll() is not None or ready(), 300)
        assert process.poll() is None, f"{command[0]} stopped"
        yield process
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()


@contextmanager
def serving(*arguments, scheme="http", prefix=(), **options):
    """The process has the service's address as `url`."""
    port = free_port()
    url = f"{scheme}://127.0.0.1:{port}"
    with running(
        [*prefix, *MAGDA, "serve", "--port", port, *arguments], lambda: answers(f"{url}/health"), **options
    ) as process:
        process.url = url
        yield process
