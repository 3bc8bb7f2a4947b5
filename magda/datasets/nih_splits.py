"""Which of NIH's images train, choose and test. NIH ships train_val_list.txt and test_list.txt."""

import re
from pathlib import Path, PureWindowsPath

from magda.datasets.cases import MissingSplitError
from magda.storage import decode_text, digest

LISTS = ("train", "val", "train_val", "test")
# With NIH's test list at about a fifth, that makes the 70/10/20 of Wang et al.
PATIENTS_FOR_EACH_IN_VAL = 8


def patient_of(name: str) -> str:
    return name.partition("_")[0]


def image_name(file: str) -> str:
    """Without its folder and its ending."""
    return PureWindowsPath(file.lower()).stem


def read_splits(root: Path, needed: str) -> dict[str, list[str]]:
    """The images of each split that there is. A site's own train_list.txt and val_list.txt come first."""
    splits = {name: _names(path) for name in LISTS if (path := root / f"{name}_list.txt").exists()}
    if both := splits.pop("train_val", None):
        if "train" not in splits and "val" not in splits:
            splits["val"] = _drawn_for_validation(both)
        for name, other in (("train", "val"), ("val", "train")):
            if name not in splits:
                taken = set(map(patient_of, splits[other]))
                splits[name] = [image for image in both if patient_of(image) not in taken]
    if needed not in splits:
        lists = "test_list.txt" if needed == "test" else f"train_val_list.txt or {needed}_list.txt"
        raise MissingSplitError(f"{root} has no {needed} split: it lacks {lists}. See --split.")
    return splits


def _drawn_for_validation(images: list[str]) -> list[str]:
    """The same patients on every machine, whatever the list's order."""
    patients = sorted(set(map(patient_of, images)), key=digest)
    drawn = set(patients[: max(1, len(patients) // PATIENTS_FOR_EACH_IN_VAL)])
    return [image for image in images if patient_of(image) in drawn]


def _names(path: Path) -> list[str]:
    """A spreadsheet may have added a header, quotes or empty cells."""
    text = decode_text(path.read_bytes(), str(path))
    text = re.sub(r"(?im)^\s*#.*|\bimage[ _]index\b", "", text)
    return list(dict.fromkeys(map(image_name, re.findall(r"""[^\s,;"']+""", text))))
