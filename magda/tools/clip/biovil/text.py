"""CXR-BERT, BioViL-T's text model.

BERT's forward pass is spelled out in NumPy: a few prompts take less time than importing torch and transformers would.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from scipy.special import erf, softmax
from tokenizers import BertWordPieceTokenizer

from magda.errors import InputError, SetupError
from magda.tools.protocol import Vectors


class TextModel:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_text())
        if self._config.get("hidden_act", "gelu") != "gelu":
            raise SetupError(f"{folder} does not hold CXR-BERT: its activation is not GELU.")
        options = folder / "tokenizer_config.json"
        lowercase = json.loads(options.read_text()).get("do_lower_case", True) if options.exists() else True
        self._tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase)
        self._tokenizer._tokenizer.encode_special_tokens = True  # A "[SEP]" in a prompt is only text.
        self._tokenizer.enable_padding()
        self._path = folder / "model.safetensors"

    def encode(self, texts: list[str]) -> Vectors:
        encodings = self._tokenizer.encode_batch([text.rstrip("!?.") for text in texts])
        ids = np.array([each.ids for each in encodings])
        if ids.shape[1] > self._config["max_position_embeddings"]:
            raise InputError("A prompt is longer than the encoder can read. Shorten the finding.")
        try:
            # Read a tensor at a time: prompts are rare, and the weights would otherwise hold 440 MB for good.
            with safe_open(self._path, "numpy") as weights:
                forward = _Bert(weights.get_tensor, self._config).forward
                return forward(ids, np.array([each.attention_mask for each in encodings], bool))
        except SafetensorError as error:
            raise SetupError(f"{self._path} is not BioViL-T's text model ({error}). Download it again.") from None


class _Bert:
    def __init__(self, tensor: Callable[[str], Vectors], config: dict[str, Any]) -> None:
        self._tensor, self._config = tensor, config

    def forward(self, ids: np.ndarray, mask: np.ndarray) -> Vectors:
        words, places, types = (
            self._tensor(f"bert.embeddings.{kind}_embeddings.weight") for kind in ("word", "position", "token_type")
        )
        hidden = self._norm("bert.embeddings.LayerNorm", words[ids] + places[: ids.shape[1]] + types[0])
        for index in range(self._config["num_hidden_layers"]):
            layer = f"bert.encoder.layer.{index}"
            attended = self._dense(f"{layer}.attention.output.dense", self._attend(layer, hidden, mask))
            hidden = self._norm(f"{layer}.attention.output.LayerNorm", hidden + attended)
            mixed = self._dense(f"{layer}.output.dense", _gelu(self._dense(f"{layer}.intermediate.dense", hidden)))
            hidden = self._norm(f"{layer}.output.LayerNorm", hidden + mixed)
        head = _gelu(self._dense("cls_projection_head.dense_to_hidden", hidden[:, 0]))
        return self._dense("cls_projection_head.dense_to_output", self._norm("cls_projection_head.LayerNorm", head))

    def _attend(self, layer: str, hidden: Vectors, mask: np.ndarray) -> Vectors:
        by_head = (*hidden.shape[:2], self._config["num_attention_heads"], -1)
        query, key, value = (
            self._dense(f"{layer}.attention.self.{role}", hidden).reshape(by_head).swapaxes(1, 2)
            for role in ("query", "key", "value")
        )
        scores = np.where(mask[:, None, None], query @ key.swapaxes(2, 3) / query.shape[3] ** 0.5, -np.inf)
        attended: Vectors = (softmax(scores, -1) @ value).swapaxes(1, 2).reshape(hidden.shape)
        return attended

    def _dense(self, name: str, values: Vectors) -> Vectors:
        flat = values.reshape(-1, values.shape[-1]) @ self._tensor(f"{name}.weight").T
        result: Vectors = (flat + self._tensor(f"{name}.bias")).reshape(*values.shape[:-1], -1)
        return result

    def _norm(self, name: str, values: Vectors) -> Vectors:
        standard = (values - values.mean(-1, keepdims=True)) / np.sqrt(values.var(-1, keepdims=True) + 1e-12)
        result: Vectors = standard * self._tensor(f"{name}.weight") + self._tensor(f"{name}.bias")
        return result


def _gelu(values: Vectors) -> Vectors:
    result: Vectors = values * 0.5 * (1 + erf(values * 0.5**0.5))
    return result
