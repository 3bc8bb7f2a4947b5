"""How well the anatomy tool outlines, measures, and tells mirrored and cut-off films.

python -m benchmarks.anatomy [--split val] [--weights FILE] [--sheet FILE.png]
"""

import argparse
import csv
import pickle
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageOps
from sklearn.metrics import roc_auc_score

from magda.datasets import read_dataset
from magda.imaging.gate import Gate
from magda.imaging.radiograph import Radiograph, Region
from magda.settings import load_settings
from magda.storage import DiskCache
from magda.tools.anatomy import MEASURES, AnatomyTool
from magda.tools.anatomy.tool import SIDE, WEIGHTS, anatomy_from_maps
from magda.training.anatomy_changes import sicken
from magda.training.anatomy_films import outlined_films, outlined_paths, read_film, read_mask
from tests.support.films import DATA

RATIO = "cardiothoracic-ratio"


def as_film(picture):
    return Radiograph(picture, picture.size)


def mirror(film):
    return as_film(ImageOps.mirror(film.picture))


def dice(outlines, mask):
    """An organ that was not found scores zero."""
    # Drawn large, because a polygon is filled together with its border.
    shape = (1024, 1024)
    found = np.zeros(shape, bool)
    for outline in filter(None, outlines):
        found |= outline.filled(Region(), shape)
    mask = np.asarray(Image.fromarray(mask).resize(shape, Image.Resampling.NEAREST))
    return 2 * (found & mask).sum() / (found.sum() + mask.sum())


def true_measures(film, mask):
    picture = Image.fromarray(mask * np.uint8(255))
    exposed = picture.resize(picture.size, Image.Resampling.BILINEAR, film.exposed.in_pixels(picture.size))
    return anatomy_from_maps(np.asarray(exposed).transpose(2, 0, 1) - 127.5, False, film).measures


def compare(name, found, masks, truths, keys):
    lungs = [
        dice([got.right_lung, got.left_lung], mask[..., :2].any(2)) for got, mask in zip(found, masks, strict=True)
    ]
    hearts = [dice([got.heart], mask[..., 2]) for got, mask in zip(found, masks, strict=True)]
    print(f"{name}, {len(found)} films: Dice of the lungs {np.mean(lungs):.3f}, of the heart {np.mean(hearts):.3f}")
    for key in keys:
        both = [(got.measures.get(key), truth.get(key)) for got, truth in zip(found, truths, strict=True)]
        given, true = np.array([pair for pair in both if None not in pair]).T
        count = sum(key in got.measures for got in found)
        error = np.abs(given - true)
        print(
            f"  {key}: given for {count}, off by {error.mean():.3f} (at most {error.max():.3f}); "
            f"true median {np.median(true):.2f}, deviation {true.std():.3f}, r {np.corrcoef(given, true)[0, 1]:.2f}"
        )


def outlined(tool, split):
    paths = outlined_paths(DATA / "anatomy", split)
    films, masks = list(map(read_film, paths)), list(map(read_mask, paths))
    with (DATA / "anatomy" / "ratios.csv").open() as file:
        ratios = {Path(row["image"]).name: {RATIO: float(row["ratio"])} for row in csv.DictReader(file)}
    truths = [
        true_measures(film, mask) | ratios.get(path.name, {})
        for path, film, mask in zip(paths, films, masks, strict=True)
    ]
    compare("Outlined", list(map(tool.measure, films)), masks, truths, MEASURES)
    mirrored = [tool.measure(mirror(film)) for film in films]
    compare("Mirrored", mirrored, [mask[:, ::-1] for mask in masks], truths, [RATIO])
    cut_off(tool, films, masks)

    torch.manual_seed(0)
    small_films, small_masks = (torch.cat([part / 255] * 10) for part in outlined_films(DATA / "anatomy", split))
    painted = sicken(small_films, small_masks)
    lungs = small_masks[:, :2].sum(1, keepdim=True)
    whitened = (((painted - small_films) > 0.02) * lungs).sum((1, 2, 3)) / lungs.sum((1, 2, 3))
    rows = np.flatnonzero(whitened > 0.25)
    pictures = [Image.fromarray((painted[row, 0].clamp(0, 1) * 255).byte().numpy()) for row in rows]
    compare(
        f"With a quarter or more of the lungs painted opaque, at {SIDE} px",
        [tool.measure(as_film(picture)) for picture in pictures],
        [small_masks[row].permute(1, 2, 0).numpy() > 0.5 for row in rows],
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
                crop = [0, 0, *film.picture.size]
                crop[index] = round(box[index] + share * (box[(index + 2) % 4] - box[index]))
                if 0 <= crop[index] <= film.picture.size[index % 2]:
                    flagged.append(edge in tool.measure(as_film(film.picture.crop(crop))).cut_off)
        print(f"Cropped {share:.0%} into the lungs: {sum(flagged)} of {len(flagged)} are found cut off")


def tuberculosis(tool):
    scores = []
    for path in sorted((DATA / "tuberculosis" / "images").iterdir()):
        found = tool.measure(read_film(path))
        mask = np.asarray(Image.open(DATA / "tuberculosis" / "lungs" / f"{path.stem}.png").convert("1"))
        scores.append(dice([found.right_lung, found.left_lung], mask))
    print(f"Tuberculosis, {len(scores)} films: Dice of the lungs {np.mean(scores):.3f}, lowest {min(scores):.2f}")


def plain(tool, name, paths):
    found = [tool.measure(read_film(path)) for path in paths]
    counts = {
        "outlined": sum(got.plausible for got in found),
        "with a ratio": sum(RATIO in got.measures for got in found),
        "cut off": sum(bool(got.cut_off) for got in found),
        "called mirrored": sum(got.mirrored for got in found),
        "caught once mirrored": sum(tool.measure(mirror(read_film(path))).mirrored for path in paths),
    }
    print(f"{name}, {len(paths)} films:", ", ".join(f"{count} {what}" for what, count in counts.items()))


def cardiomegaly(tool, split):
    cases = read_dataset(DATA / "experts", split).cases
    pairs = [(case.labels["Cardiomegaly"], tool.measure(read_film(case.images[0])).measures) for case in cases]
    labels, ratios = zip(*((label, found[RATIO]) for label, found in pairs if RATIO in found), strict=True)
    print(f"Radiologists' cardiomegaly: AUROC {roc_auc_score(labels, ratios):.3f} on {len(labels)} of {len(cases)}")


def not_chests(tool, gate):
    for kind in ("ct", "lateral", "sideways"):
        films = [read_film(path) for path in sorted((DATA / "odd" / kind).iterdir())]
        outlined_ones = [film for film in films if tool.measure(film).plausible]
        passed = sum(gate.objection(film) is None for film in outlined_ones)
        print(f"odd/{kind}: {len(outlined_ones)} of {len(films)} outlined, of which the gate passes {passed}")


def cost(tool):
    films = [read_film(path) for path in sorted((DATA / "nih" / "full-size").iterdir())]
    found = list(map(tool.measure, films))  # This also makes the thumbnails, which the gate shares.
    start = time.process_time()
    for film in films * 20:
        tool.measure(film)
    milliseconds = 1000 * (time.process_time() - start) / (20 * len(films))
    print(f"{milliseconds:.1f} ms of CPU a film; {np.mean([len(pickle.dumps(got)) for got in found]):.0f} bytes")


def draw_sickest(tool, cases, path):
    """One film each of the 50 patients with the most labels, counting thrice those that whiten the lungs."""

    def sickness(case):
        whitening = sum(case.labels[label] for label in ("Effusion", "Consolidation", "Edema"))
        return 2 * whitening + sum(case.labels.values()) + (case.view == "AP")

    worst_of_patient = {case.patient: case for case in sorted(cases, key=sickness)}
    side, columns = 256, 10
    sheet = Image.new("RGB", (columns * side, 5 * side))
    for place, case in enumerate(sorted(worst_of_patient.values(), key=sickness, reverse=True)[:50]):
        film = read_film(case.images[0])
        found, tile = tool.measure(film), film.picture.resize((side, side)).convert("RGB")
        pen = ImageDraw.Draw(tile)
        for polygon, colour in zip(found.outlines().values(), ("red", "lime", "cyan"), strict=False):
            pen.polygon((side * np.array(polygon)).ravel().tolist(), outline=colour, width=2)
        pen.text((4, side - 20), str(found.measures.get(RATIO, "no ratio")), "blue", font_size=16)
        sheet.paste(tile, (place % columns * side, place // columns * side))
    sheet.save(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--split", choices=["val", "test"], default="test")
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    parser.add_argument("--sheet", type=Path, help="Where to draw the outlines of the 50 sickest NIH films.")
    options = parser.parse_args()
    disk_cache = DiskCache(load_settings().cache)
    tool = AnatomyTool(disk_cache, options.weights)
    outlined(tool, options.split)
    for name in ("nih", "children"):
        plain(tool, name, [case.images[0] for case in read_dataset(DATA / name, options.split).cases])
    cardiomegaly(tool, options.split)
    if options.split == "test":  # These sets are for testing only.
        plain(tool, "hannover", sorted((DATA / "hannover" / "images").iterdir()))
        tuberculosis(tool)
        not_chests(tool, Gate(disk_cache))
    cost(tool)
    if options.sheet:
        draw_sickest(tool, read_dataset(DATA / "nih", options.split).cases, options.sheet)
