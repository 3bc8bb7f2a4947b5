"""From a request's form to its answer, off the event loop. Work that waits for another server has lanes of its own."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from anyio import CapacityLimiter, to_thread

from magda.agents.method import METHODS, Method
from magda.app.compile_jobs import CompileJobs, Job
from magda.app.form import Fields
from magda.app.rendering import RENDERERS
from magda.app.request_queue import Capacity
from magda.errors import BusyError, InputError
from magda.guidelines.model import GuidelineSet
from magda.guidelines.plan import Plan
from magda.reporting.report import Prognosis
from magda.service import Magda

if TYPE_CHECKING:
    from magda.hospital.dicomweb import Pacs


class DiagnosisService:
    def __init__(self, magda: Magda) -> None:
        self._magda, settings = magda, magda.settings
        self.compile_jobs = CompileJobs(magda)
        self._workers = CapacityLimiter(settings.workers)
        slow = max(1, settings.queue // 2)  # The other half of the queue stays free for quick requests.
        self._slow_capacity = Capacity(slow, "Too many requests are waiting for the LLM or the PACS.")
        self._slow_lane = CapacityLimiter(slow)

    async def answer(self, fields: Fields, media_type: str) -> bytes:
        method, fetched = self._magda.method(fields.text("method")), []
        if study_uid := fields.text("study_uid"):
            if fields.files("image"):
                raise InputError("Give either images or a study_uid, not both.")
            with self._slow_capacity.held():
                fetched = await to_thread.run_sync(self._pacs.radiographs, study_uid, limiter=self._slow_lane)

        def begin() -> bytes | tuple[Plan | GuidelineSet, Callable[[Plan], bytes]]:
            """The whole answer where no LLM is needed, which saves a second turn in the queue."""
            guidelines = self._guidelines(fields, method)
            pictures = {name: fields.flag(name) for name in ("heat_maps", "previews")}
            history, prior = fields.file("history"), fields.file("prior_image")
            study = self._magda.measure(
                fetched or [upload.data for upload in fields.files("image")],
                method,
                history=history.data if history else None,
                study_time=fields.text("study_time"),
                prior_image=prior.data if prior else None,
                override_gate=fields.flag("override_gate"),
            )

            def finish(plan: Plan) -> bytes:
                return RENDERERS[media_type](
                    self._magda.interpret(study, plan, method, session=None, **pictures), study
                )

            return finish(guidelines) if isinstance(guidelines, Plan) and not method.asks_llm else (guidelines, finish)

        if isinstance(begun := await to_thread.run_sync(begin, limiter=self._workers), bytes):
            return begun
        with self._slow_capacity.held():
            plan = await self.compile_jobs.plan(begun[0], method, self._magda.settings.compile_wait_seconds)
            if isinstance(plan, Job):
                raise BusyError(
                    f"The guidelines are still being compiled ({plan.done} of {plan.total} answers so far). "
                    "Send the same request again later."
                )
            return await to_thread.run_sync(begun[1], plan, limiter=self._slow_lane)

    async def prognosis(self, fields: Fields) -> Prognosis:
        def work() -> Prognosis:
            history, images = fields.file("history"), [upload.data for upload in fields.files("image")]
            return self._magda.prognose(
                fields.text("admission_time") or "",
                history.data if history else None,
                images,
                fields.texts("image_time"),
            )

        return await to_thread.run_sync(work, limiter=self._workers)

    async def plan(self, fields: Fields, wait_seconds: float) -> Plan | Job:
        if not fields.file("guidelines_file"):
            raise InputError("There are no guidelines. Send them as guidelines_file.")
        guidelines = await to_thread.run_sync(self._guidelines, fields, METHODS["compiled"], limiter=self._workers)
        with self._slow_capacity.held():
            return await self.compile_jobs.plan(guidelines, METHODS["compiled"], wait_seconds)

    def _guidelines(self, fields: Fields, method: Method) -> Plan | GuidelineSet:
        if upload := fields.file("guidelines_file"):
            return self._magda.uploaded_plan(upload.data, upload.filename, method)
        return self._magda.named_plan(fields.text("guidelines") or self._magda.settings.guidelines)

    @cached_property
    def _pacs(self) -> "Pacs":
        from magda.hospital.dicomweb import Pacs

        return Pacs(self._magda.settings)
