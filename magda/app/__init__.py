"""The HTTP service."""

from asgi_correlation_id import CorrelationIdMiddleware
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from magda import __version__
from magda.app import problems
from magda.app.audit import AuditMiddleware
from magda.app.routes import build_router
from magda.reporting.report import DISCLAIMER
from magda.service import Magda
from magda.worklist import open_worklist

DESCRIPTION = f"""
Reads a chest X-ray against written guidelines and says, for each disease, whether it is present, what was measured
and why.

Open **POST /diagnose**, choose a film under **image**, pick the **guidelines** and press **Execute**.
If this site needs a key, enter it under **Authorize** first.

*{DISCLAIMER}*
"""


def create_app(magda: Magda) -> FastAPI:
    if worklist := open_worklist(magda):
        worklist.database.check()
    magda.warm_up()
    app = FastAPIOffline(
        title="magda",
        version=__version__,
        description=DESCRIPTION,
        redoc_url=None,
        swagger_ui_parameters={"tryItOutEnabled": True, "defaultModelsExpandDepth": 0, "validatorUrl": None},
        # A FastAPI from before its telemetry takes this as an extra, and ignores it.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.include_router(build_router(magda, worklist))
    problems.install(app)
    app.add_middleware(AuditMiddleware, audit_log=magda.settings.audit_log)
    app.add_middleware(CorrelationIdMiddleware)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=magda.settings.cors_origins,
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["Authorization", "X-API-Key", "X-Request-ID", "If-None-Match"],
        expose_headers=["X-Request-ID", "Retry-After", "ETag"],
    )
    return app
