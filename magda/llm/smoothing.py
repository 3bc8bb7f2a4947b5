"""Convert a model so that it survives 8 bits.

CTranslate2 rounds a layer's inputs with one scale for each token. A few channels of SmolLM2 are far larger than the
rest, which then lose their precision: it doubles words and garbles terms. SmoothQuant (Xiao et al. 2023) mends this by
shrinking those channels where they are made and growing the weights that read them, which changes no result.
"""

from functools import partial
from typing import Any

import torch
from ctranslate2.converters import TransformersConverter
from torch import Tensor, nn
from transformers import AutoTokenizer

SHARE = 0.55  # of the unevenness moves into the weights, which bear rounding better
LLAMA_LIKE = {"llama", "mistral", "qwen2", "qwen3"}
# Which channels are large hardly depends on the text. Nothing is generated from this one.
SAMPLE = [
    "Describe the chest X-ray findings of lobar pneumonia, pleural effusion and pneumothorax. Answer in JSON.",
    '{"findings": ["dense opacity with air bronchograms", "a blunted costophrenic angle", "a visceral pleural line"], '
    '"reason": "Pus fills the alveoli, fluid sinks to the base, and air separates the lung from the chest wall."}',
    "Where can fluid be? Name each place in the chest.",
    "There is fluid in the fissure, in the alveoli, in the pleural space, "
    "around the heart and at the base of the lung.",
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
        tokens: Any = AutoTokenizer.from_pretrained(folder).apply_chat_template(
            messages, return_tensors="pt", return_dict=True
        )
        pairs = _pairs(model)
        peaks: dict[nn.Module, Tensor] = {}
        for producer, readers in pairs:
            after_norm = not isinstance(producer, nn.Linear)
            readers[0].register_forward_pre_hook(partial(_record_peaks, peaks, after_norm))
        with torch.no_grad():
            model(**tokens)
            head_weight = model.lm_head.weight.clone()  # It may be tied to the embeddings.
            model.half()
            model.lm_head.weight = nn.Parameter(head_weight)
            for producer, readers in pairs:
                weights = torch.stack([reader.weight.abs().amax(0) for reader in readers]).amax(0)
                input_peaks = peaks[readers[0]].float().clamp(min=1e-3)
                weight_peaks = weights.float().clamp(min=1e-3)
                scale = input_peaks**SHARE / weight_peaks ** (1 - SHARE)
                scale = (scale / scale.median()).clamp(min=0.25)
                for parameter in producer.parameters():
                    parameter.div_(scale.view(-1, *[1] * (parameter.ndim - 1)))
                for reader in readers:
                    reader.weight.mul_(scale)
        return model


def _record_peaks(
    peaks: dict[nn.Module, Tensor], after_norm: bool, layer: nn.Module, given: tuple[Tensor, ...]
) -> None:
    """The first token, and now and then another, draws the model's attention with one huge channel.

    After a norm, that leaves its other channels tiny, so there a peak is measured against the token's own median.
    """
    sizes = given[0][0].abs().float()
    if after_norm:
        peaks[layer] = (sizes / sizes.median(1, keepdim=True).values).amax(0)
    else:
        peaks[layer] = sizes[1:].amax(0)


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
        if attention.v_proj.out_features == attention.o_proj.in_features:  # unless heads share their values
            pairs.append((attention.v_proj, [attention.o_proj]))
    return pairs
