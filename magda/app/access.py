"""Who may call: anyone on this machine, or the holders of API keys."""

import secrets
from typing import Annotated

from fastapi import HTTPException, Request, Security
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer

from magda.app.audit import record_of
from magda.errors import NotAllowedError, SetupError
from magda.settings import Settings, is_loopback

_bearer = HTTPBearer(auto_error=False, scheme_name="Bearer", description="The API key, as a bearer token.")
_header = APIKeyHeader(
    name="X-API-Key", auto_error=False, scheme_name="Key", description="Or the same key as a header."
)


def check_exposure(settings: Settings) -> None:
    """Patients' images must not cross a network in the clear, or come from just anyone."""
    if bool(settings.tls_certificate) != bool(settings.tls_key):
        raise SetupError("Set both MAGDA_TLS_CERTIFICATE and MAGDA_TLS_KEY, or neither.")
    if is_loopback(settings.host) and not settings.behind_proxy:
        return
    if not settings.api_keys:
        raise SetupError("Serving beyond this machine needs API keys. Set MAGDA_API_KEYS to NAME:SECRET.")
    if not (settings.tls_certificate or settings.behind_proxy):
        raise SetupError(
            f"Serving on {settings.host} needs TLS. Set MAGDA_TLS_CERTIFICATE and MAGDA_TLS_KEY, "
            "or MAGDA_BEHIND_PROXY=true if a proxy provides it."
        )


class ApiKeyAuth:
    def __init__(self, settings: Settings) -> None:
        self._origins = settings.cors_origins
        self._callers = {}
        for number, key in enumerate(settings.api_keys, 1):
            *name, secret = key.get_secret_value().split(":", 1)
            self._callers[secret.encode()] = name[0] if name else f"key {number}"

    async def __call__(
        self,
        request: Request,
        bearer: Annotated[HTTPAuthorizationCredentials | None, Security(_bearer)],
        header: Annotated[str | None, Security(_header)],
    ) -> None:
        if not self._callers:
            self._refuse_other_sites(request)
            return
        offered = (header or (bearer.credentials if bearer else "")).encode()
        names = [name for secret, name in self._callers.items() if secrets.compare_digest(secret, offered)]
        if not names:
            raise HTTPException(
                401, "Send a valid API key as `Authorization: Bearer KEY`.", {"WWW-Authenticate": "Bearer"}
            )
        record_of(request).caller = names[0]

    def _refuse_other_sites(self, request: Request) -> None:
        """Without keys, any web page open on this machine could otherwise use the service through the browser."""
        if not is_loopback(request.url.hostname):
            raise NotAllowedError("Without API keys, magda answers only at localhost. Set MAGDA_API_KEYS.")
        origin = request.headers.get("origin")
        if origin and origin not in self._origins and origin.partition("://")[2] != request.url.netloc:
            raise NotAllowedError("This web page may not call magda. Add its origin to MAGDA_CORS_ORIGINS.")
