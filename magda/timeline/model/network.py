"""The whole model: each modality's events to tokens, then time, then the fusion."""

import copy
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from magda.timeline.model.batches import Batch, Inputs
from magda.timeline.model.design import LAST_POSITION, Design
from magda.timeline.model.encoders import ImageEncoder, TextEncoder
from magda.timeline.model.events import Modality
from magda.timeline.model.fusions import FUSIONS
from magda.timeline.model.layers import Tokens, angles, now

MAX_Z_SCORE = 6  # Beyond it, one mistyped lab value would decide alone.
IMAGE_DROPOUT = 0.5  # A network learns its training films by heart long before it has learnt from their histories.


class Reader(nn.Module):
    """One modality's events to tokens. The projection's bias is the learned vector that marks the modality."""

    def __init__(self, design: Design, modality: Modality, size: int, tower: nn.Module | None) -> None:
        super().__init__()
        self.modality, self.tower = modality, tower
        self.mean, self.spread = nn.Buffer(torch.zeros(size)), nn.Buffer(torch.ones(size))
        self.dropout = nn.Dropout(IMAGE_DROPOUT if modality == "image" else 0)
        self.projection = nn.Linear(2 * size if modality == "labs" else size, design.width)

    def standardise_to(self, values: Tensor) -> None:
        """`values` are the training events, with NaN for a lab that was not done."""
        self.mean.copy_(values.nanmean(0).nan_to_num())
        spread = (values - self.mean).square().nanmean(0).sqrt().nan_to_num()
        self.spread.copy_(spread.where(spread > 1e-6, 1))

    def forward(self, inputs: Inputs) -> Tokens:
        tokens = self.mean.new_zeros(*inputs.mask.shape, self.projection.out_features)
        values = inputs.values
        if len(values):
            if self.tower:
                self.tower.eval()  # A batch is too small to move the statistics of a batch norm.
                encoded = self.tower(values)
                values = nn.functional.normalize(encoded) if self.modality == "text" else encoded[0]
            standard = ((values - self.mean) / self.spread).clamp(-MAX_Z_SCORE, MAX_Z_SCORE)
            if self.modality == "labs":
                standard = torch.cat([standard.nan_to_num(), ~values.isnan()], 1)
            tokens[inputs.mask] = self.projection(self.dropout(standard))
        return Tokens(tokens, inputs.positions, inputs.mask)


class Network(nn.Module):
    def __init__(
        self, design: Design, sizes: Mapping[Modality, int], encoders: Mapping[Modality, ImageEncoder | TextEncoder]
    ) -> None:
        super().__init__()
        self.design, self.sizes = design, dict(sizes)
        towers = {}
        if design.tuned:
            towers = {modality: copy.deepcopy(encoder.tower()).float() for modality, encoder in encoders.items()}
        self.readers = nn.ModuleList(
            Reader(design, modality, sizes[modality], towers.get(modality)) for modality in design.inputs
        )
        self.times = nn.Embedding(LAST_POSITION + 1, design.width) if design.time_encoding == "learned" else None
        self.fusion = FUSIONS[design.fusion](design)
        self.prior = nn.Buffer(torch.zeros(len(design.labels)))  # each label's log-odds among the training cases

    def forward(self, batch: Batch) -> Tensor:
        """What the events add to the prior log-odds, as (opinions, timelines, labels)."""
        streams = [reader(batch[modality]) for modality, reader in zip(self.design.inputs, self.readers, strict=True)]
        prepare = _mean if self.design.pooling == "mean" else self._with_time_encoding
        evidence: Tensor = self.fusion([prepare(stream) for stream in streams])
        return evidence

    @torch.no_grad()
    def probabilities(self, batch: Batch) -> Tensor:
        self.eval()
        on_device = {modality: _moved(inputs, self.prior.device) for modality, inputs in batch.items()}
        logits = self.forward(on_device).mean(0) + self.prior
        return logits.double().sigmoid().cpu()

    def _with_time_encoding(self, tokens: Tokens) -> Tokens:
        if self.times:
            return tokens._replace(values=tokens.values + self.times(tokens.positions.round().long()))
        if self.design.time_encoding == "sine-cosine":
            angle = angles(tokens.positions, self.design.width // 2)
            return tokens._replace(values=tokens.values + torch.cat([angle.sin(), angle.cos()], 2))
        return tokens


def _mean(tokens: Tokens) -> Tokens:
    count = tokens.mask.sum(1, keepdim=True)
    mean = tokens.values.sum(1, keepdim=True) / count.clamp(min=1)[..., None]
    return now(mean)._replace(mask=count > 0)


def _moved(inputs: Inputs, device: torch.device) -> Inputs:
    values = inputs.values.to(device) if isinstance(inputs.values, Tensor) else inputs.values
    return Inputs(values, inputs.positions.to(device), inputs.mask.to(device))
