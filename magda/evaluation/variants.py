"""The ablations: each changes one thing in a method."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from magda.agents.method import Method
from magda.agents.refinement import LLMRefinement, NoRefinement
from magda.agents.screening.wording import naive_negation, name_only
from magda.errors import InputError


def _with_llm_refinement(method: Method, **options: Any) -> Method:
    if not isinstance(method.refinement, LLMRefinement):
        raise InputError("That ablation needs an LLM to refine. Choose --method paper or live.")
    return replace(method, refinement=replace(method.refinement, **options))


# By the name of its option in `magda evaluate`
ABLATIONS: dict[str, Callable[[Method], Method]] = {
    "no-guidelines": lambda method: replace(method, guidelines=False),
    "naive-negation": lambda method: replace(method, screening=method.screening.with_wording(naive_negation)),
    "no-negation": lambda method: replace(method, screening=replace(method.screening, negation=False)),
    "name-only": lambda method: replace(method, screening=method.screening.with_wording(name_only)),
    "no-refinement": lambda method: replace(method, refinement=NoRefinement()),
    "no-chain-of-thought": lambda method: _with_llm_refinement(method, chain_of_thought=False),
    "disease-graph": lambda method: _with_llm_refinement(method, disease_graph=True),
}


def ablated(method: Method, *names: str) -> Method:
    for name in names:
        method = replace(ABLATIONS[name](method), name=f"{method.name}-{name}")
    return method
