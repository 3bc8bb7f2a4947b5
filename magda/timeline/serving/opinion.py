"""The history model's second opinion on a study. It stands beside the verdicts and changes none."""

from collections.abc import Sequence
from pathlib import Path

from magda.guidelines.model import name_key
from magda.reporting.report import SecondOpinion
from magda.study import Study
from magda.timeline.model.encoders import Encoders
from magda.timeline.model.events import TimelineEvent
from magda.timeline.model.saved import TrainedModel
from magda.tools.protocol import ToolInfo


class Opinions:
    def __init__(self, source: Path, encoders: Encoders, tools: Sequence[ToolInfo]) -> None:
        self.model = TrainedModel(source, "history", encoders)
        card = self.model.card
        # Where the model reads the very vector that one of the service's tools measures, the film is not run again.
        same_weights = [tool.name for tool in tools if tool.digest == card.encoder_digests.get("image")]
        self._shared_tool = same_weights[0] if same_weights and not card.design.tuned else ""

    def of(self, study: Study) -> dict[str, SecondOpinion]:
        """By each label's key. There is none without an earlier report, since only such studies tested the model."""
        if not (study.history and (taken := study.history.study_time)):
            return {}
        film = study.measured.views[0]
        # The model was trained on the tool's usual crop.
        measurement = None if self._shared_tool in film.reframed else film.measurements.get(self._shared_tool)
        events = [TimelineEvent("image", 0, measurement.vector if measurement else study.used_images[0].radiograph)]
        for event in study.history.events:
            if event.kind == "report" and (age := event.time.age_at(taken, f"{event.field}.time")):
                events.append(TimelineEvent("text", -age.total_seconds() / 3600, event.text))
        view = self.model.design.view(tuple(events))
        reports = sum(event.modality == "text" for event in view)
        if len(events) == 1 or ("text" in self.model.design.inputs and not reports):
            return {}
        trials = self.model.card.trials
        return {
            name_key(label): SecondOpinion(probability=round(probability, 4), reports=reports, trial=trials[label])
            for label, probability in self.model.predict(view).items()
        }
