"""The steps from labelled films to `compact.npz`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from sklearn.metrics import roc_auc_score

from magda.errors import InputError
from magda.hub import DINOV2_BASE
from magda.tools.anatomy import AnatomyTool
from magda.tools.compact.network import CompactNetwork, OneLook
from magda.tools.compact.tool import WEIGHTS, fetch_backbone
from magda.tools.compact.weights import load_tuned, save_changes
from magda.tools.protocol import ToolContext
from magda.training.compact.examples import Examples, read_examples
from magda.training.compact.student import distil
from magda.training.compact.targets import ANY_FINDING, OUTPUTS, labelled_films
from magda.training.compact.teachers import teach, untaught
from magda.training.compact.tuning import BATCH, Schedule
from magda.training.compact.views import plain_views
from magda.training.precision import low_precision

SIDE = 308  # of the films that the tool gives the network
LABEL_RATE = 3e-5  # With so few films, a higher one loses what the backbone knows.
STUDENT_RATE = 1e-4
STUDENT_EPOCHS = 10  # for each of a teacher's: a teacher's scores of altered films never run out, as labels do
# A trained network needs only small steps in its last blocks, which a CPU can afford.
GOING_ON = Schedule(steps=0, rate=1.5e-5, batch=8, head_rate=3e-4, frozen=7)


@dataclass(frozen=True)
class Recipe:
    epochs: int
    teachers: int = 0  # With none, the small network learns from the labels itself.
    start: Path | None = None  # the folder of a trained `compact`


def train_compact(context: ToolContext, data: Path, more: Sequence[Path], out: Path, recipe: Recipe) -> float | None:
    """Write the weights into `out`, resuming from the checkpoints there. Returns the validation macro AUROC."""
    device = "cuda" if context.hardware.uses_cuda() else "cpu"
    backbone = fetch_backbone(context.hub)
    network = (_trained(backbone, recipe.start) if recipe.start else untaught(backbone)).to(device)
    outline = AnatomyTool(context).measure
    train = read_examples(data, labelled_films(data, more, "train"), outline).to(device)
    validation = read_examples(data, labelled_films(data, (), "val"), outline).to(device)
    schedule = GOING_ON if recipe.start and not recipe.teachers else Schedule(0, LABEL_RATE)
    schedule = replace(schedule, steps=recipe.epochs * math.ceil(train.shares.sum() / schedule.batch))
    out.mkdir(parents=True, exist_ok=True)
    if recipe.teachers:
        teachers = _teachers(fetch_backbone(context.hub, DINOV2_BASE), train, recipe.teachers, schedule, out)
        distil(
            network, teachers, train, Schedule(STUDENT_EPOCHS * schedule.steps, STUDENT_RATE, 0.9), out / "student.pt"
        )
    else:
        teach(network, train, train.shares > 0, schedule, out / "alone.pt", SIDE)
    save_changes(network.state_dict(), CompactNetwork(backbone, OUTPUTS).state_dict(), SIDE, out / WEIGHTS)
    return validate(network, validation)


def _trained(backbone: Path, folder: Path) -> CompactNetwork:
    """Format 1's two networks were tuned gently from one backbone, so the mean of their weights serves as one."""
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{folder} lacks {WEIGHTS}. Give the folder that `magda train compact` wrote.")
    states = [part.state_dict() for part in load_tuned(backbone, folder / WEIGHTS).children()]
    network = CompactNetwork(backbone, OUTPUTS)
    network.load_state_dict({name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]})
    return network


def _teachers(backbone: Path, train: Examples, count: int, schedule: Schedule, out: Path) -> list[CompactNetwork]:
    """Each is kept from one share of the patients."""
    folds = train.folds(count)
    if count == 1 or len(folds.unique()) < count:
        raise InputError("Each teacher is kept from some of the patients, so give 0, or from 2 to as many as those.")
    teachers = []
    for fold in range(count):
        teacher = untaught(backbone).to(train.films.device)
        teach(teacher, train, folds != fold, schedule, out / f"teacher-{fold + 1}-of-{count}.pt")
        teachers.append(teacher)
    return teachers


@torch.no_grad()
def validate(network: CompactNetwork, examples: Examples) -> float | None:
    """None if no disease is both present and absent among the examples."""
    positive = examples.targets[:, :ANY_FINDING].cpu() > 0.5
    has_both_outcomes = positive.any(0) & ~positive.all(0)
    if not has_both_outcomes.any():
        return None
    with low_precision(examples.films):
        batches = torch.arange(len(examples)).split(BATCH)
        logits = torch.cat([OneLook(network)(plain_views(examples[rows], SIDE))[0].cpu() for rows in batches])
    return float(roc_auc_score(positive[:, has_both_outcomes], logits[:, :ANY_FINDING][:, has_both_outcomes]))
