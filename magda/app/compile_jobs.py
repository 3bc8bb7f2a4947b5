"""Compile callers' guidelines in the background while other requests go on."""

import asyncio
from dataclasses import dataclass, field
from threading import Event
from uuid import uuid4

from anyio import CapacityLimiter, to_thread
from pydantic import BaseModel, Field

from magda.agents.method import Method
from magda.errors import BusyError
from magda.guidelines.model import GuidelineSet
from magda.guidelines.plan import Plan, guidelines_digest
from magda.hub import SMOLLM2
from magda.service import Magda
from magda.tools import ToolContext

WAITING_JOBS = 8


@dataclass
class Job:
    task: asyncio.Task[Plan] | None = None
    done: int = 0
    total: int = 0
    id: str = field(default_factory=lambda: uuid4().hex)
    callers: int = 0  # who are waiting for it just now
    is_cancelled: bool = False


class Progress(BaseModel):
    id: str = Field(description="To cancel it by.")
    done: int = Field(description="The LLM's answers so far.")
    total: int = Field(description="The questions so far. More may follow from their answers.")
    detail: str = Field(description="What it is waiting for, in words.")


class CompileJobs:
    def __init__(self, magda: Magda) -> None:
        self._magda = magda
        self._jobs: dict[tuple[str, bool], Job] = {}
        self._lane = CapacityLimiter(WAITING_JOBS)  # They take turns at the LLM, so a long one holds up no short one.
        self._hub = ToolContext.from_settings(magda.settings).hub
        self.stopping = Event()

    async def plan(self, guidelines: GuidelineSet | Plan, method: Method, wait_seconds: float) -> Plan | Job:
        """The plan, or its job if that takes longer. Callers with the same guidelines share one job."""
        if isinstance(guidelines, Plan):
            return guidelines
        key = guidelines_digest(guidelines), method.follows_plan
        if key not in self._jobs:
            if len(self._jobs) >= WAITING_JOBS:
                raise BusyError("Too many new guidelines are being compiled. Try again shortly.")
            job = self._jobs[key] = Job()
            job.task = asyncio.create_task(self._compile(guidelines, method, job))
            job.task.add_done_callback(lambda task: (self._jobs.pop(key), task.cancelled() or task.exception()))
        job = self._jobs[key]
        assert job.task
        job.is_cancelled = False
        job.callers += 1
        try:
            await asyncio.wait([job.task], timeout=wait_seconds)
        finally:
            job.callers -= 1
        return job.task.result() if job.task.done() else job

    def cancel(self, job_id: str) -> None:
        """The job stops after the answers that are being written, unless a caller asks for it again by then."""
        for job in self._jobs.values():
            if job.id == job_id:
                job.is_cancelled = True

    def progress(self, job: Job) -> Progress:
        return Progress(id=job.id, done=job.done, total=job.total, detail=self._waiting_for(job))

    def _waiting_for(self, job: Job) -> str:
        if job.done:
            return f"Compiling: {job.done} of {job.total} answers so far."
        settings = self._magda.settings
        model = settings.llm_model or SMOLLM2
        if settings.llm_url or self._magda.llm.name != model:
            return "Waiting for the language model's first answers."
        if self._hub.on_disk(model):
            return "The language model is starting. Its first answers can take a few minutes."
        size = " (3.4 GB)" if model == SMOLLM2 else ""
        return f"magda is downloading its language model{size}. That happens once, and can take many minutes."

    async def _compile(self, guidelines: GuidelineSet, method: Method, job: Job) -> Plan:
        def progress(done: int, total: int) -> None:
            job.done, job.total = done, total
            if self.stopping.is_set():  # The answers so far are cached, so nothing is lost.
                raise BusyError("magda is shutting down. Try again shortly.")
            if job.is_cancelled and not job.callers:
                raise BusyError("The compilation was cancelled. Send the guidelines again.")

        return await to_thread.run_sync(self._magda.plan, guidelines, method, progress, limiter=self._lane)
