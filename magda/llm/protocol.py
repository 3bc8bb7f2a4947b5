"""What the agents ask of any LLM."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class Text:
    name: str
    tokens: int = 64

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def accepts(self, value: object) -> bool:
        return isinstance(value, str) and any(map(str.isalpha, value))


@dataclass(frozen=True)
class TextList:
    name: str
    most: int
    tokens: int = 160

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": self.most}

    def accepts(self, value: object) -> bool:
        return isinstance(value, list) and 0 < len(value) <= self.most and all(map(Text("").accepts, value))


@dataclass(frozen=True)
class Choice:
    name: str
    options: tuple[str, ...]
    tokens: int = 24

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.options)}

    def accepts(self, value: object) -> bool:
        return value in self.options


Slot = Text | TextList | Choice


@dataclass(frozen=True)
class Answer:
    text: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    failure: str | None = None  # why there is no answer; nothing else is then set
    worth_retrying: bool = True  # false where the LLM could not be reached at all


CUT_OFF = Answer(failure="the LLM's answer was cut off")


@dataclass(frozen=True)
class Question:
    turns: tuple[str, ...]  # user and assistant by turns, first and last the user's, as Mixtral's template demands
    slots: tuple[Slot, ...] = ()  # the fields of the JSON answer; none for free text
    fixed_turns: int = 0  # how many opening turns are worked examples, the same in every such question
    temperature: float = 0.0
    free_tokens: int = 320
    stop: str | None = None

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": ("user", "assistant")[row % 2], "content": turn} for row, turn in enumerate(self.turns)]

    def read(self, text: str) -> Answer:
        """Check a complete reply against the slots."""
        if not text.strip():
            return Answer(failure="the LLM's answer was empty")
        if not self.slots:
            return Answer(text.strip())
        try:
            values = json.loads(text, strict=False)
        except ValueError, RecursionError:
            values = None
        if not isinstance(values, dict) or not all(slot.accepts(values.get(slot.name)) for slot in self.slots):
            return Answer(failure="the LLM's answer was unreadable")
        return Answer(text.strip(), values)


class LLM(Protocol):
    @property
    def name(self) -> str: ...

    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        """One answer for each question, in order. Failures are answers too."""
