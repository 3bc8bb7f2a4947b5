"""Train in bfloat16 where the machine has it. Elsewhere it is only emulated, and far slower than float32."""

import torch
from torch import Tensor


def low_precision(films: Tensor) -> torch.autocast:
    abilities = torch.cpu.get_capabilities()
    is_native = films.is_cuda or any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.autocast(films.device.type, torch.bfloat16, enabled=is_native)
