"""What Python callers pass, as the bytes and values that a request would bring. So one reader serves both."""

import json
import sys
from collections.abc import Iterable, Mapping
from datetime import date
from io import BytesIO
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from magda import limits
from magda.errors import InputError, LimitError
from magda.guidelines.model import GuidelineSet
from magda.guidelines.reader import read_guidelines
from magda.history.events import History
from magda.history.reader import read_history
from magda.history.times import Moment, read_moment
from magda.imaging.radiograph import check_size, to_grey
from magda.storage import read_file

if TYPE_CHECKING:
    from pydicom import Dataset

type FileInput = bytes | str | PathLike[str] | IO[bytes]
type ImageInput = FileInput | Image.Image | NDArray[Any] | Dataset
type HistoryInput = FileInput | Mapping[str, Any] | History

IMAGE_KINDS = "a path, bytes, an open binary file, a PIL image, a NumPy array or a pydicom Dataset"


def is_left_out(value: object) -> bool:
    """As in a form, an empty text counts as none."""
    return value is None or (isinstance(value, str) and not value)


def is_one_image(value: object) -> bool:
    return _is_file(value) or isinstance(value, Image.Image | np.ndarray) or _is_dataset(value)


def study_images(images: object) -> list[bytes]:
    """From one image, or the views of one study."""
    if is_one_image(images) or isinstance(images, Mapping) or not isinstance(images, Iterable):
        return [image_bytes(images)]
    views = list(islice(images, limits.IMAGES + 1))
    if len(views) > limits.IMAGES and all(map(is_one_image, views)):
        raise LimitError(
            f"There are too many images: the limit is {limits.IMAGES} views of one study. "
            "Several studies need a call each, or `diagnose_many` in Python."
        )
    return [image_bytes(view) for view in views]


def image_bytes(image: object) -> bytes:
    if isinstance(image, np.ndarray):
        return _from_array(image)
    if isinstance(image, Image.Image):
        return _from_picture(image)
    if _is_dataset(image):
        return _from_dataset(image)
    if _is_file(image):
        return _file_bytes(image, limits.REQUEST_BYTES)
    raise InputError(f"An image must be {IMAGE_KINDS}, not {type(image).__name__}.")


def as_history(source: object) -> History:
    if isinstance(source, History):
        return source
    if isinstance(source, Mapping):
        return read_history(source)
    if _is_file(source):
        return read_history(_file_bytes(source, limits.HISTORY_BYTES))
    raise InputError(f"A history must be a dict, a path, bytes or an open binary file, not {type(source).__name__}.")


def as_moment(time: object, field: str) -> Moment:
    return read_moment(time.isoformat() if isinstance(time, date) else time, field)


def as_guidelines(fields: Mapping[str, Any]) -> GuidelineSet:
    try:
        text = json.dumps(dict(fields))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Guidelines may hold only dicts, lists, text and numbers: {error}.") from None
    return read_guidelines(text.encode(), "guidelines.json")


def _is_file(value: object) -> bool:
    return isinstance(value, bytes | bytearray | memoryview | str | PathLike) or hasattr(value, "read")


def _is_dataset(value: object) -> bool:
    """Importing pydicom takes long, and whoever has a data set has done so already."""
    pydicom = sys.modules.get("pydicom")  # Another thread may be halfway through importing it.
    return isinstance(value, getattr(pydicom, "Dataset", ()))


def _file_bytes(file: Any, limit: int) -> bytes:
    if isinstance(file, bytes | bytearray | memoryview):
        return bytes(file)
    try:
        data = read_file(Path(file), limit) if isinstance(file, str | PathLike) else file.read(limit + 1)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"The file cannot be read ({type(error).__name__}). Give a path, or open it with 'rb'."
        ) from None
    if not isinstance(data, bytes):
        raise InputError("The file is open as text. Open it with 'rb'.")
    return data


def _from_array(pixels: NDArray[Any]) -> bytes:
    if pixels.ndim == 3 and len(pixels) == 1:  # a channel first, as torch has it
        pixels = pixels[0]
    is_picture = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in {1, 3, 4})
    if not is_picture or not pixels.size or pixels.dtype.kind not in "uif":
        raise InputError(
            "An array must hold one image's numbers, as (rows, columns) or (rows, columns, channels). "
            f"This one is {pixels.shape} of {pixels.dtype}."
        )
    check_size(pixels.shape[1], pixels.shape[0])
    grey = to_grey(pixels)
    if grey.dtype not in (np.uint8, np.uint16):
        grey = grey.astype(np.float32)
    return _from_picture(Image.fromarray(np.ascontiguousarray(grey)))


def _from_picture(picture: Image.Image) -> bytes:
    """An uncompressed TIFF holds every mode without loss."""
    check_size(*picture.size)
    try:
        upright = ImageOps.exif_transpose(picture)
        upright.info = {}  # or its file's own compression would be used
        upright.save(file := BytesIO(), "TIFF")
    except (OSError, ValueError, SystemError) as error:
        raise InputError(
            f"The PIL image is closed, empty or damaged ({type(error).__name__}). Open it again."
        ) from None
    return file.getvalue()


def _from_dataset(dataset: Any) -> bytes:
    has_encoding = getattr(dataset, "file_meta", {}).get("TransferSyntaxUID") or None not in dataset.original_encoding
    encoding = {} if has_encoding else {"implicit_vr": True, "little_endian": True}
    try:
        dataset.save_as(file := BytesIO(), **encoding)
    except MemoryError:
        raise
    except Exception as error:  # pydicom fails in many ways, and may quote a patient's data.
        raise InputError(f"The pydicom Dataset cannot be encoded ({type(error).__name__}). Give its file.") from None
    return file.getvalue()
