"""DICOM to the picture that a viewer would show (PS3.3 C.11)."""

import logging
import warnings
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from PIL import Image, ImageOps
from pydicom import Dataset, uid
from pydicom import pixels as pixel_tools
from pydicom.filereader import read_dataset

from magda import limits
from magda.errors import InputError, LimitError, NotAChestFilmError
from magda.imaging import dicom_codecs
from magda.imaging.dicom_luts import brightness, drop_empty_tables
from magda.imaging.dicom_shutters import Mask, shuttered
from magda.imaging.outliers import film_range, sample_of
from magda.imaging.radiograph import Radiograph, check_size, paint, shrunk, stretch, to_grey

# pydicom quotes malformed values in its warnings, and those may be a patient's.
logging.getLogger("pydicom").disabled = True
warnings.filterwarnings("ignore", module=r"pydicom\.")

SYNTAX_OF_ENCODING = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}
PIXEL_TAGS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
OPTIONAL_TAGS = (
    "RescaleSlope",
    "RescaleIntercept",
    "WindowCenter",
    "WindowWidth",
    "VOILUTFunction",
    "PresentationLUTShape",
    "PixelPaddingValue",
    "PixelPaddingRangeLimit",
    "NumberOfFrames",
)


def dicom_readings(data: bytes) -> Iterator[Radiograph]:
    """The film as its tags describe it, then its negative if they disagree on which end is white."""
    check_inflated_size(data)
    dataset = pydicom.dcmread(BytesIO(data), force=True)
    for keyword in OPTIONAL_TAGS:
        if keyword in dataset and dataset[keyword].is_empty:
            del dataset[keyword]
    _drop_impossible_values(dataset)
    stored = _grey_values(dataset)
    for keyword in PIXEL_TAGS:
        dataset.pop(keyword, None)
    drop_empty_tables(dataset)
    yield from _readings(stored, dataset)


def read_tags(data: bytes) -> Dataset:
    check_inflated_size(data)
    return pydicom.dcmread(BytesIO(data), force=True, stop_before_pixels=True)


def check_inflated_size(data: bytes) -> None:
    """pydicom would inflate a deflated file whole, however large that makes it."""
    stream = BytesIO(data)
    stream.seek(132 if data[128:132] == b"DICM" else 0)
    meta = read_dataset(stream, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        limit = 2 * limits.REQUEST_BYTES
        if len(zlib.decompressobj(-zlib.MAX_WBITS).decompress(stream.read(), limit)) == limit:
            raise LimitError(f"The DICOM file inflates past the limit of {limit // limits.MB} MB. Shrink the image.")


def _drop_impossible_values(dataset: Dataset) -> None:
    """A slope of 0 would blank the film, and pydicom fails on a function that the standard lacks."""
    if dataset.get("RescaleSlope") == 0:
        dataset.RescaleSlope = 1
    if str(dataset.get("VOILUTFunction", "LINEAR")).upper() not in {"LINEAR", "LINEAR_EXACT", "SIGMOID"}:
        del dataset.VOILUTFunction


def _grey_values(dataset: Dataset) -> NDArray[Any]:
    _check_one_image(dataset)
    stored = _stored_values(dataset)
    if stored.dtype.kind == "f":  # Floats come without the two tags from which pydicom scales a window's output.
        dataset.BitsStored, dataset.PixelRepresentation = 16, 0
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        stored = pixel_tools.apply_color_lut(stored, dataset)
    return to_grey(stored)


def _check_one_image(dataset: Dataset) -> None:
    if not any(dataset.get(keyword) for keyword in PIXEL_TAGS):
        if _is_other_object(dataset):
            raise NotAChestFilmError("The DICOM file holds no image, but another object. Send the radiograph itself.")
        raise InputError("The DICOM file holds no image, or is cut off. Send the radiograph itself, whole.")
    check_size(dataset.Columns, dataset.Rows)
    if int(dataset.get("NumberOfFrames", 1)) > 1:
        raise NotAChestFilmError("The DICOM file is a series of frames, not a radiograph. Send one frontal view.")


def _is_other_object(dataset: Dataset) -> bool:
    """A report, a presentation state or a vendor's own object, as against an image that was cut off."""
    sop_class = uid.UID(str(dataset.get("SOPClassUID", "")))
    return bool(sop_class) and "Image" not in sop_class.name and "Rows" not in dataset and "SOPInstanceUID" in dataset


def _stored_values(dataset: Dataset) -> NDArray[Any]:
    if not dataset.file_meta.get("TransferSyntaxUID"):
        implicit, little_endian = dataset.original_encoding
        dataset.file_meta.TransferSyntaxUID = SYNTAX_OF_ENCODING[bool(implicit), bool(little_endian)]
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax in dicom_codecs.DECODER_DEPENDENCIES:
        decoded = pixel_tools.pixel_array(dataset, index=0, decoding_plugin=dicom_codecs.PLUGIN)
        return dicom_codecs.without_overlay_bits(decoded, dataset.BitsStored)
    if syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        return pixel_tools.pixel_array(dataset, index=0)
    raise InputError(
        f"The DICOM transfer syntax {syntax.name[:80]} ({syntax[:64]}) cannot be decoded. Export the film uncompressed."
    )


def _padding(stored: NDArray[Any], dataset: Dataset) -> Mask | None:
    if "PixelPaddingValue" not in dataset:
        return None
    ends = [dataset.PixelPaddingValue, dataset.get("PixelPaddingRangeLimit", dataset.PixelPaddingValue)]
    low, high = np.sort(np.array(ends).astype(stored.dtype))  # The cast mends a signed value written unsigned.
    padding: Mask = (stored >= low) & (stored <= high)
    return padding if padding.any() else None


def _readings(stored: NDArray[Any], dataset: Dataset) -> Iterator[Radiograph]:
    padding, shutter = _padding(stored, dataset), shuttered(dataset, stored.shape)
    masks = [mask for mask in (padding, shutter) if mask is not None]
    hidden = np.logical_or.reduce(masks) if masks else None
    values = stored if hidden is None else _filled(stored, hidden)
    low, high = film_range(values)
    at_low, at_high = brightness(np.array([low, high]).astype(stored.dtype), dataset)
    high_is_black = bool(at_high < at_low)

    def reading(negated: bool) -> Radiograph:
        def shades_of(levels: NDArray[Any]) -> NDArray[np.uint8]:
            shown = brightness(levels, dataset)
            return stretch(-shown.astype(np.float64) if negated else shown)

        ends = low, high
        if shutter is not None:  # Stretched as if the file held black there.
            ends = film_range(np.where(shutter, _black(values, dataset, high_is_black != negated), values))
        picture = paint(values, *ends, shades_of)
        if hidden is not None:  # Whatever ShutterPresentationValue says: the models know black borders.
            picture.paste(0, mask=Image.fromarray(hidden))
        if Radiograph(picture, picture.size, dataset).mirrored:
            picture = ImageOps.mirror(picture)
        return Radiograph(shrunk(picture), picture.size, dataset)

    yield reading(negated=False)
    if high_is_black != (dataset.PhotometricInterpretation == "MONOCHROME1"):
        yield reading(negated=True)


def _filled(stored: NDArray[Any], hidden: Mask) -> NDArray[Any]:
    """With one of the film's middling values in place of the hidden ones, which must not widen its range."""
    visible = sample_of(stored)[~sample_of(hidden)]
    middling = np.sort(visible)[len(visible) // 2] if len(visible) else stored.flat[0]
    return np.where(hidden, middling, stored)


def _black(values: NDArray[Any], dataset: Dataset, high_is_black: bool) -> Any:
    """The stored value of black, which no value of the film passes."""
    if values.dtype.kind != "u":
        return values.max() if high_is_black else values.min()
    highest = min(2**dataset.BitsStored - 1, np.iinfo(values.dtype).max)
    return values.max(initial=highest) if high_is_black else values.dtype.type(0)
