"""Is the service in this container ready? It reads the same variables as the service."""

import os

import httpx

scheme = "https" if os.environ.get("MAGDA_TLS_CERTIFICATE") else "http"
port = os.environ.get("MAGDA_PORT") or "8000"
# The certificate is made out to the public name, and a proxy from the environment would not lead back here.
httpx.get(f"{scheme}://127.0.0.1:{port}/ready", verify=False, trust_env=False).raise_for_status()  # noqa: S501
