"""The routes. Each parses, calls one function and renders."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from magda.app.access import ApiKeyAuth
from magda.app.audit import record_of
from magda.app.compile_jobs import Progress
from magda.app.diagnosis_service import DiagnosisService
from magda.app.form import DISEASE_FIELDS, FILE, PREVIEW_FIELDS, PROGNOSIS_FIELDS, Fields, diagnose_fields, request_body
from magda.app.problems import documented
from magda.app.rendering import DICOM, FHIR, HEADERS, JSON, negotiate
from magda.app.request_queue import RequestQueue
from magda.errors import UnavailableError
from magda.guidelines.plan import Plan
from magda.page import render_page
from magda.page.preview import Preview
from magda.reporting.report import Prognosis, Report
from magda.service import Magda
from magda.tools import Prompts

if TYPE_CHECKING:
    from magda.worklist.worklist import Worklist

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


def build_router(magda: Magda, worklist: Worklist | None) -> APIRouter:
    queue, fields = RequestQueue(magda.settings.queue), diagnose_fields(magda)
    service = DiagnosisService(magda, worklist)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.compile_jobs.stopping.set()

    router = APIRouter(lifespan=lifespan)
    guarded = [Depends(ApiKeyAuth(magda.settings))]
    formats = {JSON: {"example": json.loads(EXAMPLE.read_bytes())}, FHIR: {}, DICOM: {"schema": FILE}}
    plan_fields = {"guidelines_file": fields["guidelines_file"]}
    has_clip = any(tool.can_answer(Prompts("There is a cavity.", "There is no cavity.")) for tool in magda.tools)
    html = render_page(has_worklist=bool(worklist), has_archive=bool(magda.settings.dicomweb_url), has_clip=has_clip)

    @router.post(
        "/diagnose",
        summary="Diagnose one study",
        response_model=Report,
        responses={
            200: {"description": "The report.", "content": formats},
            **documented(400, 401, 403, 406, 413, 422, 503),
        },
        # Swagger UI shows a file picker at once only for a required field.
        openapi_extra=request_body(fields, [] if magda.settings.dicomweb_url else ["image"]),
        dependencies=guarded,
    )
    async def diagnose(request: Request) -> Response:
        """For each disease of the guidelines: whether it is present, what was measured, and why."""
        media_type = negotiate(request.headers.get("accept", ""))
        async with queue.form(request) as form:
            answer = await service.answer(Fields(form, fields), media_type, record_of(request))
        return Response(answer, headers=HEADERS.get(media_type), media_type=media_type)

    @router.post(
        "/prognosis",
        summary="Estimate the risk of death in one stay",
        responses=documented(400, 401, 403, 413, 422, 503),
        openapi_extra=request_body(PROGNOSIS_FIELDS, ["admission_time"]),
        dependencies=guarded,
    )
    async def prognosis(request: Request) -> Prognosis:
        """By a model that this site has trained with `magda train mortality`. None ships with magda."""
        async with queue.form(request) as form:
            return await service.prognosis(Fields(form, PROGNOSIS_FIELDS))

    @router.post(
        "/preview",
        summary="One image as a picture, with whose it is",
        responses=documented(400, 401, 403, 413, 422, 503),
        openapi_extra=request_body(PREVIEW_FIELDS, ["image"]),
        dependencies=guarded,
    )
    async def preview(request: Request) -> Preview:
        """No tool reads it, and it is not stored."""
        async with queue.form(request) as form:
            return await service.preview(Fields(form, PREVIEW_FIELDS))

    @router.post(
        "/plans",
        summary="See the plan that your guidelines become",
        response_model=Plan,
        responses={
            202: {"description": "Still compiling; ask again.", "model": Progress},
            **documented(400, 401, 403, 413, 422, 503),
        },
        openapi_extra=request_body(plan_fields, ["guidelines_file"]),
        dependencies=guarded,
    )
    async def plans(request: Request) -> Response:
        async with queue.form(request) as form:
            plan = await service.plan(Fields(form, plan_fields), wait_seconds=1)
        if isinstance(plan, Plan):
            return Response(plan.model_dump_json(), media_type=JSON)
        return Response(service.compile_jobs.progress(plan).model_dump_json(), 202, media_type=JSON)

    @router.delete(
        "/plans/{id}",
        summary="Cancel a compilation",
        status_code=204,
        responses=documented(401, 403, 422),
        dependencies=guarded,
    )
    async def cancel(id: str) -> None:
        """By the `id` of its progress. A download goes on, and the answers so far are kept."""
        service.compile_jobs.cancel(id)

    @router.post(
        "/guidelines/add",
        summary="Your guidelines with one more disease",
        response_class=PlainTextResponse,
        responses=documented(400, 401, 403, 413, 422, 503),
        openapi_extra=request_body(plan_fields | DISEASE_FIELDS, ["name", "description"]),
        dependencies=guarded,
    )
    async def add_disease(request: Request) -> str:
        """The answer is their text, and nothing is stored. Without `guidelines_file`, it is a new set."""
        async with queue.form(request) as form:
            return await service.add_disease(Fields(form, plan_fields | DISEASE_FIELDS))

    @router.get(
        "/guidelines/{name}",
        summary="One set as YAML, to start your own from",
        response_class=PlainTextResponse,
        responses=documented(401, 403, 422),
        dependencies=guarded,
    )
    def guideline(name: str) -> str:
        return magda.named_plan(name).as_guidelines()

    @router.get("/guidelines", summary="List the guideline sets", responses=documented(401, 403), dependencies=guarded)
    def guidelines() -> list[GuidelineSummary]:
        return [
            GuidelineSummary(
                **plan.model_dump(include={"description", "author", "single_label"}),
                name=name,
                default=name == magda.settings.guidelines,
                diseases=[disease.name for disease in plan.diseases],
            )
            for name in magda.guideline_sets
            for plan in [magda.named_plan(name)]
        ]

    @router.get("/health", summary="Is the service alive?")
    async def health() -> Status:
        return Status(status="alive")

    @router.get("/ready", summary="Can it diagnose?", responses=documented(503))
    def ready() -> Status:
        """The models are loaded. The database answers, and so does the LLM server if the default method needs it."""
        magda.check_ready()
        try:
            if worklist:
                worklist.database.check()
        except UnavailableError:  # This route needs no key, and the cause names the server.
            raise UnavailableError("The worklist's database cannot be used. `magda doctor` says why.") from None
        return Status(status="ready")

    @router.get("/metrics", include_in_schema=False, dependencies=guarded)
    def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    @router.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(html, headers={"X-Frame-Options": "SAMEORIGIN"})

    if worklist:
        from magda.app.worklist_routes import build_worklist_router

        router.include_router(build_worklist_router(worklist, guarded))
    return router
