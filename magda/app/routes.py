"""The routes. Each parses, calls one function and renders."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from magda.app.access import Doorkeeper
from magda.app.admission import Admission
from magda.app.diagnosing import Diagnosing
from magda.app.form import Fields, diagnose_fields, request_body
from magda.app.problems import documented
from magda.llm.server import ServerLLM
from magda.pipeline import Magda
from magda.report import Report

EXAMPLE = Path(__file__).with_name("example_report.json")


class Status(BaseModel):
    status: str


class GuidelineSummary(BaseModel):
    name: str
    description: str
    author: str | None
    single_label: bool
    default: bool
    diseases: list[str]


def build_router(magda: Magda) -> APIRouter:
    admission, diagnosing, fields = Admission(magda.settings.queue), Diagnosing(magda), diagnose_fields(magda)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        diagnosing.compiling.stopping.set()

    router = APIRouter(lifespan=lifespan)
    guarded = [Depends(Doorkeeper(magda.settings))]
    example = {"content": {"application/json": {"example": json.loads(EXAMPLE.read_bytes())}}}

    @router.post(
        "/diagnose",
        summary="Diagnose one study",
        response_model=Report,
        responses={200: {"description": "The report.", **example}, **documented(400, 401, 403, 413, 422, 503)},
        openapi_extra=request_body(fields, ["image"]),
        dependencies=guarded,
    )
    async def diagnose(request: Request) -> Response:
        """For each disease of the guidelines: whether it is present, what was seen, and why."""
        async with admission.form(request) as form:
            report, _ = await diagnosing.report(Fields(form, fields))
        return Response(report.model_dump_json(), media_type="application/json")

    @router.get("/guidelines", summary="List the guideline sets", responses=documented(401, 403), dependencies=guarded)
    def guidelines() -> list[GuidelineSummary]:
        return [
            GuidelineSummary(
                **plan.model_dump(include={"description", "author", "single_label"}),
                name=name,
                default=name == magda.settings.guidelines,
                diseases=[disease.name for disease in plan.diseases],
            )
            for name in magda.catalogue.names
            for plan in [magda.catalogue.named(name)]
        ]

    @router.get("/health", summary="Is the service alive?")
    async def health() -> Status:
        return Status(status="alive")

    @router.get("/ready", summary="Can it diagnose?", responses=documented(503))
    def ready() -> Status:
        """The models are loaded, and the LLM server answers if the default method needs it."""
        if magda.method(None).asks_llm and isinstance(magda.llm, ServerLLM):
            magda.llm.models()
        return Status(status="ready")

    @router.get("/metrics", include_in_schema=False, dependencies=guarded)
    def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    @router.get("/", include_in_schema=False)
    async def page() -> Response:
        return RedirectResponse("docs")

    return router
