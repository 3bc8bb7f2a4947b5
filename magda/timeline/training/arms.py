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
    "fusion": [{"fusion": each} for each in get_args(Fusion)],
    "time": [{"time_encoding": each} for each in get_args(TimeEncoding)],
    "pooling": [{"pooling": "mean", "time_encoding": "none"}],
    "count": [{"max_events": count} for count in (1, 3, 10)],
    "age": [{"max_age_days": days} for days in (7, 30, 365)],
    "sections": [{"sections": each} for each in ("impression", "findings", "both")],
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
        task = f"{design.task}-{'+'.join(words[each] for each in design.inputs)}"
        task += "".join(f"-with-{words[each]}" for each in self.required)
        model = [design.backbone if design.pooling == "transformer" else "mean", design.fusion, design.time_encoding]
        model = ["logistic"] if self.logistic else model
        if design.task == "history" and "text" in design.inputs:
            model += [design.sections] * (design.sections != "impression")
            model += [f"last{design.max_events}"] * (design.max_events != 50)
            model += [f"{design.max_age_days:g}days"] if design.max_age_days else []
        return f"{task}_{'-'.join(model)}"

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update={"design": design_of(**self.design.model_dump() | changes)})

    def reading(self, *inputs: Modality) -> Self:
        return self.changed(inputs=inputs, **({"fusion": "vilt"} if len(inputs) == 1 else {}))

    def examples(self, everyone: Sequence[Example]) -> list[Example]:
        """Its cohort, with only the events that it reads."""
        needs = self.design.model_copy(update={"inputs": self.required})
        chosen = []
        for each in everyone:
            view = self.design.view(each.timeline)
            complete = not self.required or set(self.required) == {e.modality for e in needs.view(each.timeline)}
            # Having no note or no earlier report is itself something to learn from, where that is all an arm reads.
            if complete and (view or self.design.task == "history" or self.design.inputs == ("presence",)):
                chosen.append(Example(each.case, view))
        return chosen


def history_arms(main: Arm, baselines: bool, ablations: Collection[str]) -> list[Arm]:
    arms = [main]
    if baselines:
        alone = [main.reading(each) for each in main.design.inputs]
        plain = [each.changed(tuned=False) for each in (alone[0], main)]
        arms += [*alone, *(each.model_copy(update={"logistic": True}) for each in plain)]
    variants = (main.changed(**change) for name in ABLATIONS if name in ablations for change in ABLATIONS[name])
    return _each_once([*arms, *(each.model_copy(update={"varies": main.name}) for each in variants)])


def mortality_arms(asked: Sequence[Arm], controls: bool) -> list[Arm]:
    return _each_once([*asked, *(each for arm in asked if controls for each in _note_controls(arm))])


def _note_controls(arm: Arm) -> Iterator[Arm]:
    """Do the notes help by what they say, or only by being there?"""
    if "text" not in arm.design.inputs or "text" in arm.required:
        return
    if rest := [each for each in arm.design.inputs if each != "text"]:
        yield from (arm.reading(*rest), arm.reading(*rest, "presence"))
    yield arm.reading("presence")
    for each in (arm, arm.reading(*rest)) if rest else ():
        yield each.model_copy(update={"required": (*arm.required, "text")})


def _each_once(arms: list[Arm]) -> list[Arm]:
    return [next(arm for arm in arms if arm.name == name) for name in dict.fromkeys(arm.name for arm in arms)]
