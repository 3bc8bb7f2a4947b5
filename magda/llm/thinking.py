"""Models that think before they answer, and would spend all of a short answer's tokens on it."""

import re
from enum import IntEnum
from typing import Any

THOUGHT_TOKENS = 4096
# Ollama reads the first. vLLM and llama-server hand the second to the chat template, in which Qwen and DeepSeek each
# have a name of their own for it.
SWITCHES = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False, "thinking": False}}
# A server that does not take the thoughts out leaves them in the text. The template may have written the opening mark.
OPENING = re.compile(r"<think>|\[THINK\]")
CLOSING = re.compile(r"</think>|\[/THINK\]")


class Thinking(IntEnum):
    """How to ask. Each is tried when the one before has failed."""

    NOT_SEEN = 0  # with no switches, which some servers refuse for models that do not think
    SWITCHED_OFF = 1
    ALLOWED = 2  # for a model that always thinks


def with_thinking(body: dict[str, Any], thinking: Thinking) -> dict[str, Any]:
    if thinking is Thinking.NOT_SEEN:
        return body
    if thinking is Thinking.SWITCHED_OFF:
        return body | SWITCHES
    # The server would also stop where the stop text comes up in a thought.
    without_stop = {name: value for name, value in body.items() if name != "stop"}
    return without_stop | {"max_tokens": body["max_tokens"] + THOUGHT_TOKENS}


def answer_text(message: dict[str, Any]) -> str:
    """What follows the thoughts: nothing, if they have not ended."""
    *thoughts, text = CLOSING.split(message.get("content") or "")
    if OPENING.search(text):
        return ""
    return text.lstrip() if thoughts or _thoughts_apart(message) else text


def shows_thinking(choice: dict[str, Any]) -> bool:
    message = choice["message"]
    text = message.get("content") or ""
    hidden = choice["finish_reason"] == "length" and not text
    return hidden or _thoughts_apart(message) or bool(OPENING.search(text) or CLOSING.search(text))


def _thoughts_apart(message: dict[str, Any]) -> bool:
    """The first is Ollama's and vLLM's name, the second llama-server's."""
    return bool(message.get("reasoning") or message.get("reasoning_content"))
