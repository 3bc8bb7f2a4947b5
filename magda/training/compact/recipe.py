"""The steps from labelled films to `compact.npz`."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from sklearn.metrics import roc_auc_score

from magda.errors import InputError
from magda.hub import DINOV2_BASE
from magda.tools.anatomy import AnatomyTool
from magda.tools.compact.network import CompactNetwork, OneLook
from magda.tools.compact.tool import WEIGHTS, fetch_backbone
from magda.tools.compact.weights import save_changes
from magda.tools.protocol import ToolContext
from magda.training.compact.examples import Examples, read_examples
from magda.training.compact.student import distil
from magda.training.compact.targets import ANY_FINDING, OUTPUTS, labelled_films
from magda.training.compact.teachers import teach
from magda.training.compact.tuning import BATCH, Schedule
from magda.training.compact.views import plain_views

SIDE = 336  # of the films that the tool gives the network
LABEL_RATE = 3e-5  # With so few films, a higher one loses what the backbone knows.
STUDENT_RATE = 1e-4
STUDENT_EPOCHS = 6  # for each of a teacher's: a teacher's scores of altered films never run out, as labels do


def train_compact(
    context: ToolContext, data: Path, more: Sequence[Path], out: Path, epochs: int, teachers: int
) -> float | None:
    """Write the weights into `out`, resuming from the checkpoints there. Returns the validation macro AUROC.

    With no teachers, the small network learns from the labels itself.
    """
    device = "cuda" if context.hardware.uses_cuda() else "cpu"
    outline = AnatomyTool(context).measure
    train = read_examples(data, labelled_films(data, more, "train"), outline).to(device)
    validation = read_examples(data, labelled_films(data, (), "val"), outline).to(device)
    network = CompactNetwork(fetch_backbone(context.hub), OUTPUTS)
    start = {name: weight.clone() for name, weight in network.state_dict().items()}
    steps = epochs * math.ceil(train.shares.sum() / BATCH)
    out.mkdir(parents=True, exist_ok=True)
    network.to(device)
    if teachers:
        taught = _teachers(fetch_backbone(context.hub, DINOV2_BASE), train, teachers, steps, out)
        distil(network, taught, train, Schedule(STUDENT_EPOCHS * steps, STUDENT_RATE, 0.9), out / "student.pt")
    else:
        teach(network, train, train.shares > 0, Schedule(steps, LABEL_RATE), out / "alone.pt")
    save_changes(network.state_dict(), start, SIDE, out / WEIGHTS)
    return validate(network, validation)


def _teachers(backbone: Path, train: Examples, count: int, steps: int, out: Path) -> list[CompactNetwork]:
    """Each is kept from one share of the patients."""
    folds = train.patients % count
    if count == 1 or len(folds.unique()) < count:
        raise InputError("Each teacher is kept from some of the patients, so give 0, or from 2 to as many as those.")
    teachers = []
    for fold in range(count):
        teacher = CompactNetwork(backbone, OUTPUTS).to(train.films.device)
        teach(teacher, train, folds != fold, Schedule(steps, LABEL_RATE), out / f"teacher-{fold + 1}-of-{count}.pt")
        teachers.append(teacher)
    return teachers


@torch.no_grad()
def validate(network: CompactNetwork, examples: Examples) -> float | None:
    """None if no disease is both present and absent among the examples."""
    positive = examples.targets[:, :ANY_FINDING].cpu() > 0.5
    has_both_outcomes = positive.any(0) & ~positive.all(0)
    if not has_both_outcomes.any():
        return None
    with torch.autocast(examples.films.device.type, torch.bfloat16):
        batches = torch.arange(len(examples)).split(BATCH)
        logits = torch.cat([OneLook(network)(plain_views(examples[rows], SIDE))[0].cpu() for rows in batches])
    return float(roc_auc_score(positive[:, has_both_outcomes], logits[:, :ANY_FINDING][:, has_both_outcomes]))
