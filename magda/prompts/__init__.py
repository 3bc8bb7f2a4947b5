"""Every word that is sent to an LLM, as Jinja templates.

A template lists a conversation's turns with `example` and `turn` blocks, the user's and the assistant's alternately.
"""

import re
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from magda.llm import Question, Slot

# Markers such as <|im_end|>, </s> and [INST] would end the turn in a model's chat template.
MARKER = re.compile(r"[<\[](?=\||/?[A-Za-z_]+[>\]])")


def _as_text(value: object) -> str:
    return MARKER.sub(r"\g<0> ", " ".join(str(value).split()))


_templates = Environment(  # noqa: S701 - prompts are not HTML
    loader=PackageLoader(__name__, ""), undefined=StrictUndefined, trim_blocks=True, finalize=_as_text
)


def question(template: str, *slots: Slot, temperature: float = 0.0, **values: object) -> Question:
    turns: list[str] = []
    examples: list[str] = []

    def collect(into: list[str]) -> Callable[..., str]:
        def block(caller: Callable[[], str]) -> str:
            into.append(caller().strip())
            return ""

        return block

    _templates.get_template(f"{template}.j2").render(values, example=collect(examples), turn=collect(turns))
    return Question((*examples, *turns), slots, len(examples), temperature)
