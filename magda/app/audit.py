"""The audit log and the metrics. Of a request's body, path and query, the log holds a study's id and nothing else."""

import json
import logging
import sys
import time
import traceback
from datetime import UTC, datetime
from http import HTTPMethod
from pathlib import Path

from asgi_correlation_id import correlation_id
from prometheus_client import Counter, Gauge, Histogram
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from magda.app import problems
from magda.errors import UnavailableError
from magda.storage import append_whole

logger = logging.getLogger(__name__)

REQUESTS = Counter("magda_requests", "Requests answered", ["route", "status"])
SECONDS = Histogram(
    "magda_request_seconds", "Time to answer", ["route"], buckets=(0.025, 0.05, 0.1, 0.25, 1, 5, 30, 120)
)
IN_FLIGHT = Gauge("magda_requests_in_flight", "Requests being received, queued or worked on")
UNAUDITED = {"/health", "/ready", "/metrics"}
RECORD = "magda.audit"  # its key in a request's scope


class AuditRecord:
    """One request's line in the audit log."""

    def __init__(self, scope: Scope, audit_log: Path | None) -> None:
        self._scope, self._audit_log = scope, audit_log
        self._written_status: int | None = None
        self.caller = "anonymous"
        self.study: str | None = None  # its id in the worklist

    def write(self, status: int) -> bool:
        """Whether the request is on record, or needs no record. A 304 tells the caller nothing new."""
        if (_route(self._scope) in UNAUDITED and status != 401) or status in (304, self._written_status):
            return True
        entry = {
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "request": correlation_id.get(),
            "caller": self.caller,
            "address": (self._scope.get("client") or [None])[0],
            "method": self._scope["method"] if self._scope["method"] in HTTPMethod.__members__ else "other",
            "route": _route(self._scope),
            **({"study": self.study} if self.study else {}),
            "status": status,
        }
        try:
            self._append(json.dumps(entry) + "\n")
        except OSError as error:
            logger.error("Request %s was not served, since it cannot be audited: %s", correlation_id.get(), error)
            return False
        self._written_status = status
        return True

    def write_ahead(self) -> None:
        """For a change, which must not be made off the record. If it then fails, a second line says so."""
        if not self.write(200):
            raise UnavailableError(problems.UNAUDITED)

    def _append(self, line: str) -> None:
        """Not through `logging`, which swallows the errors of a write."""
        if self._audit_log:
            with self._audit_log.open("ab", buffering=0) as file:  # Opened each time, so that it can be rotated.
                append_whole(file, line.encode())
        else:
            sys.stderr.write(line)
            sys.stderr.flush()


def record_of(request: Request) -> AuditRecord:
    record: AuditRecord = request.scope[RECORD]
    return record


class AuditMiddleware:
    """An answer leaves only after its line has been written."""

    def __init__(self, app: ASGIApp, audit_log: Path | None) -> None:
        self._app, self._audit_log = app, audit_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status, withheld = time.perf_counter(), 0, False
        record = scope[RECORD] = AuditRecord(scope, self._audit_log)

        async def deliver(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] += [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
            await send(message)

        async def deliver_if_audited(message: Message) -> None:
            nonlocal withheld
            if message["type"] == "http.response.start" and not record.write(message["status"]):
                withheld = True
                await problems.unaudited()(scope, receive, deliver)
            if not withheld:
                await deliver(message)

        try:
            with IN_FLIGHT.track_inprogress():
                await self._app(scope, receive, deliver_if_audited)
        except Exception as error:
            # The message is left out of the log, since it may quote a patient's data.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("Request %s failed with %s\n%s", correlation_id.get(), type(error).__name__, frames)
            if not status:
                await problems.unexpected(error, correlation_id.get())(scope, receive, deliver_if_audited)
        finally:
            if not status:  # It was cancelled before it had an answer.
                record.write(status)
            REQUESTS.labels(_route(scope), status).inc()
            SECONDS.labels(_route(scope)).observe(time.perf_counter() - started)


def _route(scope: Scope) -> str:
    return getattr(scope.get("route"), "path", "other")
