"""PNG, JPEG, TIFF and their like."""

import warnings
from io import BytesIO
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from magda import limits
from magda.errors import InputError, LimitError, NotAChestFilmError
from magda.imaging.memory import check_memory
from magda.imaging.outliers import film_range
from magda.imaging.radiograph import KEPT_SIDE, Radiograph, check_size, paint, shrunk, to_grey

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")
EXIF_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
WHITE_IS_ZERO = 0
USUAL_PIXELS = 3000 * 3000

# Pillow warns of sizes that we accept, or refuse with a message of our own.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def read_raster(data: bytes) -> Radiograph:
    try:
        image = Image.open(BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        raise InputError("The file is not a PNG, JPEG, TIFF or DICOM image. Export the film as one of these.") from None
    except Image.DecompressionBombError:
        raise LimitError(f"The image is past the limit of {limits.PIXELS // 10**6} megapixels. Shrink it.") from None
    except OSError:  # The WebP decoder takes its memory on opening, before the size is known.
        check_memory(USUAL_PIXELS)
        raise
    width, height = image.size
    check_size(width, height)
    if image.format == "TIFF" and getattr(image, "is_animated", False):
        raise NotAChestFilmError("The TIFF has several pages. Send each view as a file of its own.")
    try:
        pixels = _pixels(image, data)
    except OSError:
        check_memory(width * height)
        raise
    low, high = film_range(pixels)
    if pixels.dtype == np.uint8 and min(pixels.shape) >= 2 * KEPT_SIDE:  # Shrinking first leaves less to paint.
        pixels = np.asarray(shrunk(Image.fromarray(pixels)))
    picture = shrunk(paint(pixels, low, high))
    # Pillow turns a TIFF itself, and would decode a PNG again to look for EXIF data that it has not met yet.
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1) if "exif" in image.info else 1
    if orientation in EXIF_TURNS:
        picture = picture.transpose(EXIF_TURNS[orientation])
    long, short = max(width, height), min(width, height)
    return Radiograph(picture, (long, short) if picture.width > picture.height else (short, long))


def _pixels(image: Image.Image, data: bytes) -> NDArray[Any]:
    if image.format == "PNG":  # Quicker than Pillow, which also cuts 16-bit colour down to 8 bits.
        return to_grey(imagecodecs.png_decode(data))
    tiff = image.getexif() if image.format == "TIFF" else Image.Exif()
    if image.mode.startswith("RGB") and tiff.get(ExifTags.Base.BitsPerSample, (8,))[0] > 8:
        return to_grey(imagecodecs.tiff_decode(data))
    # A JPEG's brightness alone, but at full size: decoded smaller, its range narrows and BioViL-T's scores drift.
    image.draft("L", image.size)
    if not image.mode.startswith(("I", "F")):
        return np.asarray(image if image.mode == "L" else image.convert("L"))
    pixels = np.asarray(image)
    if tiff.get(ExifTags.Base.PhotometricInterpretation) != WHITE_IS_ZERO:
        return pixels
    # Pillow honours this flag only up to 8 bits. Subtracting floats from a huge outlier would round them all alike.
    return -pixels if image.mode == "F" else pixels.max() - pixels
