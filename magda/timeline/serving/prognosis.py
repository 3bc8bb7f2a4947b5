"""The mortality model's answer for one stay."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from magda import __version__
from magda.errors import InputError
from magda.guidelines.model import name_key
from magda.history.events import History
from magda.history.labs import converted, lab_key
from magda.history.times import HINT, Moment
from magda.imaging.study import StudyImage
from magda.reporting.report import FEW_POSITIVES, Prognosis
from magda.study import taken_at
from magda.timeline.model.encoders import Encoders
from magda.timeline.model.events import Modality, TimelineEvent, panels
from magda.timeline.model.saved import TrainedModel

MODALITY_NAMES: dict[Modality, str] = {"image": "images", "text": "notes", "labs": "lab panels"}
BLOOD = {"blood", "serum", "plasma"}


class Prognoses:
    def __init__(self, source: Path, encoders: Encoders) -> None:
        self.model = TrainedModel(source, "mortality", encoders)
        self._design = self.model.design
        self._labs = {name_key(name): name for name in self._design.labs}

    def of(self, admitted: Moment, history: History, films: Sequence[StudyImage], times: Sequence[Moment]) -> Prognosis:
        if admitted.whole_day:
            raise InputError(f"admission_time: the time of day is needed too. {HINT}")
        ignored: Counter[str] = Counter()
        events = self._records(admitted, history, ignored) + self._images(admitted, films, times, ignored)
        view = self._design.view(tuple(events))
        if not view:
            reads = " or ".join(MODALITY_NAMES[modality] for modality in self._design.inputs)
            labs = f" Its labs are: {', '.join(self._design.labs)}." if self._labs else ""
            raise InputError(
                f"There is nothing to go on. The model reads {reads} from the first "
                f"{self._design.window_hours:g} hours after admission_time.{labs}"
            )
        ignored["beyond the latest that the model reads"] = len(events) - len(view)
        ((label, risk),) = self.model.predict(view).items()
        trial = self.model.card.trials[label]
        notices = [
            f"The risk holds for a patient still in hospital {self._design.window_hours:g} hours after admission."
        ]
        if trial.positives < FEW_POSITIVES:
            notices.insert(0, f"UNPROVEN: the model was tested on only {trial.positives} deaths.")
        notices += [f"Ignored as {why}: {count}." for why, count in ignored.items() if count]
        counts = Counter(event.modality for event in view)
        return Prognosis(
            risk=round(risk, 4),
            window_hours=self._design.window_hours,
            used={MODALITY_NAMES[modality]: counts[modality] for modality in self._design.inputs},
            trial=trial,
            notices=notices,
            magda=__version__,
            model_digest=self.model.digest,
        )

    def _records(self, admitted: Moment, history: History, ignored: Counter[str]) -> list[TimelineEvent]:
        notes, results = [], []
        ignored["undated or unreadable"] += len(history.unread)
        for event in history.events:
            if history.exported and event.time.whole_day:
                ignored["without a time of day"] += 1
                continue
            hours = self._hours(event.time, admitted, f"{event.field}.time")
            if hours is None:
                ignored["outside the window"] += 1
            elif event.kind != "lab" and "text" in self._design.inputs and event.text.strip():
                notes.append(TimelineEvent("text", hours, event.text))
            elif event.kind == "lab" and event.value is not None and (name := self._lab_named(event.name)):
                unit = self._design.labs[name]
                value = converted(event.value, event.unit, unit, name)
                if value is None:
                    raise InputError(f"{event.field}.unit: the model needs {name} in '{unit}'.")
                results.append((hours, name, value))
            else:
                ignored["not something that the model reads"] += 1
        return notes + panels(results)

    def _lab_named(self, name: str) -> str | None:
        """A longer name counts only if it is of blood: "Sodium, Urine" is not the model's sodium."""
        key = name_key(name)
        if key in self._labs:
            return self._labs[key]
        return self._labs.get(lab_key(name)) if BLOOD & set(key.split()) else None

    def _images(
        self, admitted: Moment, films: Sequence[StudyImage], times: Sequence[Moment], ignored: Counter[str]
    ) -> list[TimelineEvent]:
        if times and len(times) != len(films):
            raise InputError(f"There are {len(films)} images but {len(times)} of image_time. Give one for each.")
        events = []
        for film in films:
            time = times[film.number - 1] if times else taken_at(film.radiograph)
            if not time:
                raise InputError(f"Image {film.number} does not say when it was taken. Give image_time for each image.")
            if not film.used:
                ignored["not a frontal chest film"] += 1
            elif (hours := self._hours(time, admitted, f"Image {film.number}")) is None:
                ignored["outside the window"] += 1
            elif "image" in self._design.inputs:
                events.append(TimelineEvent("image", hours, film.radiograph))
            else:
                ignored["not something that the model reads"] += 1
        return events

    def _hours(self, time: Moment, admitted: Moment, field: str) -> float | None:
        earliest, latest = time.hours_since(admitted, field)
        if latest < 0 or earliest >= self._design.window_hours:
            return None
        if time.whole_day:
            raise InputError(f"{field}: the time of day is needed, to place it in the window. {HINT}")
        return earliest
