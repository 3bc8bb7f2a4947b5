"""DICOM to the picture that a viewer would show (PS3.3 C.11)."""

import logging
import warnings
import zlib
from io import BytesIO
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from PIL import Image
from pydicom import Dataset, uid
from pydicom import pixels as pixel_tools
from pydicom.filereader import read_dataset

from magda import limits
from magda.errors import InputError, LimitError, NotAChestFilmError
from magda.imaging import dicom_codecs
from magda.imaging.radiograph import (
    Radiograph,
    check_size,
    has_few_levels,
    levels_of,
    repaint,
    shrunk,
    stretch,
    to_grey,
)

# pydicom quotes malformed values in its warnings, and those may be a patient's.
logging.getLogger("pydicom").disabled = True
warnings.filterwarnings("ignore", module=r"pydicom\.")

SYNTAX_OF_ENCODING = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}
OPTIONAL_TAGS = (
    "RescaleSlope",
    "RescaleIntercept",
    "ModalityLUTSequence",
    "WindowCenter",
    "WindowWidth",
    "VOILUTFunction",
    "VOILUTSequence",
    "PresentationLUTShape",
    "PresentationLUTSequence",
    "PixelPaddingValue",
    "PixelPaddingRangeLimit",
    "NumberOfFrames",
)


def read_dicom(data: bytes) -> Radiograph:
    check_inflated_size(data)
    dataset = pydicom.dcmread(BytesIO(data), force=True)
    for keyword in OPTIONAL_TAGS:
        if keyword in dataset and dataset[keyword].is_empty:
            del dataset[keyword]
    stored = _stored_values(dataset)
    del dataset.PixelData
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        stored = pixel_tools.apply_color_lut(stored, dataset)
    grey = to_grey(stored)
    if has_few_levels(grey):
        levels = levels_of(grey)
        if "PixelPaddingValue" in dataset:  # Levels between the padding and the film must not widen the range.
            levels = _used_levels(grey, levels)
        picture = repaint(grey, levels, _shades(levels, dataset))
    else:
        picture = Image.fromarray(_shades(grey, dataset))
    return Radiograph(shrunk(picture), picture.size, dataset)


def check_inflated_size(data: bytes) -> None:
    """pydicom would inflate a deflated file whole, however large that makes it."""
    stream = BytesIO(data)
    stream.seek(132 if data[128:132] == b"DICM" else 0)
    meta = read_dataset(stream, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        limit = 2 * limits.REQUEST_BYTES
        if len(zlib.decompressobj(-zlib.MAX_WBITS).decompress(stream.read(), limit)) == limit:
            raise LimitError(f"The DICOM file inflates past the limit of {limit // limits.MB} MB. Shrink the image.")


def _stored_values(dataset: Dataset) -> NDArray[Any]:
    if not dataset.get("PixelData"):
        raise InputError("The DICOM file holds no image, or is cut off. Send the radiograph itself, whole.")
    check_size(dataset.Columns, dataset.Rows)
    if int(dataset.get("NumberOfFrames", 1)) > 1:
        raise NotAChestFilmError("The DICOM file is a series of frames, not a radiograph. Send one frontal view.")
    if not dataset.file_meta.get("TransferSyntaxUID"):
        implicit, little_endian = dataset.original_encoding
        dataset.file_meta.TransferSyntaxUID = SYNTAX_OF_ENCODING[bool(implicit), bool(little_endian)]
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax in dicom_codecs.DECODER_DEPENDENCIES:
        return pixel_tools.pixel_array(dataset, index=0, decoding_plugin=dicom_codecs.PLUGIN)
    if syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        return pixel_tools.pixel_array(dataset, index=0)
    raise InputError(
        f"The DICOM transfer syntax {syntax.name[:80]} ({syntax[:64]}) cannot be decoded. Export the film uncompressed."
    )


def _used_levels(pixels: NDArray[Any], levels: NDArray[Any]) -> NDArray[Any]:
    used = np.zeros(256**pixels.itemsize, bool)
    for top in range(0, len(pixels), 64):
        used[pixels[top : top + 64]] = True
    return levels.compress(used[levels])


def _shades(stored: NDArray[Any], dataset: Dataset) -> NDArray[np.uint8]:
    """Stored values to display shades: padding, modality LUT, VOI LUT or window, and at most one inversion."""
    padding = np.zeros(stored.shape, bool)
    if "PixelPaddingValue" in dataset:
        ends = [dataset.PixelPaddingValue, dataset.get("PixelPaddingRangeLimit", dataset.PixelPaddingValue)]
        low, high = np.sort(np.array(ends).astype(stored.dtype))  # The cast mends a signed value written unsigned.
        padding = (stored >= low) & (stored <= high)
    shades = np.zeros(stored.shape, np.uint8)
    if padding.all():
        return shades
    values = stored[~padding]
    if dataset.PhotometricInterpretation.startswith("MONOCHROME"):
        values = _values_of_interest(pixel_tools.apply_modality_lut(values, dataset), dataset)
    if "PresentationLUTSequence" in dataset:
        values = pixel_tools.apply_presentation_lut(values, dataset)
    # The presentation shape decides where there is one: files often state the inversion both ways.
    shape = dataset.get("PresentationLUTShape")
    inverted = shape == "INVERSE" if shape else dataset.PhotometricInterpretation == "MONOCHROME1"
    shades[~padding] = stretch(-values.astype(np.float64) if inverted else values)
    return shades


def _values_of_interest(values: NDArray[Any], dataset: Dataset) -> NDArray[Any]:
    if "VOILUTSequence" in dataset:
        return pixel_tools.apply_voi(values.round().astype(np.int32), dataset)
    if "WindowCenter" in dataset and np.ravel(dataset.get("WindowWidth", 0))[0] > 1:
        return pixel_tools.apply_windowing(values, dataset)
    return values
