"""The same app as replicas on a Ray cluster."""

import os
from typing import Any

from fastapi import FastAPI
from ray import serve

from magda.app import create_app
from magda.app.access import check_exposure
from magda.errors import SetupError
from magda.service import Magda
from magda.settings import Settings, load_settings


def deploy(settings: Settings, replicas: int) -> None:
    """Joins the cluster that RAY_ADDRESS names, or starts a local one, and serves until interrupted."""
    check_exposure(settings)
    if settings.tls_certificate:
        raise SetupError("On Ray, a proxy provides TLS. Unset MAGDA_TLS_CERTIFICATE and set MAGDA_BEHIND_PROXY=true.")
    if settings.database:
        from magda.worklist.database import shared_setting

        settings = load_settings(settings, database=shared_setting(settings.database, "RAY_ADDRESS" in os.environ))
    import ray

    if "RAY_ADDRESS" in os.environ:
        ray.init()
    else:
        ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1")

    def build() -> FastAPI:
        return create_app(Magda(settings))

    resources: dict[str, Any] = {"num_cpus": 1, "num_gpus": int(settings.device == "cuda")}
    deployment = serve.deployment(
        serve.ingress(build)(type("Replica", (), {})),
        name="magda",
        num_replicas=replicas,
        max_ongoing_requests=settings.queue,
        max_queued_requests=settings.queue,
        ray_actor_options=resources,
    )
    quiet = {"enable_access_log": False}  # Ray's access log would record paths and queries.
    serve.start(http_options={"host": settings.host, "port": settings.port}, logging_config=quiet)
    serve.run(deployment.bind(), blocking=True, logging_config=quiet)
