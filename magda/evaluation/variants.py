"""The ablations: each changes one thing in a method. `--help` lists them, so the agents are imported only on use."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from magda.agents.method import Method


class Ablation(NamedTuple):
    description: str
    apply: Callable[[Method], Method]


def _naive_negation(method: Method) -> Method:
    from magda.agents.screening.wording import naive_negation

    return replace(method, screening=method.screening.with_wording(naive_negation))


def _name_only(method: Method) -> Method:
    from magda.agents.screening.wording import name_only

    return replace(method, screening=method.screening.with_wording(name_only))


def _no_refinement(method: Method) -> Method:
    from magda.agents.refinement import NoRefinement

    return replace(method, refinement=NoRefinement())


def _with_llm_refinement(method: Method, **options: bool) -> Method:
    from magda.agents.refinement import LLMRefinement
    from magda.errors import InputError

    if not isinstance(method.refinement, LLMRefinement):
        raise InputError("That ablation needs an LLM to refine. Choose --method paper or live.")
    return replace(method, refinement=replace(method.refinement, **options))


# By the name of its option in `magda evaluate`
ABLATIONS = {
    "no-guidelines": Ablation(
        "the LLM lists each disease's findings itself", lambda method: replace(method, guidelines=False)
    ),
    "naive-negation": Ablation("put 'no' before each finding", _naive_negation),
    "no-negation": Ablation(
        "score the positive prompt alone",
        lambda method: replace(method, screening=replace(method.screening, negation=False)),
    ),
    "name-only": Ablation("prompt with the disease's name alone", _name_only),
    "no-refinement": Ablation("the verdicts before refinement", _no_refinement),
    "no-chain-of-thought": Ablation(
        "the LLM refines without reasoning", lambda method: _with_llm_refinement(method, chain_of_thought=False)
    ),
    "disease-graph": Ablation(
        "the LLM refines knowing what implies what", lambda method: _with_llm_refinement(method, disease_graph=True)
    ),
}


def ablated(method: Method, *names: str) -> Method:
    for name in names:
        method = replace(ABLATIONS[name].apply(method), name=f"{method.name}-{name}")
    return method
