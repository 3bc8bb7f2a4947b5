"""One network's training, on Lightning."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm
from transformers import get_cosine_schedule_with_warmup

from magda.datasets.cases import POSITIVE, UNCERTAIN
from magda.errors import InputError
from magda.evaluation.metrics import ranking
from magda.timeline.cohorts.cohort import Example
from magda.timeline.model.batches import Batch, Lookup, collate
from magda.timeline.model.design import Design
from magda.timeline.model.network import Network

WARM_UP, CLIP, WEIGHT_DECAY = 0.1, 3.0, 0.01
# Timelines of like length are batched together, within this many batches, to save work on padding.
POOL = 8


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch_size: int
    lr: float
    encoder_lr: float
    balanced: bool
    augment: bool
    event_dropout: float
    chosen_by: str  # auroc or auprc, on the validation patients


def labels_of(examples: Sequence[Example]) -> NDArray[np.int64]:
    return np.array([list(example.case.labels.values()) for example in examples])


def predict(network: Network, examples: Sequence[Example], lookup: Lookup, batch_size: int) -> NDArray[np.float64]:
    order = np.argsort([len(example.timeline) for example in examples], kind="stable")
    probabilities = np.zeros((len(examples), len(network.design.labels)))
    for start in range(0, len(order), batch_size):
        rows = order[start : start + batch_size]
        batch = collate([examples[row].timeline for row in rows], network.design, lookup)
        probabilities[rows] = network.probabilities(batch).numpy()
    if not np.isfinite(probabilities).all():
        raise InputError("Training diverged. Lower --lr.")
    return probabilities


def parameter_groups(network: Network, recipe: Recipe) -> list[dict[str, Any]]:
    """`encoder_lr` is for the tuned encoders. Frozen ones have nothing to learn, so it goes to their projections."""
    readers = [reader for reader in network.modules() if getattr(reader, "modality", None) in network.design.encoders]
    parts = [reader.get_submodule("tower" if network.design.tuned else "projection") for reader in readers]
    of_encoders = [parameter for part in parts for parameter in part.parameters()]
    taken = {id(parameter) for parameter in of_encoders}
    rest = [parameter for parameter in network.parameters() if id(parameter) not in taken]
    return [{"params": rest, "lr": recipe.lr}, {"params": of_encoders, "lr": recipe.encoder_lr}]


class Learner(LightningModule):
    """`lookups` are for training and for prediction; they differ where images are augmented."""

    def __init__(
        self,
        network: Network,
        train: Sequence[Example],
        validation: Sequence[Example],
        lookups: tuple[Lookup, Lookup],
        recipe: Recipe,
        seed: int,
    ) -> None:
        super().__init__()
        self.network, self._recipe, self._seed = network, recipe, seed
        self._train, self._validation = train, validation
        self._training_lookup, self._prediction_lookup = lookups
        self._labels = labels_of(train)
        self._steps = len(self.batches(0))
        self._losses: list[float] = []
        self.epochs: list[dict[str, Any]] = []
        self._best: dict[str, Tensor] = {}

    def learn(self, checkpoint: Path, device: str, title: str) -> None:
        """Goes on from `checkpoint` if it is there, and leaves the network at its best epoch."""
        logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
        checkpointing = ModelCheckpoint(checkpoint.parent, checkpoint.stem, enable_version_counter=False)
        total = self._steps * self._recipe.epochs
        self._bar = tqdm(desc=title, total=total, mininterval=1, disable=None)
        with warnings.catch_warnings(action="ignore"), self._bar:
            trainer = Trainer(
                accelerator=device,
                devices=1,
                max_epochs=self._recipe.epochs,
                gradient_clip_val=CLIP,
                callbacks=[checkpointing],
                logger=False,
                enable_progress_bar=False,
                enable_model_summary=False,
            )
            resume_from = checkpoint if checkpoint.exists() else None
            trainer.fit(self, self._loader(device), ckpt_path=resume_from, weights_only=True)
        if self._best:
            self.network.load_state_dict(self._best)
        self.network.to(device)

    def batches(self, epoch: int) -> list[list[int]]:
        """With balanced sampling, every case of the rarer outcome is drawn as often as is needed to match the other."""
        random, size = np.random.default_rng([self._seed, epoch]), self._recipe.batch_size
        rows = np.arange(len(self._train))
        if self._recipe.balanced:
            outcomes = self._labels[:, 0]
            rare, common = sorted([rows[outcomes == 0], rows[outcomes == 1]], key=len)
            repeated = np.resize(random.permutation(rare), len(common))
            rows = np.concatenate([common, repeated])
        shuffled = random.permutation(rows).tolist()
        ordered = []
        for start in range(0, len(shuffled), POOL * size):
            pool = shuffled[start : start + POOL * size]
            ordered += sorted(pool, key=lambda row: len(self._train[row].timeline))
        batch_starts = random.permutation(range(0, len(ordered), size))
        return [ordered[start : start + size] for start in batch_starts]

    def _loader(self, device: str) -> DataLoader[Any]:
        # A GPU would otherwise wait for images to be decoded.
        workers = min(8, torch.get_num_threads()) if device == "cuda" and self.network.design.tuned else 0
        batches = _Batches(self._train, self.network.design, self._training_lookup, self._recipe.event_dropout)
        rows = _EpochRows(self, self._steps)
        generator = torch.Generator().manual_seed(self._seed)
        return DataLoader(batches, batch_size=None, sampler=rows, num_workers=workers, generator=generator)

    def configure_optimizers(self) -> Any:
        optimiser = torch.optim.AdamW(
            parameter_groups(self.network, self._recipe), weight_decay=WEIGHT_DECAY, fused=True
        )
        total = self._steps * self._recipe.epochs
        schedule = get_cosine_schedule_with_warmup(optimiser, int(WARM_UP * total), total)
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(self._seed * 100_003 + self.current_epoch)  # So that a resumed run draws the same.
        self.network.train()
        self._losses = []

    def training_step(self, given: tuple[Batch, Tensor]) -> Tensor:
        batch, labels = given
        # Balanced batches have even odds. The prior is added only to predict, which undoes the balancing.
        logits = self.network(batch) + (0 if self._recipe.balanced else self.network.prior)
        targets = (labels == POSITIVE).float().expand_as(logits)
        known = (labels != UNCERTAIN).float()
        loss = functional.binary_cross_entropy_with_logits(logits, targets, weight=known)
        self._losses.append(loss.item())
        self._bar.update(self.global_step + 1 - self._bar.n)
        return loss

    def on_train_epoch_end(self) -> None:
        score = None
        if self._validation:
            score = self._validation_score()
            if all(score > epoch["validation"] for epoch in self.epochs):
                self._best = {name: tensor.cpu().clone() for name, tensor in self.network.state_dict().items()}
        self.epochs.append(
            {
                "epoch": self.current_epoch + 1,
                "train_loss": fmean(self._losses),
                "train_loss_first_step": self._losses[0],
                "train_loss_first100": fmean(self._losses[:100]),
                "train_loss_last100": fmean(self._losses[-100:]),
                "validation": score,
            }
        )

    def _validation_score(self) -> float:
        probabilities = predict(self.network, self._validation, self._prediction_lookup, self._recipe.batch_size)
        by_label = []
        for truth, scores in zip(labels_of(self._validation).T, probabilities.T, strict=True):
            known = truth != UNCERTAIN
            by_label.append(ranking(truth[known], scores[known]))
        auroc, auprc = np.nanmean(by_label, 0)
        return float({"auroc": auroc, "auprc": auprc}[self._recipe.chosen_by])

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["magda"] = self.epochs, self._best

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.epochs, self._best = checkpoint["magda"]


@dataclass(frozen=True)
class _Batches(Dataset[tuple[Batch, Tensor]]):
    examples: Sequence[Example]
    design: Design
    lookup: Lookup
    dropout: float

    def __getitem__(self, rows: list[int]) -> tuple[Batch, Tensor]:
        chosen = [self.examples[row] for row in rows]
        batch = collate([example.timeline for example in chosen], self.design, self.lookup, self.dropout)
        return batch, torch.tensor(labels_of(chosen))


@dataclass(frozen=True)
class _EpochRows:
    learner: Learner
    steps: int

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[list[int]]:
        yield from self.learner.batches(len(self.learner.epochs))
