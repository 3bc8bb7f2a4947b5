"""A method is a preset of the few options that the ablations vary."""

from dataclasses import dataclass
from typing import Literal

from magda.errors import InputError


@dataclass(frozen=True)
class Method:
    name: str
    # plan: the plan's. tool-loop: the LLM's, for each study. naive: "no" before the finding. name: the disease alone.
    prompts: Literal["plan", "tool-loop", "naive", "name"] = "plan"
    # plan: its rules. checked: the LLM, held to the rules. free: the LLM alone. pooled: mean log-odds.
    diagnosis: Literal["plan", "checked", "free", "pooled"] = "plan"
    refinement: Literal["plan", "checked", "free", "none"] = "plan"
    guidelines: bool = True  # false: the LLM lists each disease's findings from what it knows
    negation: bool = True  # false: score the positive prompt alone
    chain_of_thought: bool = True  # in refinement
    disease_graph: bool = False  # shown to the refinement agent; it made the paper's results worse
    temperature: float = 0.0

    @property
    def asks_llm(self) -> bool:
        """Whether each study needs the LLM."""
        return self.prompts == "tool-loop" or bool({self.diagnosis, self.refinement} & {"checked", "free"})

    @property
    def follows_plan(self) -> bool:
        return self.prompts == "plan" or bool({self.diagnosis, self.refinement} & {"plan", "checked"})


METHODS = {
    method.name: method
    for method in (
        Method("compiled"),
        Method("live", diagnosis="checked", refinement="checked"),
        Method("paper", prompts="tool-loop", diagnosis="free", refinement="free", temperature=0.8),
        Method("xplainer", prompts="naive", diagnosis="pooled", refinement="none"),
    )
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method '{name[:40]}'. Choose one of: {', '.join(METHODS)}.")
    return METHODS[name]
