"""A reference: what a tool and the anatomy measured on normal films. It holds no image and no identifier."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from magda.errors import SetupError
from magda.storage import file_digest, write_atomically
from magda.tools.protocol import Measure, Query, Tool
from magda.tools.regions import measure_log_odds

FORMAT = 1

Column = NDArray[np.float64]  # a value for each film; NaN where it could not be taken


@dataclass(frozen=True)
class Reference:
    digest: str
    columns: Mapping[str, Column]  # log-odds by a query's key, and each measure by its name

    def covers(self, query: Query) -> bool:
        return (query.name if isinstance(query, Measure) else query.key) in self.columns

    def log_odds(self, query: Query) -> Column:
        if isinstance(query, Measure):
            return np.array([measure_log_odds(query, {query.name: value}) for value in self.columns[query.name]])
        return self.columns[query.key]


def cut_off(values: Column, films: int) -> float:
    """A threshold that this many of the values exceed, or fewer. It lies halfway to the next, for the widest margin."""
    descending = np.sort(values[~np.isnan(values)])[::-1]
    if films <= 0 or len(descending) < 2:
        return float(descending.max(initial=-math.inf)) + 1e-3
    films = min(films, len(descending) - 1)
    return float(descending[films - 1] + descending[films]) / 2


def write_reference(path: Path, films: Sequence[Mapping[str, float | None]], made_with: Sequence[str]) -> None:
    """`made_with` are the digests of the tool and of the anatomy."""
    keys = sorted({key for film in films for key in film})
    values = np.array([[film.get(key) for key in keys] for film in films], np.float32)
    np.savez_compressed(file := BytesIO(), format=FORMAT, made_with=list(made_with), keys=keys, values=values)
    write_atomically(path, file.getvalue())


def read_references(tools: Sequence[Tool], anatomy_digest: str) -> dict[str, Reference]:
    """Those that ship with the tools, by the tool's name."""
    return {
        tool.info.name: _read(tool.info.reference, [tool.info.digest, anatomy_digest])
        for tool in tools
        if tool.info.reference
    }


def _read(path: Path, digests: list[str]) -> Reference:
    remedy = "Delete it, and make it again with `magda train reference`."
    try:
        with np.load(path) as stored:
            version, made_with = int(stored["format"]), stored["made_with"].tolist()
            columns = dict(zip(stored["keys"].tolist(), stored["values"].T.astype(np.float64), strict=True))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        raise SetupError(f"The reference {path} cannot be read. {remedy}") from None
    if version != FORMAT or made_with != digests:
        raise SetupError(f"The reference {path} is of another format or other weights. {remedy}")
    return Reference(file_digest(path), columns)
