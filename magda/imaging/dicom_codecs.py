"""A pydicom decoder plugin for every JPEG family, on imagecodecs.

Of pydicom's own plugins, the one for 12-bit JPEG is GPL, and GDCM can abort the whole process on a damaged file.
"""

import os
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from pydicom import uid
from pydicom.pixels import get_decoder
from pydicom.pixels.decoders.base import DecodeRunner
from pydicom.pixels.utils import _get_jpg_parameters, get_j2k_parameters

from magda.imaging.memory import check_memory

PLUGIN = "imagecodecs"
JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
JPEG_LS = (uid.JPEGLSLossless, uid.JPEGLSNearLossless)
JPEG_2000 = (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K)
DECODER_DEPENDENCIES = dict.fromkeys((*JPEG, *JPEG_LS, *JPEG_2000), ("imagecodecs",))
END_OF_IMAGE = b"\xff\xd9"


def is_available(syntax: str) -> bool:
    return syntax in DECODER_DEPENDENCIES


def decode_frame(source: bytes, runner: DecodeRunner) -> bytes:
    try:
        return _decode(source, runner)
    except MemoryError:  # pydicom keeps an error's message and drops its type.
        raise MemoryError("out of memory") from None


def _decode(source: bytes, runner: DecodeRunner) -> bytes:
    # libjpeg fills the rest of a cut-off image with grey and only warns.
    if END_OF_IMAGE not in source[-64:]:
        raise ValueError("the compressed image is cut off")
    wavelet = runner.transfer_syntax in JPEG_2000
    precision = (get_j2k_parameters if wavelet else _get_jpg_parameters)(source).get("precision", runner.bits_stored)
    signed = wavelet and runner.get_option("j2k_is_signed", False)
    kind = np.dtype(f"{'i' if signed else 'u'}{1 if precision <= 8 else 2 if precision <= 16 else 4}")
    # Decoding into a buffer of the declared size refuses a stream that is secretly larger.
    samples = (runner.samples_per_pixel,) if runner.samples_per_pixel > 1 else ()
    out = np.zeros((runner.rows, runner.columns, *samples), kind)
    if wavelet:
        try:
            out = imagecodecs.jpeg2k_decode(source, numthreads=os.cpu_count(), out=out)
        except imagecodecs.Jpeg2kError:
            check_memory(out.size)
            raise
    elif runner.transfer_syntax in JPEG_LS:
        out = imagecodecs.jpegls_decode(source, out=out)
    else:
        out = imagecodecs.jpeg8_decode(source, out=out)
    runner.set_option("bits_allocated", 8 * kind.itemsize)
    if samples:
        runner.set_option("planar_configuration", 0)
        if runner.transfer_syntax not in JPEG_LS:
            runner.set_option("photometric_interpretation", "RGB")
    return out.tobytes()


def without_overlay_bits(pixels: NDArray[Any], bits_stored: int) -> NDArray[Any]:
    """Clear the bits above the stored ones (PS3.5 8.1.1), which pydicom keeps in JPEG 2000 and signed JPEG-LS.

    They stay where BitsStored is too low for the film itself: clearing them would then make it rougher.
    """
    spare = 8 * pixels.itemsize - bits_stored
    if spare <= 0:
        return pixels
    extremes = np.array([pixels.min(), pixels.max()])
    if np.array_equal(extremes << spare >> spare, extremes):
        return pixels
    cleared: NDArray[Any] = pixels << spare >> spare
    return cleared if _roughness(cleared) <= _roughness(pixels) else pixels


def _roughness(pixels: NDArray[Any]) -> int:
    wide = pixels.astype(np.int32)
    return sum(int(np.abs(np.diff(wide, axis=axis)).sum()) for axis in (0, 1))


for _syntax in DECODER_DEPENDENCIES:
    get_decoder(_syntax).add_plugin(PLUGIN, (__name__, "decode_frame"))
