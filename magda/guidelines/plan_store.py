"""The plans that were compiled from callers' guidelines, kept by the guidelines' content."""

from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from magda.errors import SetupError
from magda.guidelines.plan import Plan
from magda.storage import DiskCache, write_state


class PlanStore:
    """What an LLM wrote would not come out the same again, so it is kept apart from the cache, and for good."""

    def __init__(self, state: Path, disk_cache: DiskCache) -> None:
        self._folder, self._disk_cache = state / "plans", disk_cache

    def get(self, guidelines_digest: str, reasoned: bool) -> Plan | None:
        path = self._path(guidelines_digest, reasoned)
        if path.exists():
            try:
                return _parsed(path.read_bytes())
            except ValidationError:
                raise SetupError(f"The stored plan {path} is damaged. Restore it, or run `magda compile`.") from None
        key = ("plan", guidelines_digest, reasoned)
        if not (cached := self._disk_cache.get(*key) or self._disk_cache.get_unchecked(*key)):
            return None
        try:
            plan = _parsed(cached)
        except ValidationError:
            return None
        if plan.llm:  # 0.2.0 kept every plan in the cache.
            self.put(plan, reasoned)
        return plan

    def put(self, plan: Plan, reasoned: bool = True) -> None:
        if plan.llm:
            write_state(self._path(plan.guidelines_digest, reasoned), plan.model_dump_json())
        else:
            self._disk_cache.put("plan", plan.guidelines_digest, reasoned, value=plan.model_dump_json().encode())

    def _path(self, guidelines_digest: str, reasoned: bool) -> Path:
        return self._folder / f"{guidelines_digest}{'' if reasoned else '.findings'}.json"


@lru_cache(32)
def _parsed(stored: bytes) -> Plan:
    return Plan.model_validate_json(stored)
