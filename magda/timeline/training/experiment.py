"""Train each arm with each seed, in a folder of its own. The same call goes on where it was stopped."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from magda.datasets.cases import NEGATIVE, POSITIVE, UNCERTAIN
from magda.errors import InputError
from magda.evaluation.journal import check_outside
from magda.evaluation.run import CONFIG, FORMAT, PREDICTIONS, Prediction, claim, code_identity
from magda.imaging.gate import Gate
from magda.settings import Settings
from magda.storage import digest, write_atomically
from magda.timeline.cohorts.cohort import Cohort, Example
from magda.timeline.cohorts.splits import Fold, Split
from magda.timeline.model.batches import Lookup, value_of
from magda.timeline.model.design import Design
from magda.timeline.model.encoders import Encoders
from magda.timeline.model.network import Network, Reader
from magda.timeline.model.saved import MODEL, Card, save_model
from magda.timeline.training.arms import WORDS, Arm
from magda.timeline.training.curves import write_curves
from magda.timeline.training.features import Features, for_tuning
from magda.timeline.training.learner import Learner, Recipe, labels_of, predict
from magda.timeline.training.logistic import logistic_probabilities
from magda.timeline.training.statistics import note_availability, trials_of
from magda.tools.protocol import ToolContext

MOST_VECTORS = 50_000  # enough to standardise by


class Experiment:
    def __init__(self, cohort: Cohort, split: Split, recipe: Recipe, out: Path, settings: Settings) -> None:
        for root in cohort.roots:
            check_outside(out, root)
        for path in out.glob(f"*/{CONFIG}"):
            if json.loads(path.read_bytes()).get("split_sha256") != split.digest:
                raise InputError(f"{out} holds runs on another split, which cannot be paired. Choose another --out.")
        self._cohort, self._split, self._recipe, self._out = cohort, split, recipe, out
        context = ToolContext.from_settings(settings)
        self._encoders = Encoders(context)
        self._features = Features(out / "vectors", Gate(context.disk_cache), settings.workers)

    def run(self, arms: Sequence[Arm], seeds: int) -> None:
        for arm in arms:  # Whatever cannot work stops the run before anything is embedded or trained.
            self._check(arm, arm.examples(self._cohort.examples))
            self._encoders.of(arm.design)
        image_designs = [arm.design for arm in arms if "image" in arm.design.encoders]
        if image_designs:
            design = image_designs[0]
            encoder = self._encoders.image(design.encoders["image"])
            self._cohort = self._features.with_images(self._cohort, encoder, needs_one=design.task == "history")
        for arm in arms:
            examples = arm.examples(self._cohort.examples)
            self._check(arm, examples)
            if spec := arm.design.encoders.get("text"):
                self._features.add_texts(examples, self._encoders.text(spec))
            config = self._describe(arm, examples)
            for seed in range(1 if arm.logistic else seeds):  # A logistic regression draws nothing.
                folder = self._out / f"{arm.name}_seed{seed}"
                with claim(folder, config | {"seed": seed}) as (_, done):
                    if not done:
                        self._train(arm, examples, seed, folder)

    def _check(self, arm: Arm, examples: list[Example]) -> None:
        for fold in self._split.folds():
            train, validation, _ = _parts(examples, fold)
            needed = {"training": train}
            if fold.validation:
                needed["validation"] = validation
            for name, part in needed.items():
                if not _has_both_outcomes(part):
                    raise InputError(f"{arm.name}: its {len(part)} {name} cases do not hold both outcomes.")
            seen = {event.modality for example in train for event in example.timeline}
            if lacking := [WORDS[arm.design.task][modality] for modality in arm.design.inputs if modality not in seen]:
                raise InputError(f"{arm.name}: no training case has {lacking[0]} that it may read.")
        if not any(self._scored(arm, _parts(examples, fold).held_out) for fold in self._split.folds()):
            raise InputError(f"{arm.name}: the {self._split.evaluated} split has no case to score.")

    def _scored(self, arm: Arm, examples: list[Example]) -> list[Example]:
        """A history model is judged on studies that have an earlier report, whatever the arm reads of it."""
        if arm.design.task != "history":
            return examples
        with_reports = {
            example.case.id
            for example in self._cohort.examples
            if any(event.modality == "text" for event in example.timeline)
        }
        return [example for example in examples if example.case.id in with_reports]

    def _describe(self, arm: Arm, examples: list[Example]) -> dict[str, Any]:
        contents = [_example_digest(example) for example in examples]
        train, validation, _ = _parts(examples, self._split.folds()[-1])
        encoders = self._encoders.digests(arm.design)
        recipe = replace(self._recipe, augment=self._recipe.augment and "image" in arm.design.encoders)
        config: dict[str, Any] = {
            "format": FORMAT,
            **code_identity(),
            "split_mode": self._split.mode,
            "eval_split": self._split.evaluated,
            "split_sha256": self._split.digest,
            "device": self._encoders.device,
            "n_train": len(train),
            "n_validation": len(validation),
            "left_out": {why: count for why, count in self._cohort.left_out.items() if count},
            "data": {"kind": self._cohort.kind, "split": self._split.evaluated, "sha256": digest(contents)},
            "settings": {"arm": arm.model_dump(mode="json"), "recipe": asdict(recipe), "encoder_digests": encoders},
        }
        if arm.design.task == "mortality" and "text" in arm.design.inputs and "text" not in arm.required:
            config["note_availability"] = note_availability(train)
        return config

    def _train(self, arm: Arm, examples: list[Example], seed: int, folder: Path) -> None:
        predictions, curves, network = [], {}, None
        scores: Any
        for fold in self._split.folds():
            train, validation, held_out = _parts(examples, fold)
            held_out = self._scored(arm, held_out)
            if arm.logistic:
                scores = logistic_probabilities(train, validation, held_out, self._features.frozen) if held_out else []
            else:
                network = self._network(arm.design, train, seed)
                training_lookup, prediction_lookup = self._lookups(arm.design)
                learner = Learner(network, train, validation, (training_lookup, prediction_lookup), self._recipe, seed)
                learner.learn(folder / f"{fold.name}.ckpt", self._encoders.device, f"{folder.name}, {fold.name}")
                scores = predict(network, held_out, prediction_lookup, self._recipe.batch_size)
                curves[fold.name] = learner.epochs
            predictions += [_prediction(example, row) for example, row in zip(held_out, scores, strict=True)]
        if network:
            write_curves(folder, curves, self._recipe.chosen_by)
            digests = self._encoders.digests(arm.design)
            card = Card(design=arm.design, sizes=network.sizes, encoder_digests=digests, trials=trials_of(predictions))
            save_model(folder / MODEL, network, card)
        # Written last and whole: it marks the run as finished.
        lines = [prediction.model_dump_json() + "\n" for prediction in predictions]
        write_atomically(folder / PREDICTIONS, "".join(lines))
        for checkpoint in folder.glob("*.ckpt"):
            checkpoint.unlink()

    def _lookups(self, design: Design) -> tuple[Lookup, Lookup]:
        """For training and for prediction."""
        if not design.tuned:
            return self._features.frozen, self._features.frozen
        encoder = self._encoders.of(design).get("image")
        return for_tuning(encoder, self._recipe.augment), for_tuning(encoder, augment=False)

    def _network(self, design: Design, train: list[Example], seed: int) -> Network:
        """A new network, standardised to the training cases alone."""
        values = {}
        for modality in design.inputs:
            events = [event for example in train for event in example.timeline if event.modality == modality]
            step = len(events) // MOST_VECTORS + 1 if modality in design.encoders else 1
            values[modality] = np.stack([value_of(event, design, self._features.frozen) for event in events[::step]])
        torch.manual_seed(seed)
        sizes = {modality: vectors.shape[1] for modality, vectors in values.items()}
        network = Network(design, sizes, self._encoders.of(design))
        for reader in network.readers:
            assert isinstance(reader, Reader)
            reader.standardise_to(torch.from_numpy(values[reader.modality]))
        labels = labels_of(train)
        rates = ((labels == POSITIVE).sum(0) + 0.5) / ((labels != UNCERTAIN).sum(0) + 1)
        network.prior.copy_(torch.from_numpy(rates).logit())
        return network


class _Parts(NamedTuple):
    train: list[Example]
    validation: list[Example]
    held_out: list[Example]


def _parts(examples: list[Example], fold: Fold) -> _Parts:
    def examples_of(patients: frozenset[str]) -> list[Example]:
        return [example for example in examples if example.case.patient in patients]

    return _Parts(examples_of(fold.train), examples_of(fold.validation), examples_of(fold.held_out))


def _has_both_outcomes(examples: list[Example]) -> bool:
    """Whether some label has both a positive and a negative case."""
    return any(POSITIVE in column and NEGATIVE in column for column in labels_of(examples).T)


def _example_digest(example: Example) -> str:
    events = []
    for modality, hours, content in example.timeline:
        if isinstance(content, Path):
            content = content.name, content.stat().st_size
        events.append((modality, hours, content))
    return digest([example.case.id, example.case.labels, events])


def _prediction(example: Example, scores: NDArray[np.float64]) -> Prediction:
    """These models have no thresholds, and so give no verdicts."""
    labels = example.case.labels
    rounded = {label: float(f"{score:.7g}") for label, score in zip(labels, scores, strict=True)}
    return Prediction.of(example.case, scores=rounded, verdicts=dict.fromkeys(labels, "undetermined"))
