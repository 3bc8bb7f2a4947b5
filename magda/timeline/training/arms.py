"""The arms of an experiment: the model that was asked for, what it is compared with, and its ablations."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from magda.errors import InputError, explain
from magda.timeline.cohorts.cohort import Example
from magda.timeline.model.design import Design, Fusion, TimeEncoding
from magda.timeline.model.events import Modality

WORDS: dict[str, dict[Modality, str]] = {
    "history": {"image": "image", "text": "reports"},
    "mortality": {"labs": "labs", "text": "notes", "image": "cxr", "presence": "presence"},
}
ABLATIONS: dict[str, list[dict[str, Any]]] = {
    "fusion": [{"fusion": fusion} for fusion in get_args(Fusion)],
    "time": [{"time_encoding": encoding} for encoding in get_args(TimeEncoding)],
    "pooling": [{"pooling": "mean", "time_encoding": "none"}],
    "count": [{"max_events": count} for count in (1, 3, 10)],
    "age": [{"max_age_days": days} for days in (7, 30, 365)],
    "sections": [{"sections": sections} for sections in ("impression", "findings", "both")],
}


def design_of(**fields: Any) -> Design:
    try:
        design = Design(**fields)
    except ValidationError as error:
        raise InputError(f"These options cannot be honoured together: {explain(error)}.") from None
    encoders = {modality: spec for modality, spec in design.encoders.items() if modality in design.inputs}
    labs = design.labs if "labs" in design.inputs else {}
    return design.model_copy(update={"encoders": encoders, "labs": labs, "tuned": design.tuned and bool(encoders)})


class Arm(BaseModel):
    model_config = ConfigDict(frozen=True)

    design: Design
    required: tuple[Modality, ...] = ()  # only cases that have each of these
    logistic: bool = False
    varies: str | None = None  # for an ablation, the arm that it is compared with

    @property
    def name(self) -> str:
        """The task and the model, as the run's folder has them."""
        design, words = self.design, WORDS[self.design.task]
        task = f"{design.task}-{'+'.join(words[modality] for modality in design.inputs)}"
        task += "".join(f"-with-{words[modality]}" for modality in self.required)
        backbone = design.backbone if design.pooling == "transformer" else "mean"
        model: list[str] = ["logistic"] if self.logistic else [backbone, design.fusion, design.time_encoding]
        if design.task == "history" and "text" in design.inputs:
            if design.sections != "impression":
                model.append(design.sections)
            if design.max_events != 50:
                model.append(f"last{design.max_events}")
            if design.max_age_days:
                model.append(f"{design.max_age_days:g}days")
        return f"{task}_{'-'.join(model)}"

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update={"design": design_of(**self.design.model_dump() | changes)})

    def reading(self, *inputs: Modality) -> Self:
        fusion = "vilt" if len(inputs) == 1 else self.design.fusion
        return self.changed(inputs=inputs, fusion=fusion)

    def examples(self, everyone: Sequence[Example]) -> list[Example]:
        """Its cohort, with only the events that it reads."""
        needs = self.design.model_copy(update={"inputs": self.required})
        # Having no note or no earlier report is itself something to learn from, where that is all an arm reads.
        may_be_empty = self.design.task == "history" or self.design.inputs == ("presence",)
        chosen = []
        for example in everyone:
            if self.required:
                present = {event.modality for event in needs.view(example.timeline)}
                if present != set(self.required):
                    continue
            view = self.design.view(example.timeline)
            if view or may_be_empty:
                chosen.append(Example(example.case, view))
        return chosen


def history_arms(main: Arm, baselines: bool, ablations: Collection[str]) -> list[Arm]:
    arms = [main]
    if baselines:
        alone = [main.reading(modality) for modality in main.design.inputs]
        arms += alone
        for arm in (alone[0], main):
            frozen = arm.changed(tuned=False)
            arms.append(frozen.model_copy(update={"logistic": True}))
    for name, changes in ABLATIONS.items():
        if name in ablations:
            for change in changes:
                variant = main.changed(**change)
                arms.append(variant.model_copy(update={"varies": main.name}))
    return _without_repeats(arms)


def mortality_arms(asked: Sequence[Arm], controls: bool) -> list[Arm]:
    arms = list(asked)
    if controls:
        for arm in asked:
            arms += _note_controls(arm)
    return _without_repeats(arms)


def _note_controls(arm: Arm) -> Iterator[Arm]:
    """Do the notes help by what they say, or only by being there?"""
    if "text" not in arm.design.inputs or "text" in arm.required:
        return
    rest = [modality for modality in arm.design.inputs if modality != "text"]
    if not rest:
        yield arm.reading("presence")
        return
    without_notes = arm.reading(*rest)
    yield without_notes
    yield arm.reading(*rest, "presence")
    yield arm.reading("presence")
    only_stays_with_notes = {"required": (*arm.required, "text")}
    yield arm.model_copy(update=only_stays_with_notes)
    yield without_notes.model_copy(update=only_stays_with_notes)


def _without_repeats(arms: list[Arm]) -> list[Arm]:
    by_name: dict[str, Arm] = {}
    for arm in arms:
        by_name.setdefault(arm.name, arm)
    return list(by_name.values())
