"""Convert a model so that it survives 8 bits.

CTranslate2 rounds a layer's inputs with one scale for each token. A few channels of SmolLM2 are far larger than the
rest, which then lose their precision: it doubles words and garbles terms. SmoothQuant (Xiao et al. 2023) mends this by
shrinking those channels where they are made and growing the weights that read them, which changes no result.
"""

from typing import Any

import torch
from ctranslate2.converters import TransformersConverter
from torch import Tensor, nn
from transformers import AutoTokenizer

LLAMA_LIKE = {"llama", "mistral", "qwen2", "qwen3"}
# Which channels are large hardly depends on the text. Nothing is generated from this one.
SAMPLE = [
    "Describe the chest X-ray findings of lobar pneumonia, pleural effusion and pneumothorax. Answer in JSON.",
    '{"findings": ["dense opacity with air bronchograms", "a blunted costophrenic angle", "a visceral pleural line"], '
    '"reason": "Pus fills the alveoli, fluid sinks to the base, and air separates the lung from the chest wall."}',
    "Finding: 2 calcified mediastinal lymph nodes\nIs tuberculosis or sarcoidosis more likely? Reason step by step.",
    "There is no cavity in the upper lobes, and the heart is of normal size. Calcification follows healed infection, "
    "but it is seen in both diseases, so it does not decide between them. Therefore, my answer is: no.",
]


class SmoothingConverter(TransformersConverter):  # type: ignore[misc]
    def load_model(self, model_class: Any, folder: str, **options: Any) -> Any:
        model = model_class.from_pretrained(folder, **options | {"dtype": torch.bfloat16})
        if model.config.model_type not in LLAMA_LIKE:
            return model.half()
        messages = [{"role": ("user", "assistant")[row % 2], "content": text} for row, text in enumerate(SAMPLE)]
        tokens = AutoTokenizer.from_pretrained(folder).apply_chat_template(
            messages, return_tensors="pt", return_dict=True
        )
        pairs = _pairs(model)
        peaks: dict[nn.Module, Tensor] = {}
        for _, readers in pairs:
            # The first token is left out: its huge values are of another kind, and get a scale of their own.
            readers[0].register_forward_pre_hook(
                lambda layer, given: peaks.update({layer: given[0][0, 1:].abs().amax(0)})
            )
        with torch.no_grad():
            model(**tokens)
            model.half().lm_head.weight = nn.Parameter(
                model.lm_head.weight.clone()
            )  # It may be tied to the embeddings.
            for maker, readers in pairs:
                weights = torch.stack([reader.weight.abs().amax(0) for reader in readers]).amax(0)
                scale = (peaks[readers[0]].float().clamp(min=1e-3) / weights.float().clamp(min=1e-3)).sqrt()
                scale = (scale / scale.median()).clamp(min=0.5)
                for parameter in maker.parameters():
                    parameter.div_(scale.view(-1, *[1] * (parameter.ndim - 1)))
                for reader in readers:
                    reader.weight.mul_(scale)
        return model


def _pairs(model: Any) -> list[tuple[nn.Module, list[nn.Linear]]]:
    """Each layer that makes channels, with the layers that read them."""
    pairs = [(model.model.norm, [model.lm_head])]
    for layer in model.model.layers:
        attention, mlp = layer.self_attn, layer.mlp
        pairs += [
            (layer.input_layernorm, [attention.q_proj, attention.k_proj, attention.v_proj]),
            (layer.post_attention_layernorm, [mlp.gate_proj, mlp.up_proj]),
            (mlp.up_proj, [mlp.down_proj]),
        ]
    return pairs
