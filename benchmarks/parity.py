"""How far the engine chosen for this machine lies from hi-ml.

python -m benchmarks.parity
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.inputs import biovil_folder, films
from benchmarks.speed import large
from magda import Magda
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
            print(f"{magda.tools[0].info.engine}, {suffix}: {error:.1%} of the spread")
