"""Which films `compact` learns from, and what it is to say of each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from magda.datasets import Case, nih, read_dataset
from magda.datasets.cases import NEGATIVE, POSITIVE
from magda.datasets.nih_splits import patient_of
from magda.errors import InputError
from magda.tables import Row

# After the labels. Only the first is used later: the others teach the network what varies among healthy chests.
EXTRAS = ("any finding", "AP view", "male", "age / 100")
OUTPUTS = len(nih.LABELS) + len(EXTRAS)
ANY_FINDING = len(nih.LABELS)
SURE = 0.95  # NIH's labels were mined from reports, and some are wrong.
NORMAL_SHARE = 0.5  # Normal films teach less, so an epoch shows only some.
OTHER_SET_SHARE = 0.4


@dataclass(frozen=True)
class Labelled:
    image: Path
    patient: str
    targets: NDArray[np.float64]  # (OUTPUTS,), NaN where unknown
    share: float  # the chance that an epoch shows it


def labelled_films(root: Path, more: Sequence[Path], split: str) -> list[Labelled]:
    """NIH's films, and those of `more`. An NIH film has NIH's labels wherever it comes from."""
    rows = nih.entries(root)
    by_patient = defaultdict(list)
    for name, row in rows.items():
        by_patient[patient_of(name)].append(row)
    dataset = nih.read(root, split)
    films = {}
    for case in [*dataset.cases, *_cases_in(more, split)]:
        image = case.images[0]
        if image.stem not in rows:
            films[str(image)] = _with_own_labels(case)
        elif patient_of(image.stem) in dataset.other_patients:
            raise InputError(f"{image} is in a {split} split, but NIH has its patient in another.")
        else:
            films[image.stem] = _with_nih_labels(image, rows[image.stem], by_patient[patient_of(image.stem)])
    if missing := [film.image for film in films.values() if not film.image.is_file()]:
        raise InputError(f"{len(missing)} of {len(films)} images are missing, such as {missing[0]}. Unpack them all.")
    return list(films.values())


def _cases_in(folders: Sequence[Path], split: str) -> Iterator[Case]:
    for folder in folders:
        dataset = read_dataset(folder, split)
        if dataset.split == split or split == "train":  # A table without splits is all for training.
            yield from dataset.cases


def _with_nih_labels(image: Path, row: Row, studies: Sequence[Row]) -> Labelled:
    own = np.array(list(nih.labels_in(row).values()))
    softened = np.maximum(SURE * own, 0.5 * _nearby_rates(row, studies))
    is_male = row.word("Patient Gender", "Patient Sex") == "m"
    extras = own.any(), row.word("View Position") == "ap", is_male, (row.number("Patient Age") or 0) / 100
    targets = np.array([*softened, *extras]).clip(0, 1)
    return Labelled(image, patient_of(image.stem), targets, 1.0 if own.any() else NORMAL_SHARE)


def _nearby_rates(row: Row, studies: Sequence[Row]) -> NDArray[np.float64]:
    """How often each label occurs in the same patient's neighbouring studies.

    Reports often leave out what has not changed, so these fill in labels that the text mining missed.
    """
    distance = np.abs([int(study.get("Follow-up #")) - int(row.get("Follow-up #")) for study in studies])
    weights = np.where(distance > 0, 0.75 ** (distance - 1.0), 0)
    labels = [list(nih.labels_in(study).values()) for study in studies]
    return np.asarray(weights @ labels / (weights.sum() + 0.5))


def _with_own_labels(case: Case) -> Labelled:
    """A film with no positive label is taken as normal. A sick one's other labels are unknown."""
    targets = np.full(OUTPUTS, np.nan)
    known = _known_labels(case.labels)
    is_sick = POSITIVE in case.labels.values()
    if not is_sick and set(case.labels.values()) == {NEGATIVE}:
        targets[: ANY_FINDING + 1] = 0
    elif is_sick:
        targets[list(known)] = [SURE * label for label in known.values()]
        targets[ANY_FINDING] = 1
    return Labelled(case.images[0], f"{case.images[0].parent.name}/{case.patient}", targets, OTHER_SET_SHARE)


def _known_labels(labels: Mapping[str, int]) -> dict[int, int]:
    """By the label's place among the outputs."""
    known = {label: value for label, value in labels.items() if value in (POSITIVE, NEGATIVE)}
    return {nih.LABELS.index(label): value for label, value in known.items() if label in nih.LABELS}
