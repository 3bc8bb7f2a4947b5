"""How well the anatomy tool outlines, measures, and tells mirrored and cut-off films.

python -m benchmarks.anatomy [--split val] [--weights FILE] [--sheets FOLDER]
"""

import argparse
import csv
import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageOps
from pydantic import TypeAdapter
from sklearn.metrics import roc_auc_score

from magda.datasets import read_dataset, sample
from magda.imaging.gate import Gate
from magda.imaging.radiograph import Radiograph, Region
from magda.settings import load_settings
from magda.tools import ToolContext
from magda.tools.anatomy import MEASURES, Anatomy, AnatomyTool
from magda.tools.anatomy.maps import anatomy_from_maps
from magda.tools.anatomy.tool import WEIGHTS
from magda.training.anatomy_changes import sicken
from magda.training.anatomy_films import outlined_films, outlined_paths, read_film, read_mask
from tests.support.films import DATA

RATIO = "cardiothoracic-ratio"
COLOURS = {"right_lung": "red", "left_lung": "lime", "heart": "cyan"}


def as_film(picture):
    return Radiograph(picture, picture.size)


def dice(outlines, mask):
    """An organ that was not found scores zero."""
    # Drawn large, because a polygon is filled together with its border.
    shape = (1024, 1024)
    found = np.zeros(shape, bool)
    for outline in filter(None, outlines):
        found |= outline.filled(Region(), shape)
    mask = np.asarray(Image.fromarray(mask).resize(shape, Image.Resampling.NEAREST))
    return 2 * np.count_nonzero(found & mask) / (np.count_nonzero(found) + np.count_nonzero(mask))


def true_anatomy(film, mask):
    """What the tool would say if its network drew the published mask."""
    picture = Image.fromarray(mask * np.uint8(255))
    exposed = picture.resize(picture.size, Image.Resampling.BILINEAR, film.exposed.in_pixels(picture.size))
    return anatomy_from_maps(np.asarray(exposed).transpose(2, 0, 1) - 127.5, False, film)


def compare(name, found, masks, truths, keys):
    lungs, hearts = [], []
    for anatomy, mask in zip(found, masks, strict=True):
        lungs.append(dice([anatomy.right_lung, anatomy.left_lung], mask[..., :2].any(2)))
        hearts.append(dice([anatomy.heart], mask[..., 2]))
    print(f"{name}, {len(found)} films: Dice of the lungs {np.mean(lungs):.3f}, of the heart {np.mean(hearts):.3f}")
    for key in keys:
        pairs = [(anatomy.measures.get(key), truth.get(key)) for anatomy, truth in zip(found, truths, strict=True)]
        given, true = np.array([pair for pair in pairs if None not in pair]).T
        count = sum(key in anatomy.measures for anatomy in found)
        error = np.abs(given - true)
        print(
            f"  {key}: given for {count}, off by {error.mean():.4f} (at most {error.max():.3f}); "
            f"true median {np.median(true):.2f}, deviation {true.std():.3f}, r {np.corrcoef(given, true)[0, 1]:.2f}"
        )


def outlined(tool, split):
    paths = outlined_paths(DATA / "anatomy", split)
    films = [read_film(path) for path in paths]
    masks = [read_mask(path) for path in paths]
    found = [tool.measure(film) for film in films]
    true_anatomies = list(map(true_anatomy, films, masks, strict=True))
    with (DATA / "anatomy" / "ratios.csv").open() as file:
        published = {Path(row["image"]).name: {RATIO: float(row["ratio"])} for row in csv.DictReader(file)}
    truths = [true.measures | published.get(path.name, {}) for path, true in zip(paths, true_anatomies, strict=True)]
    compare("Outlined", found, masks, truths, MEASURES)
    places(found, true_anatomies, masks)
    cut_off(tool, films, masks)
    painted(tool, split, truths)


def places(found, true_anatomies, masks):
    """At random points in the published lungs: the side by the mask's colour, the third by the mask's outline."""
    random = np.random.default_rng(0)
    sides, thirds = Counter(), []
    for anatomy, true, mask in zip(found, true_anatomies, masks, strict=True):
        for row, column, lung in random.choice(np.argwhere(mask[..., :2]), 40):
            x, y = column / mask.shape[1], row / mask.shape[0]
            place, true_place = anatomy.place_of(x, y), true.place_of(x, y)
            sides[("right", "left")[lung], place.side if place else None] += 1
            thirds.append(bool(place and true_place and place.zone == true_place.zone))
    correct = sides["right", "right"] + sides["left", "left"]
    wrong = sides["right", "left"] + sides["left", "right"]
    print(f"Of {len(thirds)} points in the lungs: {correct} correct sides, {wrong} wrong; {sum(thirds)} correct thirds")


def painted(tool, split, truths):
    torch.manual_seed(0)
    films, masks = (torch.cat([part / 255] * 10) for part in outlined_films(DATA / "anatomy", split))
    sick = sicken(films, masks)
    lungs = masks[:, :2].sum(1, keepdim=True)
    whitened = (((sick - films) > 0.02) * lungs).sum((1, 2, 3)) / lungs.sum((1, 2, 3))
    rows = np.flatnonzero(whitened > 0.25)
    pictures = [Image.fromarray((sick[row, 0].clamp(0, 1) * 255).byte().numpy()) for row in rows]
    compare(
        "With a quarter or more of the lungs painted opaque",
        [tool.measure(as_film(picture)) for picture in pictures],
        [masks[row].permute(1, 2, 0).numpy() > 0.5 for row in rows],
        [truths[row % len(truths)] for row in rows],
        [RATIO],
    )


def cut_off(tool, films, masks):
    """Crop each edge into the lungs by a share of their extent, or short of them."""
    for share in (0.1, 0.05, -0.03):
        flagged = []
        for film, mask in zip(films, masks, strict=True):
            box = Image.fromarray(mask[..., :2].any(2)).getbbox()
            for index, edge in enumerate(("left", "top", "right", "bottom")):
                opposite = (index + 2) % 4
                crop = [0, 0, *film.picture.size]
                crop[index] = round(box[index] + share * (box[opposite] - box[index]))
                if 0 <= crop[index] <= film.picture.size[index % 2]:
                    flagged.append(edge in tool.measure(as_film(film.picture.crop(crop))).cut_off)
        print(f"Cropped {share:.0%} into the lungs: {sum(flagged)} of {len(flagged)} are found cut off")


def tuberculosis(tool):
    scores = []
    for path in sorted((DATA / "tuberculosis" / "images").iterdir()):
        found = tool.measure(read_film(path))
        mask = np.asarray(Image.open(DATA / "tuberculosis" / "lungs" / f"{path.stem}.png").convert("L")) > 127
        scores.append(dice([found.right_lung, found.left_lung], mask))
    print(f"Tuberculosis, {len(scores)} films: Dice of the lungs {np.mean(scores):.4f}, lowest {min(scores):.2f}")


def plain(tool, name, paths):
    found, caught = [], 0
    for path in paths:
        film = read_film(path)
        found.append(tool.measure(film))
        caught += tool.measure(as_film(ImageOps.mirror(film.picture))).mirrored
    counts = {
        "outlined": sum(anatomy.plausible for anatomy in found),
        "with a ratio": sum(RATIO in anatomy.measures for anatomy in found),
        "cut off": sum(bool(anatomy.cut_off) for anatomy in found),
        "called mirrored": sum(anatomy.mirrored for anatomy in found),
        "caught once mirrored": caught,
    }
    print(f"{name}, {len(paths)} films:", ", ".join(f"{count} {what}" for what, count in counts.items()))


def without_markers(tool, cases):
    """Mirror the chest alone, so that the side markers and lettering around it still read as on a true film."""
    caught = []
    for case in cases:
        film = read_film(case.images[0])
        if box := tool.measure(film).lung_box():
            left, _, right, _ = map(round, box.in_pixels(film.picture.size))
            chest = film.picture.crop((left, 0, right, film.picture.height))
            picture = film.picture.copy()
            picture.paste(ImageOps.mirror(chest), (left, 0))
            caught.append(tool.measure(as_film(picture)).mirrored)
    print(f"Mirrored between the chest walls only: {sum(caught)} of {len(caught)} caught")


def cardiomegaly(tool, split):
    cases = read_dataset(DATA / "experts", split).cases
    labels, ratios = [], []
    for case in cases:
        if ratio := tool.measure(read_film(case.images[0])).measures.get(RATIO):
            labels.append(case.labels["Cardiomegaly"])
            ratios.append(ratio)
    auroc = roc_auc_score(labels, ratios)
    print(f"Radiologists' cardiomegaly: AUROC {auroc:.3f} on {len(labels)} of {len(cases)}, {sum(labels)} positive")


def not_chests(tool, gate):
    for kind in ("ct", "lateral", "sideways"):
        films = [read_film(path) for path in sorted((DATA / "odd" / kind).iterdir())]
        outlined_ones = [film for film in films if tool.measure(film).plausible]
        passed = sum(gate.objection(film) is None for film in films)
        passed_both = sum(gate.objection(film) is None for film in outlined_ones)
        print(f"odd/{kind}, {len(films)}: {len(outlined_ones)} outlined, {passed} pass the gate, {passed_both} both")


def cost(tool):
    films = [read_film(path) for path in sorted((DATA / "nih" / "full-size").iterdir())]
    found = [tool.measure(film) for film in films]  # This also makes the thumbnails, which the gate shares.
    start = time.process_time()
    for film in films * 20:
        tool.measure(film)
    milliseconds = 1000 * (time.process_time() - start) / (20 * len(films))
    size = np.mean([len(TypeAdapter(Anatomy).dump_json(anatomy)) for anatomy in found])
    print(f"{tool.engine}: {milliseconds:.1f} ms of CPU a film; {size:.0f} bytes as JSON")


def sickest(cases):
    """One film each of the 50 patients with the most labels, counting thrice those that whiten the lungs."""

    def sickness(case):
        whitening = sum(case.labels[label] for label in ("Effusion", "Consolidation", "Edema"))
        return 2 * whitening + sum(case.labels.values()) + (case.view == "AP")

    worst_of_patient = {case.patient: case for case in sorted(cases, key=sickness)}
    worst = sorted(worst_of_patient.values(), key=sickness, reverse=True)
    return [case.images[0] for case in worst[:50]]


def draw_sheet(tool, paths, out):
    side = 300
    sheet = Image.new("RGB", (5 * side, 5 * side))
    for number, path in enumerate(paths):
        film = read_film(path)
        found = tool.measure(film)
        tile = film.picture.resize((side, side)).convert("RGB")
        pen = ImageDraw.Draw(tile)
        for organ, polygon in found.outlines().items():
            pen.polygon((side * np.array(polygon)).ravel().tolist(), outline=COLOURS[organ])
        notes = [f"{number + 1}:", str(found.measures.get(RATIO, "no ratio")), *found.cut_off]
        if found.mirrored:
            notes.append("mirrored")
        pen.text((4, side - 20), " ".join(notes), "yellow", font_size=16, stroke_width=2, stroke_fill="black")
        sheet.paste(tile, (number % 5 * side, number // 5 * side))
    out.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--split", choices=["val", "test"], default="test")
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    parser.add_argument("--sheets", type=Path, help="A folder for outlines on sick, child and bedside films.")
    options = parser.parse_args()
    context = ToolContext.from_settings(load_settings())
    tool = AnatomyTool(context, options.weights)
    nih = read_dataset(DATA / "nih", options.split)
    children = [case.images[0] for case in read_dataset(DATA / "children", options.split).cases]
    worst = sickest(nih.cases)
    sheets = {"sickest-1": worst[:25], "sickest-2": worst[25:], "children": children[:25]}

    outlined(tool, options.split)
    plain(tool, "nih", [case.images[0] for case in nih.cases])
    without_markers(tool, sample(nih, 200).cases)
    plain(tool, "children", children)
    cardiomegaly(tool, options.split)
    if options.split == "test":  # These sets are for testing only.
        bedside = sorted((DATA / "hannover" / "images").iterdir())
        sheets["bedside"] = bedside[::10]
        plain(tool, "hannover", bedside)
        tuberculosis(tool)
        not_chests(tool, Gate(context.disk_cache))
    cost(tool)
    if options.sheets:
        for name, paths in sheets.items():
            draw_sheet(tool, paths, options.sheets / f"{name}.png")
