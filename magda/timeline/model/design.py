"""What a model is, and which events it may read. Training and serving both go by this."""

from typing import Literal, Self
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field, model_validator

from magda.history.sections import Sections, sections_of
from magda.history.times import GAP
from magda.timeline.model.events import Modality, Timeline, TimelineEvent

Fusion = Literal["vilt", "mbt", "concat-mlp", "block", "meter", "logit-average"]
TimeEncoding = Literal["rope", "sine-cosine", "learned", "none"]

GAP_HOURS = GAP.total_seconds() / 3600
LAST_POSITION = 50
LONGEST_TEXT = 10_000  # characters; no encoder reads as far, but a tokenizer would


class Design(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    task: Literal["history", "mortality"]
    labels: tuple[str, ...]
    inputs: tuple[Modality, ...] = Field(min_length=1)
    encoders: dict[Modality, str] = {}
    labs: dict[str, str] = {}  # name -> unit
    tuned: bool = False

    max_events: int = Field(50, ge=1)  # of each modality; the latest are kept
    sections: Sections = "all"
    max_age_days: float | None = Field(None, gt=0)
    window_hours: float = Field(24, gt=0)

    backbone: Literal["transformer", "mixed"] = "transformer"
    pooling: Literal["transformer", "mean"] = "transformer"
    fusion: Fusion = "vilt"
    time_encoding: TimeEncoding = "rope"
    width: int = Field(128, ge=8)
    heads: int = Field(4, ge=1)
    layers: int = Field(2, ge=1)
    dropout: float = Field(0.1, ge=0, lt=1)

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError("the width must be a multiple of twice the heads")
        if self.pooling == "mean" and self.time_encoding != "none":
            raise ValueError("mean pooling forgets when events happened, so it takes no time encoding")
        if self.fusion != "vilt" and len(self.inputs) < 2:
            raise ValueError(f"the fusion {self.fusion} needs more than one modality")
        if self.fusion == "block" and len(self.inputs) > 2:
            raise ValueError("the fusion block is bilinear, so it takes exactly two modalities")
        if self.backbone == "mixed" and self.fusion in {"mbt", "meter"}:
            raise ValueError(f"the fusion {self.fusion} is made of attention layers, so it takes no mixed backbone")
        return self

    def in_time(self, event: TimelineEvent) -> bool:
        if self.task == "mortality":
            return 0 <= event.hours < self.window_hours
        if event.modality == "image":
            return True
        max_age_hours = 24 * (self.max_age_days or float("inf"))
        return -max_age_hours <= event.hours < -GAP_HOURS

    def view(self, timeline: Timeline) -> Timeline:
        """The events that the model reads, oldest first."""
        found: dict[Modality, list[TimelineEvent]] = {"image": [], "text": [], "labs": []}
        for event in sorted(filter(self.in_time, timeline), key=_time_then_text):
            if event.modality != "text":
                found[event.modality].append(event)
            elif text := sections_of(event.content, self.sections):
                found["text"].append(event._replace(content=normalize("NFC", text[:LONGEST_TEXT])))
        found["presence"] = [TimelineEvent("presence", self.window_hours, None)] if found["text"] else []
        if self.task == "history":
            del found["image"][1:]
        return tuple(event for modality in self.inputs for event in found[modality][-self.max_events :])

    def positions(self, view: Timeline) -> list[float]:
        """Times on a scale that ends at LAST_POSITION: from the oldest report to the study, or over the window."""
        if self.task == "mortality":
            return [LAST_POSITION * event.hours / self.window_hours for event in view]
        oldest = min((event.hours for event in view), default=0)
        if not oldest:
            return [LAST_POSITION] * len(view)
        return [LAST_POSITION * (1 - event.hours / oldest) for event in view]


def _time_then_text(event: TimelineEvent) -> tuple[float, str]:
    """Ties are broken by content, so that the order in a file never matters."""
    text = event.content if event.modality == "text" else None
    return event.hours, text or ""
