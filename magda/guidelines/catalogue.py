"""Find the plan for a guideline set: built in, installed, stored, or compiled now."""

from pathlib import Path

from magda.errors import InputError, NotAllowedError, SetupError, UnavailableError
from magda.guidelines.compiler import compile_plan
from magda.guidelines.model import Disease, GuidelineSet
from magda.guidelines.plan import Plan, guidelines_digest, read_plan
from magda.guidelines.plan_store import PlanStore
from magda.llm import LLM
from magda.llm.session import LLMSession, Progress
from magda.settings import Settings
from magda.storage import DiskCache

BUILT_IN = Path(__file__).with_name("plans")
SUFFIX = ".plan.yaml"


def built_in_plans() -> dict[str, Path]:
    return _plans_in(BUILT_IN)


def _plans_in(folder: Path) -> dict[str, Path]:
    return {path.name.removesuffix(SUFFIX).casefold(): path for path in sorted(folder.glob(f"*{SUFFIX}"))}


class Catalogue:
    def __init__(self, settings: Settings, llm: LLM, disk_cache: DiskCache) -> None:
        if settings.plans and not settings.plans.is_dir():
            raise SetupError(f"MAGDA_PLANS is {settings.plans}, which is not a folder.")
        self._llm, self._disk_cache = llm, disk_cache
        self._restricted = settings.installed_plans_only
        self._stored = PlanStore(settings.state, disk_cache)
        self._paths = _plans_in(settings.plans) if settings.plans else {}
        # A restricted site with plans of its own has signed off those alone.
        if not (self._restricted and settings.plans):
            self._paths = built_in_plans() | self._paths
        self._named: dict[str, Plan] = {}

    @property
    def names(self) -> list[str]:
        return sorted(self._paths)

    def has(self, name: str) -> bool:
        return name.strip().casefold() in self._paths

    def named(self, name: str) -> Plan:
        if not self.has(name):
            raise InputError(f"There is no guideline set or file '{name[:80]}'. Choose from: {', '.join(self.names)}.")
        key = name.strip().casefold()
        if key not in self._named:
            self._named[key] = read_plan(self._paths[key])
        return self._named[key]

    def allow_own_guidelines(self) -> None:
        if self._restricted:
            raise NotAllowedError(f"This site allows only its installed guideline sets: {', '.join(self.names)}.")

    def ready(self, guidelines: GuidelineSet, reasoned: bool) -> Plan | None:
        """The plan, if it can be had without the LLM."""
        self.allow_own_guidelines()
        content = guidelines_digest(guidelines)
        if self.has(guidelines.name) and self.named(guidelines.name).guidelines_digest == content:
            return self.named(guidelines.name)
        return self._stored.get(content, reasoned) or self._stored_without_actions(guidelines, reasoned)

    def _stored_without_actions(self, guidelines: GuidelineSet, reasoned: bool) -> Plan | None:
        """The LLM never sees an action, so adding one must not change the prompts that a site has calibrated."""
        bare = tuple(disease.model_copy(update={"action": None}) for disease in guidelines.diseases)
        plan = self._stored.get(guidelines_digest(guidelines.model_copy(update={"diseases": bare})), reasoned)
        if plan is None:
            return None
        pairs = zip(plan.diseases, guidelines.diseases, strict=True)
        diseases = tuple(planned.model_copy(update={"action": stated.action}) for planned, stated in pairs)
        fields = {name: getattr(plan, name) for name in Plan.model_fields}
        return Plan(**fields | {"diseases": diseases, "guidelines_digest": guidelines_digest(guidelines)})

    def plan_for(self, guidelines: GuidelineSet, reasoned: bool, progress: Progress | None = None) -> Plan:
        """A plan is kept by the guidelines' content alone, so another LLM changes no prompt."""
        if plan := self.ready(guidelines, reasoned):
            return plan
        plan = compile_plan(guidelines, LLMSession(self._llm, self._disk_cache, progress), reasoned)
        if len(plan.failures) == len(plan.diseases):
            raise UnavailableError(f"The guidelines could not be compiled ({plan.failures[0]}).")
        if compiled_meanwhile := self.ready(guidelines, reasoned):
            return compiled_meanwhile
        if not plan.failures:
            self._stored.put(plan, reasoned)
        return plan

    def without_guidelines(self, plan: Plan, reasoned: bool) -> Plan:
        """The same diseases, with the findings that the LLM thinks of by itself."""
        diseases = tuple(Disease.model_construct(name=disease.name, term=disease.term) for disease in plan.diseases)
        names_only = GuidelineSet.model_construct(
            name=f"{plan.name} names", single_label=plan.single_label, diseases=diseases
        )
        return self.plan_for(names_only, reasoned)
