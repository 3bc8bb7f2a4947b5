"""An OpenAI-compatible server or an embedded model, behind one protocol."""

from magda.hub import SMOLLM2, Hub
from magda.llm.protocol import LLM, Answer, Choice, Question, Slot, Text, TextList
from magda.settings import Settings

__all__ = ["LLM", "Answer", "Choice", "Question", "Slot", "Text", "TextList", "open_llm"]


def open_llm(settings: Settings, hub: Hub) -> LLM:
    """Nothing is loaded or contacted until the first question."""
    if settings.llm_url:
        from magda.llm.server import ServerLLM

        return ServerLLM(settings)
    from magda.llm.embedded import EmbeddedLLM

    return EmbeddedLLM(settings.llm_model or SMOLLM2, hub)
