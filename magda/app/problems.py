"""Errors as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from magda import errors

MEDIA_TYPE = "application/problem+json"
RETRY_SOON = {"Retry-After": "2"}
UNAUDITED = "The audit log cannot be written, so nothing is served. Check MAGDA_AUDIT_LOG and the room on its disk."

# Most specific first
KINDS: list[tuple[type[errors.MagdaError], int, str]] = [
    (errors.NotAChestFilmError, 422, "not-a-chest-film"),
    (errors.LimitError, 413, "past-limit"),
    (errors.NotAllowedError, 403, "not-allowed"),
    (errors.NotFoundError, 404, "not-found"),
    (errors.ConflictError, 409, "changed"),
    (errors.InputError, 422, "invalid-input"),
    (errors.BusyError, 503, "busy"),
    (errors.UnavailableError, 503, "unavailable"),
    (errors.SetupError, 503, "not-set-up"),
]
MEANINGS = {
    400: "The request is not a well-formed form.",
    401: "The API key is missing or wrong.",
    403: "This site does not allow it.",
    404: "The worklist has no such study.",
    406: "The Accept header allows none of the formats.",
    409: "The study has been read again.",
    413: "The input is past a limit.",
    422: "The input cannot be read, or is not an upright frontal chest radiograph.",
    503: "The queue is full, or a model, memory, the database or the audit log is unavailable. See `Retry-After`.",
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause and the remedy.")


def problem(
    status: int, detail: str, kind: str | None = None, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    detail = detail.encode(errors="replace").decode()  # It may quote input that is not valid Unicode.
    title = kind.replace("-", " ").capitalize() if kind else HTTPStatus(status).phrase
    body = Problem(type=f"urn:magda:{kind}" if kind else "about:blank", title=title, status=status, detail=detail)
    return JSONResponse(body.model_dump(), status, headers, MEDIA_TYPE)


def unexpected(error: Exception, request_id: str | None) -> JSONResponse:
    """For an error that magda did not raise on purpose."""
    if errors.is_out_of_memory(error):
        detail = "magda ran out of memory. Send the request again later, or give magda more memory."
        return problem(503, detail, "unavailable", RETRY_SOON)
    return problem(500, f"magda failed. Report request {request_id}.")


def unaudited() -> JSONResponse:
    return problem(503, UNAUDITED, "unavailable", RETRY_SOON)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
    return {status: {"description": MEANINGS[status], "content": content} for status in statuses}


def install(app: FastAPI) -> None:
    @app.exception_handler(errors.MagdaError)
    async def ours(_: Request, error: errors.MagdaError) -> JSONResponse:
        status, kind = next((status, kind) for family, status, kind in KINDS if isinstance(error, family))
        return problem(status, str(error), kind, RETRY_SOON if status == 503 else None)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        return problem(422, f"{faults}.", "invalid-input")

    @app.exception_handler(HTTPException)
    async def http(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, headers=error.headers)
