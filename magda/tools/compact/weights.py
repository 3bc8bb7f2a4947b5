"""`compact.npz` holds what training changed in the backbone. As small integers, that is an eighth of the weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from magda.storage import replacing
from magda.tools.compact.network import CompactNetwork, OneLook, TwoLooks

# A matrix's change is stored in steps of this share of its spread.
STEP = 0.25


def save_changes(tuned: Mapping[str, Tensor], start: Mapping[str, Tensor], side: int, path: Path) -> None:
    """`side` is that of the films that the network is to be given."""
    arrays: dict[str, Any] = {"format": 2, "side": side}
    for name, weight in tuned.items():
        change = (weight.cpu() - start[name]).numpy()
        step = 1.0
        if name.startswith("trunk.") and change.ndim > 1:
            step = max(STEP * change.std(), np.abs(change).max() / 127, 1e-12)
            change = np.round(change / step).astype(np.int8)
        arrays |= {name: change, f"{name}:step": np.float32(step)}
    with replacing(path) as partial:
        np.savez_compressed(partial, allow_pickle=False, **arrays)


def load_tuned(backbone: Path, changes: Path) -> nn.Module:
    with np.load(changes) as arrays:
        network: CompactNetwork | TwoLooks
        if "format" in arrays:
            network = CompactNetwork(backbone, outputs=len(arrays["film_head.bias"]))
        else:
            network = TwoLooks(backbone, outputs=len(arrays["whole.film_head.bias"]))
        for name, weight in network.state_dict().items():
            weight.add_(torch.from_numpy(arrays[name] * arrays[f"{name}:step"]))
    return (OneLook(network) if isinstance(network, CompactNetwork) else network).eval()
