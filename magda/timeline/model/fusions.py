"""Ways to join modalities. Each takes their tokens and gives logits as (opinions, timelines, labels)."""

import torch
from torch import Tensor, nn

from magda.timeline.model.design import Design, Fusion
from magda.timeline.model.layers import Attention, Backbone, FeedForward, Tokens, TransformerLayer, joined, now

BOTTLENECKS = 4
CHUNK = 16


def _head(design: Design, width: int | None = None) -> nn.Sequential:
    """It starts at zero, so that the first answer is each label's prevalence.

    A fusion's own features, of another `width`, are normalised: a sigmoid's vary too little to learn from as they are.
    """
    last = nn.Linear(width or design.width, len(design.labels))
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.LayerNorm(width) if width else nn.Identity(), nn.Dropout(design.dropout), last)


class Vilt(nn.Module):
    """Early fusion: all events in one sequence."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.backbone, self.head = Backbone(design, design.layers), _head(design)

    def forward(self, streams: list[Tokens]) -> Tensor:
        logits: Tensor = self.head(self.backbone(joined(streams)).values[None, :, -1])
        return logits


class _Separate(nn.Module):
    """Each modality begins in a backbone of its own."""

    def __init__(self, design: Design, layers: int, keep_events: bool = False) -> None:
        super().__init__()
        self.backbones = nn.ModuleList(Backbone(design, layers, keep_events) for _ in design.inputs)

    def forward(self, streams: list[Tokens]) -> Tensor:
        streams = [backbone(stream) for backbone, stream in zip(self.backbones, streams, strict=True)]
        class_tokens = [stream.values[:, -1] for stream in self.exchange(streams)]
        return self.decide(class_tokens)

    def exchange(self, streams: list[Tokens]) -> list[Tokens]:
        return streams

    def decide(self, summaries: list[Tensor]) -> Tensor:
        raise NotImplementedError


class LogitAverage(_Separate):
    """Each modality gives an opinion. They are trained apart, and averaged only to predict."""

    def __init__(self, design: Design) -> None:
        super().__init__(design, design.layers)
        self.heads = nn.ModuleList(_head(design) for _ in design.inputs)

    def decide(self, summaries: list[Tensor]) -> Tensor:
        return torch.stack([head(summary) for head, summary in zip(self.heads, summaries, strict=True)])


class ConcatMlp(_Separate):
    def __init__(self, design: Design, layers: int | None = None) -> None:
        super().__init__(design, design.layers if layers is None else layers)
        joint = len(design.inputs) * design.width
        hidden = design.width * 1200 // 768
        self.head = nn.Sequential(nn.LayerNorm(joint), nn.Linear(joint, hidden), nn.Sigmoid(), _head(design, hidden))

    def decide(self, summaries: list[Tensor]) -> Tensor:
        logits: Tensor = self.head(torch.cat(summaries, 1)[None])
        return logits


class Block(_Separate):
    """A bilinear product of two modalities, whose core is zero but for small blocks on its diagonal."""

    def __init__(self, design: Design) -> None:
        super().__init__(design, design.layers)
        chunks = max(1, design.width * 1600 // 768 // CHUNK)
        self.projections = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(design.width), nn.Linear(design.width, chunks * CHUNK)) for _ in design.inputs
        )
        self.core = nn.Parameter(torch.randn(chunks, CHUNK + 1, CHUNK + 1, CHUNK) / CHUNK)
        self.head = _head(design, chunks * CHUNK)

    def decide(self, summaries: list[Tensor]) -> Tensor:
        factors = []
        for projection, summary in zip(self.projections, summaries, strict=True):
            chunks = projection(summary).unflatten(1, (-1, CHUNK))
            # A constant 1 in each chunk lets a modality count alone, too.
            factors.append(nn.functional.pad(chunks, (0, 1), value=1))
        first, second = factors
        product = torch.einsum("bcl,clmn,bcm->bcn", first, self.core, second)
        logits: Tensor = self.head(product.flatten(1)[None])
        return logits


class Mbt(_Separate):
    """In the later half of the layers, modalities exchange information through a few shared tokens alone."""

    def __init__(self, design: Design) -> None:
        super().__init__(design, design.layers, keep_events=True)
        self.bottlenecks = nn.Parameter(0.02 * torch.randn(1, BOTTLENECKS, design.width))
        self.shared = nn.ModuleList(TransformerLayer(design) for _ in range(design.layers * len(design.inputs)))
        self.head = _head(design)

    def exchange(self, streams: list[Tokens]) -> list[Tokens]:
        bottlenecks = self.bottlenecks.expand(len(streams[0].mask), -1, -1)
        for first_layer in range(0, len(self.shared), len(streams)):
            new_bottlenecks, new_streams = [], []
            for index, stream in enumerate(streams):
                layer = self.shared[first_layer + index]
                values = layer(joined([now(bottlenecks), stream])).values
                new_bottlenecks.append(values[:, :BOTTLENECKS])
                new_streams.append(stream._replace(values=values[:, BOTTLENECKS:]))
            bottlenecks = torch.stack(new_bottlenecks).mean(0)
            streams = new_streams
        return streams

    def decide(self, summaries: list[Tensor]) -> Tensor:
        logits: Tensor = self.head(torch.stack(summaries)).mean(0, keepdim=True)
        return logits


class _CoAttention(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.own, self.across, self.feed_forward = Attention(design), Attention(design), FeedForward(design)

    def forward(self, tokens: Tokens, others: Tokens) -> Tokens:
        read: Tokens = self.feed_forward(self.across(self.own(tokens), others))
        return read


class Meter(ConcatMlp):
    """In every layer, each modality attends to itself and then to the others."""

    def __init__(self, design: Design) -> None:
        super().__init__(design, layers=0)
        self.layers = nn.ModuleList(_CoAttention(design) for _ in range(design.layers * len(design.inputs)))

    def exchange(self, streams: list[Tokens]) -> list[Tokens]:
        for first_layer in range(0, len(self.layers), len(streams)):
            new_streams = []
            for index, stream in enumerate(streams):
                layer = self.layers[first_layer + index]
                others = joined(streams[:index] + streams[index + 1 :])
                new_streams.append(layer(stream, others))
            streams = new_streams
        return streams


FUSIONS: dict[Fusion, type[nn.Module]] = {
    "vilt": Vilt,
    "mbt": Mbt,
    "concat-mlp": ConcatMlp,
    "block": Block,
    "meter": Meter,
    "logit-average": LogitAverage,
}
