"""How far the engine chosen for this machine lies from hi-ml (BioViL-T) and from float32 (`compact`).

python -m benchmarks.parity [NIH_FOLDER]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.inputs import biovil_folder, films
from benchmarks.speed import large
from magda import Magda
from magda.evaluation.datasets import read_dataset
from tests.support.films import saved
from tests.support.twin import parity_error

if __name__ == "__main__":
    magda = Magda(encoder=f"biovil-t:{biovil_folder()}")
    kinds = {"png": saved, "jpg": lambda film: saved(large(film).astype(np.uint8), "JPEG", quality=95)}
    with TemporaryDirectory() as folder:
        for suffix, make in kinds.items():
            paths = [Path(folder) / f"{number}.{suffix}" for number in range(len(films()))]
            for path, film in zip(paths, films(), strict=True):
                path.write_bytes(make(film))
            error = parity_error(magda, biovil_folder(), paths)
            print(f"{magda.encoder.facts.engine}, {suffix}: {error:.1%} of the spread")
    for precision in ("auto", "float32") * bool(sys.argv[1:]):
        cases, magda = read_dataset(Path(sys.argv[1]), "test").cases, Magda(encoder="compact", precision=precision)
        log_odds = [magda.look(case.images, override_gate=True).views[0][1].vector for case in cases]
        auroc = roc_auc_score([list(case.labels.values()) for case in cases], log_odds)
        print(f"compact, {magda.encoder.facts.engine}: macro AUROC {auroc:.4f}")
