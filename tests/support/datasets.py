"""Generated data sets in the layouts in which the real ones are distributed."""

import csv
import gzip

from PIL import Image

from magda.datasets import chexpert, nih
from magda.imaging.phantom import phantom


def film(path, seed, lateral=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = phantom(seed, 256).picture
    (picture.transpose(Image.Transpose.ROTATE_90) if lateral else picture).save(path)


def table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", newline="") as file:
        csv.writer(file).writerows(rows)


def marks(labels, *positive, blank=0):
    return [1.0 if label in positive else blank for label in labels]


def make_chexpert(root):
    """Validation has a study of two views, one with no frontal and one with no file; test is given by study."""
    rows = [["Path", "Sex", "Age", "Frontal/Lateral", "AP/PA", *chexpert.LABELS]]
    for number, view in [
        (1, "1_frontal"),
        (1, "2_lateral"),
        (2, "1_frontal"),
        (3, "1_frontal"),
        (4, "1_lateral"),
        (5, "1_frontal"),
    ]:
        name = f"patient{number}/study1/view{view}.jpg"
        if number != 5:
            film(root / "val" / name, number, "lateral" in view)
        labels = marks(chexpert.LABELS, "Cardiomegaly" if number in {1, 4} else "No Finding")
        labels[chexpert.LABELS.index("Edema")] = -1.0 if number == 2 else ""
        rows.append([f"CheXpert-v1.0/valid/{name}", "Female", 20 * number, view[2:].title(), "PA", *labels])
    table(root / "valid.csv", rows)
    for view in ("view1_frontal.jpg", "view2_frontal.jpg"):
        film(root / "test" / "patient9" / "study1" / view, 9)
    table(
        root / "groundtruth.csv",
        [["Study", *chexpert.LABELS], ["CheXpert-v1.0/test/patient9/study1", *marks(chexpert.LABELS, "Edema")]],
    )
    return root


def make_nih(root):
    head = [
        "Image Index",
        "Finding Labels",
        "Follow-up #",
        "Patient ID",
        "Patient Age",
        "Patient Gender",
        "View Position",
    ]
    rows, names = [[*head, "OriginalImage[Width", "Height]"]], []
    for patient in range(1, 7):
        for visit in range(2):
            names.append(f"{patient:08}_{visit:03}.png")
            film(root / f"images_00{1 + patient % 2}" / "images" / names[-1], 10 * patient + visit)
            rows.append(
                [
                    names[-1],
                    "Effusion|Pleural_Thickening" if patient % 2 else "No Finding",
                    visit,
                    patient,
                    50,
                    "M",
                    "AP",
                    2500,
                    2048,
                ]
            )
    table(root / "Data_Entry_2017_v2020.csv", rows)
    table(
        root / "BBox_List_2017.csv",
        [["Image Index", "Finding Label", "Bbox [x", "y", "w", "h]"], [names[0], "Effusion", 100, 600, 300, 200]],
    )
    for split, start in (("train", 0), ("val", 4), ("test", 8)):
        (root / f"{split}_list.txt").write_text("\n".join(names[start : start + 4]))
    classes = nih.HEAD + nih.MEDIUM + nih.TAIL
    single = [
        [name, *marks(classes, label), name[:8]]
        for name, label in zip(names[8:], ["Effusion", "Mass", "Edema", "Hernia"], strict=True)
    ]
    table(root / "nih-cxr-lt_single-label_balanced-test.csv", [["id", *classes, "subject_id"], *single])
    return root


def as_nih_ships_it(root):
    own = [root / "train_list.txt", root / "val_list.txt"]
    (root / "train_val_list.txt").write_text("\n".join(path.read_text() for path in own))
    for path in own:
        path.unlink()
    return root


def make_mimic(root):
    """Study ids are in no order; the third study is the earliest, and the second is within an hour of the first."""
    studies = [
        (10000032, 51, "21800506", 213014.531),
        (10000032, 52, "21800506", 210000.0),
        (10000032, 53, "21800101", 123.002),
    ]
    metadata, splits, labels = [], [["other", 60, 19999999, "train"]], []
    for patient, study, date, time in studies:
        folder = root / "files" / "p10" / f"p{patient}"
        for view in ("PA", "LATERAL"):
            film(folder / f"s{study}" / f"{study}{view}.jpg", study, view == "LATERAL")
            metadata.append([f"{study}{view}", patient, study, view, date, time])
            splits.append([f"{study}{view}", study, patient, "test"])
        (folder / f"s{study}.txt").write_text(" INDICATION: ___ with cough\n\n IMPRESSION: Cardiomegaly.\n")
        labels.append([patient, study, *marks(sorted(chexpert.LABELS), "Cardiomegaly", blank="")])
    table(
        root / "mimic-cxr-2.0.0-metadata.csv.gz",
        [["dicom_id", "subject_id", "study_id", "ViewPosition", "StudyDate", "StudyTime"], *metadata],
    )
    table(root / "mimic-cxr-2.0.0-split.csv.gz", [["dicom_id", "study_id", "subject_id", "split"], *splits])
    table(root / "mimic-cxr-2.0.0-chexpert.csv.gz", [["subject_id", "study_id", *sorted(chexpert.LABELS)], *labels])
    return root


def make_plain(root, count=24):
    for number in range(count):
        film(root / "films" / f"{number}.png", number)
    rows = [[f"films/{number}.png", f"p{number}", number % 2, int(number % 3 == 0)] for number in range(count)]
    table(root / "labels.csv", [["image", "patient", "Effusion", "Pneumothorax"], *rows])
    return root
