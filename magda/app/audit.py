"""The audit log and the metrics. Neither holds anything from a request's body, path or query."""

import json
import logging
import time
import traceback
from datetime import UTC, datetime
from logging.handlers import WatchedFileHandler
from pathlib import Path

from asgi_correlation_id import correlation_id
from prometheus_client import Counter, Gauge, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from magda.app.problems import problem

logger = logging.getLogger(__name__)

REQUESTS = Counter("magda_requests", "Requests answered", ["route", "status"])
SECONDS = Histogram(
    "magda_request_seconds", "Time to answer", ["route"], buckets=(0.025, 0.05, 0.1, 0.25, 1, 5, 30, 120)
)
IN_FLIGHT = Gauge("magda_requests_in_flight", "Requests being received, queued or worked on")
UNAUDITED = {"/health", "/ready", "/metrics"}


class AuditMiddleware:
    def __init__(self, app: ASGIApp, audit_log: Path | None) -> None:
        self._app = app
        self._audit = logging.Logger("magda.audit")
        self._audit.addHandler(WatchedFileHandler(audit_log) if audit_log else logging.StreamHandler())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] += [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
            await send(message)

        try:
            with IN_FLIGHT.track_inprogress():
                await self._app(scope, receive, watched)
        except Exception as error:
            # The message is left out of the log, since it may quote a patient's data.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("Request %s failed with %s\n%s", correlation_id.get(), type(error).__name__, frames)
            if not status:
                await problem(500, f"magda failed. Report request {correlation_id.get()}.")(scope, receive, watched)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "other")
        REQUESTS.labels(route, status).inc()
        SECONDS.labels(route).observe(seconds)
        if route not in UNAUDITED or status == 401:
            entry = {
                "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "request": correlation_id.get(),
                "caller": scope.get("state", {}).get("caller", "anonymous"),
                "address": (scope.get("client") or [None])[0],
                "route": route,
                "status": status,
            }
            self._audit.info(json.dumps(entry))
