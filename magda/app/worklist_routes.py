"""The worklist's routes, which exist only where there is a database."""

import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request, Response, params
from pydantic import ValidationError

from magda.app.audit import record_of
from magda.app.problems import documented
from magda.app.rendering import JSON
from magda.app.request_queue import small_body
from magda.errors import InputError, NotFoundError, explain
from magda.reporting.report import Report
from magda.storage import decode_text, load_json
from magda.worklist import actions, listing
from magda.worklist.audit import Audit, audit
from magda.worklist.entries import Feedback, FullEntry, NotRead, Page
from magda.worklist.export import opinions_csv
from magda.worklist.worklist import Worklist

LONGEST_PAGE = 200
LARGEST_NUMBER = 10**9
FEEDBACK_BYTES = 2**17
FEEDBACK_BODY = {"requestBody": {"required": True, "content": {JSON: {"schema": Feedback.model_json_schema()}}}}


def _study_id(request: Request, id: Annotated[str, Path(description="The report's `id`.")]) -> str:
    """Anything else that stands there may be a patient's name, and stays out of the audit log."""
    if not listing.is_study_id(id):
        raise NotFoundError(listing.NO_SUCH_STUDY)
    record_of(request).study = id
    return id


def _caller(request: Request) -> actions.Caller:
    record = record_of(request)
    return actions.Caller(record.caller, record.write_ahead)


async def _feedback(request: Request) -> Feedback:
    text = decode_text(await small_body(request, FEEDBACK_BYTES), "The feedback")
    try:
        return Feedback.model_validate(load_json(text, "the feedback"))
    except ValidationError as error:
        raise InputError(f"The feedback is malformed: {explain(error)}.") from None


StudyId = Annotated[str, Depends(_study_id)]
Caller = Annotated[actions.Caller, Depends(_caller)]


def build_worklist_router(worklist: Worklist, guard: Sequence[params.Depends]) -> APIRouter:
    database = worklist.database

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with worklist.upkeep.running():
            yield
        database.close()

    router = APIRouter(
        tags=["worklist"], dependencies=guard, responses=documented(401, 403, 422, 503), lifespan=lifespan
    )

    @router.get("/studies", summary="List the studies, with those that need attention first", response_model=Page)
    def studies(
        request: Request,
        search: Annotated[str, Query(max_length=200, description="Words of a name, id, accession or impression.")] = "",
        uid: Annotated[str, Query(max_length=200, description="Only those with this StudyInstanceUID.")] = "",
        offset: Annotated[int, Query(ge=0, le=LARGEST_NUMBER)] = 0,
        limit: Annotated[int, Query(ge=1, le=LONGEST_PAGE)] = listing.PAGE_SIZE,
    ) -> Response:
        """With the last answer's `ETag` as `If-None-Match`, a list that has not changed gives a 304."""
        body = listing.page(database, search, uid, offset, limit).model_dump_json().encode()
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:32]}"'}
        if headers["ETag"] in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(body, headers=headers, media_type=JSON)

    @router.get(
        "/studies/{id}", summary="One study's report", response_model=Report | NotRead, responses=documented(404)
    )
    def report(
        study_id: StudyId,
        reading: Annotated[int | None, Query(ge=1, le=LARGEST_NUMBER, description="Another of its readings.")] = None,
        heat_maps: bool = False,
        previews: bool = False,
    ) -> Response:
        """For a study that could not be read, the reason."""
        found = worklist.report(study_id, reading, heat_maps=heat_maps, previews=previews)
        return Response(found.model_dump_json(), media_type=JSON)

    @router.get("/studies/{id}/entry", summary="Its state, readings and opinions", responses=documented(404))
    def entry(study_id: StudyId) -> FullEntry:
        return listing.full_entry(database, study_id)

    @router.post("/studies/{id}/acknowledge", summary="Say that you have seen it", responses=documented(404, 409))
    def acknowledge(
        study_id: StudyId,
        caller: Caller,
        reading: Annotated[
            int | None,
            Query(ge=1, description="The last reading that you saw. If a later one is open, this gives 409."),
        ] = None,
    ) -> FullEntry:
        """This ends its alerts."""
        actions.acknowledge(database, study_id, caller, reading)
        return listing.full_entry(database, study_id)

    @router.post(
        "/studies/{id}/feedback",
        summary="Give your opinion of its diseases",
        responses=documented(404, 413),
        openapi_extra=FEEDBACK_BODY,
    )
    def feedback(study_id: StudyId, caller: Caller, given: Annotated[Feedback, Depends(_feedback)]) -> FullEntry:
        """The report stays as it is. A disease that it lacks can be added as present."""
        actions.give_feedback(database, study_id, given, caller)
        return listing.full_entry(database, study_id)

    @router.delete("/studies/{id}", summary="Erase it, with its opinions", responses=documented(404))
    def erase(study_id: StudyId, caller: Caller) -> dict[str, str]:
        actions.erase(database, study_id, caller)
        return {"erased": study_id}

    @router.get("/audit", summary="How magda did against the clinicians' opinions")
    def audited() -> Audit:
        return audit(database)

    @router.get("/audit/opinions", summary="Every opinion, as CSV", response_class=Response)
    def opinions() -> Response:
        return Response(opinions_csv(database), media_type="text/csv")

    return router
