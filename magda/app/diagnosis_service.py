"""From a request's form to its answer, off the event loop. Work that waits for another server has lanes of its own."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from anyio import CapacityLimiter, to_thread

from magda import limits
from magda.agents.method import METHODS, Method
from magda.app.audit import AuditRecord
from magda.app.compile_jobs import CompileJobs, Job
from magda.app.editing import with_disease
from magda.app.form import DISEASE_FIELDS, Fields
from magda.app.histories import read_histories
from magda.app.rendering import RENDERERS
from magda.app.request_queue import Capacity
from magda.errors import BusyError, InputError, LimitError
from magda.guidelines.model import GuidelineSet
from magda.guidelines.plan import Plan
from magda.page.preview import Preview, preview_of
from magda.reporting.report import Prognosis, Report
from magda.service import Magda
from magda.storage import decode_text
from magda.study import Study

if TYPE_CHECKING:
    from magda.hospital.dicomweb import Pacs
    from magda.worklist.worklist import Worklist


class DiagnosisService:
    def __init__(self, magda: Magda, worklist: Worklist | None) -> None:
        self._magda, self._worklist, settings = magda, worklist, magda.settings
        self.compile_jobs = CompileJobs(magda)
        self._workers = CapacityLimiter(settings.workers)
        slow = max(1, settings.queue // 2)  # The other half of the queue stays free for quick requests.
        self._slow_capacity = Capacity(slow, "Too many requests are waiting for the LLM or the PACS.")
        self._slow_lane = CapacityLimiter(slow)

    async def answer(self, fields: Fields, media_type: str, record: AuditRecord) -> bytes:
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
            study = self._measure(fetched or [upload.data for upload in fields.files("image")], fields, method, record)

            def finish(plan: Plan) -> bytes:
                return RENDERERS[media_type](self._report(study, plan, method, pictures, record), study)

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

    async def preview(self, fields: Fields) -> Preview:
        if not (image := fields.file("image")):
            raise InputError("There is no image. Send one as image.")
        return await to_thread.run_sync(preview_of, image.data, limiter=self._workers)

    async def plan(self, fields: Fields, wait_seconds: float) -> Plan | Job:
        if not fields.file("guidelines_file"):
            raise InputError("There are no guidelines. Send them as guidelines_file.")
        guidelines = await to_thread.run_sync(self._guidelines, fields, METHODS["compiled"], limiter=self._workers)
        with self._slow_capacity.held():
            return await self.compile_jobs.plan(guidelines, METHODS["compiled"], wait_seconds)

    async def add_disease(self, fields: Fields) -> str:
        def work() -> str:
            self._magda.allow_own_guidelines()
            guidelines = fields.file("guidelines_file")
            text = decode_text(guidelines.data, "The guideline file") if guidelines else ""
            uploads = {name: fields.file(name) for name in DISEASE_FIELDS}
            if sum(len(upload.data) for upload in uploads.values() if upload) > limits.GUIDELINE_BYTES:
                raise LimitError(f"The disease is past the limit of {limits.GUIDELINE_BYTES // 1024} KB. Shorten it.")
            stated = {name: decode_text(upload.data, f"The {name}") for name, upload in uploads.items() if upload}
            return with_disease(text, stated)

        return await to_thread.run_sync(work, limiter=self._workers)

    def _measure(self, images: list[bytes], fields: Fields, method: Method, record: AuditRecord) -> Study:
        histories = [upload.data for upload in fields.files("history")]
        prior = fields.file("prior_image")
        study_time = fields.text("study_time")
        override_gate = fields.flag("override_gate")
        try:
            return self._magda.measure(
                images,
                method,
                history=read_histories(histories),
                study_time=study_time,
                prior_image=prior.data if prior else None,
                override_gate=override_gate,
            )
        except InputError as error:
            if self._worklist and images:
                # A fault in what came with the images is the caller's to mend, and no study that cannot be read.
                has_more = histories or prior or study_time
                if refusal := self._refusal(images, method, override_gate) if has_more else error:
                    record.study = self._worklist.add_refusal(images, refusal)
            raise

    def _refusal(self, images: list[bytes], method: Method, override_gate: bool) -> InputError | None:
        try:
            self._magda.measure(images, method, override_gate=override_gate)
        except InputError as error:
            return error
        return None

    def _report(
        self, study: Study, plan: Plan, method: Method, pictures: dict[str, bool], record: AuditRecord
    ) -> Report:
        """With a worklist, no report is given that has not been stored."""
        if not self._worklist:
            return self._magda.interpret(study, plan, method, session=None, **pictures)
        report = self._worklist.interpret(study, plan, method, **pictures)
        record.study = self._worklist.add_report(report, study, method)
        return report

    def _guidelines(self, fields: Fields, method: Method) -> Plan | GuidelineSet:
        if upload := fields.file("guidelines_file"):
            return self._magda.uploaded_plan(upload.data, upload.filename, method)
        return self._magda.named_plan(fields.text("guidelines") or self._magda.settings.guidelines)

    @cached_property
    def _pacs(self) -> Pacs:
        from magda.hospital.dicomweb import Pacs

        return Pacs(self._magda.settings)
