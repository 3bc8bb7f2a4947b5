"""Serve the app in this process."""

import logging
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn

from magda.app import create_app
from magda.app.access import check_exposure
from magda.errors import SetupError
from magda.service import Magda
from magda.settings import Settings

logger = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 30


def serve(settings: Settings) -> None:
    check_exposure(settings)  # Before the models take their time to load
    server, listener = _bound(Magda(settings))
    server.run([listener])


@contextmanager
def serving_in_background(magda: Magda) -> Iterator[None]:
    check_exposure(magda.settings)
    server, listener = _bound(magda)
    thread = Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


def _bound(magda: Magda) -> tuple[uvicorn.Server, socket.socket]:
    settings = magda.settings
    if settings.audit_log:
        settings.audit_log.touch()
    config = uvicorn.Config(
        create_app(magda),
        ssl_certfile=settings.tls_certificate,
        ssl_keyfile=settings.tls_key,
        access_log=False,  # It would record paths and queries; the audit log takes its place.
        log_level="warning",
        server_header=False,
        proxy_headers=settings.behind_proxy,
        timeout_keep_alive=75,  # Longer than clients and proxies keep a connection, so that they close it first.
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        config.load()
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except (ssl.SSLError, FileNotFoundError) as error:
        raise SetupError(f"The TLS certificate or its key cannot be loaded: {error}.") from None
    except OSError as error:
        raise SetupError(f"magda cannot listen on {settings.host}:{settings.port}: {error.strerror}.") from None
    scheme, port = "https" if settings.tls_certificate else "http", listener.getsockname()[1]
    logger.info("magda is ready at %s://%s:%d", scheme, settings.host, port)
    return uvicorn.Server(config), listener
