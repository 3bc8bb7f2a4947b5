"""From a request's form to a report, off the event loop. Work that waits for the LLM has lanes of its own."""

from dataclasses import dataclass
from functools import partial

from anyio import CapacityLimiter, to_thread

from magda.agents.method import Method
from magda.agents.plan import Plan
from magda.agents.study import Study
from magda.app.admission import Places
from magda.app.compiling import Compiling
from magda.app.form import Fields
from magda.errors import BusyError
from magda.guidelines.model import GuidelineSet
from magda.guidelines.reader import read_guidelines
from magda.pipeline import Magda
from magda.report import Report


@dataclass(frozen=True)
class _Begun:
    study: Study
    guidelines: Plan | GuidelineSet
    method: Method
    heat_maps: bool


class Diagnosing:
    def __init__(self, magda: Magda) -> None:
        self._magda, settings = magda, magda.settings
        self.compiling = Compiling(magda.catalogue)
        self._workers = CapacityLimiter(settings.workers)
        slow = max(1, settings.queue // 2)  # The other half of the queue stays free for quick requests.
        self._slow_places, self._slow_lane = Places(slow, "Too many requests wait for the LLM."), CapacityLimiter(slow)

    async def report(self, fields: Fields) -> tuple[Report, Study]:
        begun, report = await to_thread.run_sync(self._begin, fields, limiter=self._workers)
        if report:
            return report, begun.study
        with self._slow_places.held():
            plan = begun.guidelines
            if isinstance(plan, GuidelineSet):
                outcome = await self.compiling.plan(plan, begun.method, self._magda.settings.compile_wait_seconds)
                if not isinstance(outcome, Plan):
                    raise BusyError(
                        f"The guidelines are still being compiled ({outcome.done} of {outcome.total} answers so far). "
                        "Send the same request again later."
                    )
                plan = outcome
            return await to_thread.run_sync(partial(self._finish, begun, plan), limiter=self._slow_lane), begun.study

    def guidelines(self, fields: Fields, method: Method) -> Plan | GuidelineSet:
        """A plan, or the caller's guidelines if they have yet to be compiled. A name is never taken for a path."""
        if upload := fields.file("guidelines_file"):
            self._magda.catalogue.allow(method, own_guidelines=True)
            guidelines = read_guidelines(upload.data, upload.filename)
            return self._magda.catalogue.ready(guidelines, method) or guidelines
        return self._magda.catalogue.named(fields.text("guidelines") or self._magda.settings.guidelines)

    def _begin(self, fields: Fields) -> tuple[_Begun, Report | None]:
        method, heat_maps = self._magda.method(fields.text("method")), fields.flag("heat_maps")
        guidelines = self.guidelines(fields, method)
        study = self._magda.look([upload.data for upload in fields.files("image")], fields.flag("override_gate"))
        begun = _Begun(study, guidelines, method, heat_maps)
        if isinstance(guidelines, Plan) and not method.asks_llm:
            return begun, self._finish(begun, guidelines)
        return begun, None

    def _finish(self, begun: _Begun, plan: Plan) -> Report:
        return self._magda.reason(begun.study, plan, begun.method, heat_maps=begun.heat_maps)
