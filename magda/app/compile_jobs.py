"""Compile callers' guidelines in the background while other requests go on."""

import asyncio
from dataclasses import dataclass
from threading import Event

from anyio import CapacityLimiter, to_thread

from magda.agents.method import Method
from magda.errors import BusyError
from magda.guidelines.model import GuidelineSet
from magda.guidelines.plan import Plan, guidelines_digest
from magda.service import Magda

WAITING_JOBS = 8


@dataclass
class Job:
    task: asyncio.Task[Plan] | None = None
    done: int = 0
    total: int = 0


class CompileJobs:
    def __init__(self, magda: Magda) -> None:
        self._magda = magda
        self._jobs: dict[tuple[str, bool], Job] = {}
        self._lane = CapacityLimiter(WAITING_JOBS)  # They take turns at the LLM, so a long one holds up no short one.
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
        await asyncio.wait([job.task], timeout=wait_seconds)
        return job.task.result() if job.task.done() else job

    async def _compile(self, guidelines: GuidelineSet, method: Method, job: Job) -> Plan:
        def progress(done: int, total: int) -> None:
            job.done, job.total = done, total
            if self.stopping.is_set():  # The answers so far are cached, so nothing is lost.
                raise BusyError("magda is shutting down. Try again shortly.")

        return await to_thread.run_sync(self._magda.plan, guidelines, method, progress, limiter=self._lane)
