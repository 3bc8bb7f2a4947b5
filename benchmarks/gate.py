"""How often the gate accepts real frontals and refuses everything else, and how many frontals have outliers.

python -m benchmarks.gate
"""

from pathlib import Path

import numpy as np
from PIL import Image

from magda.datasets import read_dataset
from magda.errors import InputError
from magda.imaging.gate import Gate
from magda.imaging.outliers import film_range
from magda.imaging.radiograph import Radiograph
from magda.imaging.reader import read_radiograph
from magda.settings import load_settings
from magda.storage import DiskCache
from tests.support.films import DATA, SAMPLES, deep


def accepts(gate, path, pixels_only=False):
    try:
        film = read_radiograph(path.read_bytes())
    except InputError:
        return None if pixels_only else False
    return gate.objection(Radiograph(film.picture, (1000, 1000)) if pixels_only else film) is None


def has_outliers(path):
    pixels = deep(np.asarray(Image.open(path).convert("L")), 12)
    return film_range(pixels) != (pixels.min(), pixels.max())


if __name__ == "__main__":
    gate = Gate(DiskCache(load_settings().cache))
    test = [
        DATA / "nih" / "images" / f"{Path(name).stem}.jpg"
        for name in (DATA / "nih" / "test_list.txt").read_text().split()
    ]
    others = [path for path in SAMPLES.glob("*.dcm") if not path.name.startswith("RG1")]
    children = [case.images[0] for case in read_dataset(DATA / "children", "test").cases]
    sets = {
        "NIH test": test,
        "Children, test": children,
        "Hannover": list((DATA / "hannover" / "images").iterdir()),
        "pydicom-data": others,
    }
    for name, paths in (
        sets | {f"odd/{kind}": (DATA / "odd" / kind).iterdir() for kind in ("ct", "lateral", "sideways")}
    ).items():
        verdicts = [accepts(gate, path) for path in paths]
        print(f"{name}: accepted {sum(verdicts)} of {len(verdicts)}")
    verdicts = [verdict for path in others if (verdict := accepts(gate, path, pixels_only=True)) is not None]
    print(f"pydicom-data's single frames, by their pixels alone: accepted {sum(verdicts)} of {len(verdicts)}")
    for name in ("NIH test", "Hannover"):
        print(f"{name}, made 12 bits deep: outliers in {sum(map(has_outliers, sets[name]))} of {len(sets[name])}")
