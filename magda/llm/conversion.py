"""A chat model from the hub or a folder, converted once to CTranslate2."""

import errno
import json
import logging
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Template
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from magda.cache.folders import ensure_built
from magda.errors import SetupError, whole_message
from magda.hub import Hub
from magda.storage import digest, write_atomically

logger = logging.getLogger(__name__)

FILES = (
    "config.json",
    "generation_config.json",
    "tokenizer*",
    "special_tokens_map.json",
    "*.jinja",
    "model*.safetensors*",
)


@dataclass(frozen=True)
class EmbeddedModel:
    generator: Any
    tokenizer: Tokenizer
    template: Template
    end_token: int
    _holding: dict[str, list[int]] = field(default_factory=dict)

    def chat(self, messages: list[dict[str, str]]) -> str:
        return self.template.render(messages=messages, add_generation_prompt=True)

    def tokens(self, text: str) -> list[str]:
        tokens: list[str] = self.tokenizer.encode(text, add_special_tokens=False).tokens
        return tokens

    def tokens_holding(self, text: str) -> list[int]:
        if text not in self._holding:
            self._holding[text] = [number for token, number in self.tokenizer.get_vocab().items() if text in token]
        return self._holding[text]


def load_model(source: str, hub: Hub) -> EmbeddedModel:
    try:
        original = hub.fetch(source, FILES)
    except SetupError as error:
        raise SetupError(f"The embedded LLM is missing: {error} Or set MAGDA_LLM_MODEL or MAGDA_LLM_URL.") from error
    folder = hub.disk_cache.folder / "llm" / digest(hub.weights_digest(original))[:16]
    ensure_built(folder, lambda: _convert(original, folder))
    import ctranslate2

    chat = json.loads((folder / "chat.json").read_text())
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return EmbeddedModel(
        ctranslate2.Generator(str(folder), compute_type="int8", intra_threads=os.cpu_count() or 1),
        tokenizer,
        ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True).from_string(chat.pop("template"), chat),
        tokenizer.get_vocab()[chat["eos_token"]],
    )


def _convert(original: Path, folder: Path) -> None:
    logger.info("Converting the embedded LLM to 8 bits. This happens once.")
    from transformers import AutoTokenizer

    from magda.llm.smoothing import SmoothingConverter

    try:
        tokenizer = AutoTokenizer.from_pretrained(original)
        converter = SmoothingConverter(str(original), copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8", force=True)
        chat = {
            "template": tokenizer.get_chat_template(),
            "bos_token": tokenizer.bos_token,
            "eos_token": tokenizer.eos_token,
        }
    except (OSError, ValueError, RuntimeError) as error:
        if getattr(error, "errno", None) in {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}:
            raise  # The disk is at fault, not the model.
        raise SetupError(
            f"CTranslate2 cannot convert {original} ({whole_message(error)}). "
            "Set MAGDA_LLM_MODEL to another chat model, or serve this one at MAGDA_LLM_URL."
        ) from error
    write_atomically(folder / "chat.json", json.dumps(chat))
