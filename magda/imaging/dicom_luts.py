"""Stored values to brightness: modality LUT, VOI LUT or window, presentation LUT and inversion (PS3.3 C.11).

The tables are applied here because pydicom 3.0 wraps the index of an 8-bit table at 256, cannot read packed 8-bit
entries, and knows no modality LUT of 9 to 15 bits.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom import pixels as pixel_tools

SEQUENCES = ("ModalityLUTSequence", "VOILUTSequence", "PresentationLUTSequence")


class Table(NamedTuple):
    first_input: int
    entries: NDArray[Any]

    def look_up(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values beyond either end get that end's entry."""
        first_input = self.first_input
        if first_input >= 2**15 and values.max() < first_input:  # A negative number, written unsigned.
            first_input -= 2**16
        index = (values.astype(np.float64).round() - first_input).clip(0, len(self.entries) - 1)
        return self.entries.take(index.astype(np.intp))


def drop_empty_tables(dataset: Dataset) -> None:
    """So that the next table, or the window, is used."""
    for keyword in SEQUENCES:
        usable = [item for item in dataset.get(keyword) or [] if _table(item, dataset)]
        if usable:
            setattr(dataset, keyword, usable)
        elif keyword in dataset:
            del dataset[keyword]


def brightness(stored: NDArray[Any], dataset: Dataset) -> NDArray[Any]:
    """On no fixed scale: higher is whiter."""
    values = stored
    if dataset.PhotometricInterpretation.startswith("MONOCHROME"):
        values = _values_of_interest(_modality_values(stored, dataset), dataset)
    if table := _first_table(dataset, "PresentationLUTSequence"):
        # This table spans whatever range it is given (C.11.6.1).
        values = values.astype(np.float32) - np.float32(values.min())
        values /= values.max() / (len(table.entries) - 1) or 1
        values = table.entries[values.astype(np.uint16)]
    # The presentation shape decides where there is one: files often state the inversion both ways.
    shape = str(dataset.get("PresentationLUTShape", "")).strip().upper()
    by_photometry = dataset.PhotometricInterpretation == "MONOCHROME1"
    inverted = {"INVERSE": True, "IDENTITY": False}.get(shape, by_photometry)
    return -values.astype(np.float64) if inverted else values


def _modality_values(stored: NDArray[Any], dataset: Dataset) -> NDArray[Any]:
    if table := _first_table(dataset, "ModalityLUTSequence"):
        return table.look_up(stored)
    return pixel_tools.apply_modality_lut(stored, dataset)


def _values_of_interest(values: NDArray[Any], dataset: Dataset) -> NDArray[Any]:
    if table := _first_table(dataset, "VOILUTSequence"):
        return table.look_up(values)
    if "WindowCenter" in dataset and np.ravel(dataset.get("WindowWidth", 0))[0] > 1:
        return pixel_tools.apply_windowing(values, dataset)
    return values


def _first_table(dataset: Dataset, keyword: str) -> Table | None:
    return _table(dataset[keyword].value[0], dataset) if keyword in dataset else None


def _table(item: Dataset, dataset: Dataset) -> Table | None:
    """None for an item that is empty, flat or cut short."""
    descriptor = np.ravel(item.get("LUTDescriptor") or [])
    if len(descriptor) != 3 or not item.get("LUTData"):
        return None
    count, first_input, bits = map(int, descriptor)
    count = count % 2**16 or 2**16
    if isinstance(item.LUTData, bytes):
        word = "<u2" if dataset.file_meta.TransferSyntaxUID.is_little_endian else ">u2"
        entries = np.frombuffer(item.LUTData, word, len(item.LUTData) // 2).astype("<u2")
    else:
        entries = np.ravel(item.LUTData).astype("<u2")
    if bits <= 8 and len(entries) == (count + 1) // 2:  # 8-bit entries come two to a word, or one (C.11.2.1.1).
        entries = entries.view(np.uint8)
    entries = entries[:count]
    if len(entries) < max(2, count - 1) or entries.min() == entries.max():
        return None
    return Table(first_input, entries.astype(np.uint8) if bits <= 8 and entries.max() < 256 else entries)
