"""Find the plan for a guideline set: built in, installed, cached, or compiled now."""

from functools import lru_cache
from pathlib import Path

from magda.agents.compiler import compile_plan
from magda.agents.method import Method
from magda.agents.plan import Plan, guidelines_digest, read_plan
from magda.errors import InputError, NotAllowedError, SetupError, UnavailableError
from magda.guidelines.model import Disease, GuidelineSet
from magda.llm import LLM
from magda.llm.session import LLMSession, Progress
from magda.settings import Settings
from magda.storage import DiskCache

BUILT_IN = Path(__file__).with_name("plans")
SUFFIX = ".plan.yaml"


class Catalogue:
    def __init__(self, settings: Settings, llm: LLM, disk_cache: DiskCache) -> None:
        self._llm, self._disk_cache, self._restricted = llm, disk_cache, settings.installed_plans_only
        if settings.plans and not settings.plans.is_dir():
            raise SetupError(f"MAGDA_PLANS is {settings.plans}, which is not a folder.")
        installed = sorted(settings.plans.glob(f"*{SUFFIX}")) if settings.plans else []
        # A restricted site with plans of its own has signed off those alone.
        built_in = [] if self._restricted and settings.plans else sorted(BUILT_IN.glob(f"*{SUFFIX}"))
        self._paths = {path.name.removesuffix(SUFFIX).casefold(): path for path in (*built_in, *installed)}
        self._named: dict[str, Plan] = {}

    @property
    def names(self) -> list[str]:
        return sorted(self._paths)

    def named(self, name: str) -> Plan:
        key = name.strip().casefold()
        if key not in self._paths:
            raise InputError(f"There is no guideline set or file '{name[:80]}'. Choose from: {', '.join(self.names)}.")
        if key not in self._named:
            self._named[key] = read_plan(self._paths[key])
        return self._named[key]

    def allow(self, method: Method, own_guidelines: bool = False) -> None:
        if self._restricted and own_guidelines:
            raise NotAllowedError(f"This site allows only its installed guideline sets: {', '.join(self.names)}.")
        if self._restricted and method.prompts != "plan":
            raise NotAllowedError("This site allows only its installed plans. Choose the method compiled or live.")

    def ready(self, guidelines: GuidelineSet, method: Method) -> Plan | None:
        """The plan, if it can be had without the LLM."""
        self.allow(method, own_guidelines=True)
        key = guidelines_digest(guidelines), method.follows_plan
        if guidelines.name in self._paths and self.named(guidelines.name).guidelines_digest == key[0]:
            return self.named(guidelines.name)
        stored = self._disk_cache.get("plan", *key)
        return _parsed(stored) if stored else None

    def plan_for(self, guidelines: GuidelineSet, method: Method, progress: Progress | None = None) -> Plan:
        """A plan is cached by the guidelines' content alone, so another LLM changes no prompt."""
        if plan := self.ready(guidelines, method):
            return plan
        plan = compile_plan(guidelines, LLMSession(self._llm, self._disk_cache, progress), method.follows_plan)
        if len(plan.failures) == len(plan.diseases):
            raise UnavailableError(f"The guidelines could not be compiled ({plan.failures[0]}).")
        if not plan.failures:
            remember(plan, self._disk_cache, method.follows_plan)
        return plan

    def without_guidelines(self, plan: Plan, method: Method) -> Plan:
        """The same diseases, with the findings that the LLM thinks of by itself."""
        diseases = tuple(Disease.model_construct(name=each.name, term=each.term) for each in plan.diseases)
        bare = GuidelineSet.model_construct(
            name=f"{plan.name} names", single_label=plan.single_label, diseases=diseases
        )
        return self.plan_for(bare, method)


def remember(plan: Plan, disk_cache: DiskCache, reasoned: bool = True) -> None:
    disk_cache.put("plan", plan.guidelines_digest, reasoned, value=plan.model_dump_json().encode())


@lru_cache(32)
def _parsed(stored: bytes) -> Plan:
    return Plan.model_validate_json(stored)
