"""Tell an image's format by its content, and decode it."""

from magda import limits
from magda.errors import InputError, LimitError, MagdaError
from magda.imaging.radiograph import Radiograph
from magda.imaging.raster import read_raster

# A file without a preamble starts with its first tag, whose group is 2 or 8 in either byte order.
BARE_DICOM_STARTS = (b"\x02\x00", b"\x08\x00", b"\x00\x08")


def is_dicom(data: bytes) -> bool:
    return data[128:132] == b"DICM" or data.startswith(BARE_DICOM_STARTS)


def read_radiograph(data: bytes) -> Radiograph:
    if not data:
        raise InputError("The image file is empty. Send it again.")
    if len(data) > limits.REQUEST_BYTES:
        raise LimitError(f"The image is past the limit of {limits.REQUEST_BYTES // limits.MB} MB. Compress it.")
    # DICOM comes first: its preamble may hold a TIFF header, which says nothing of MONOCHROME1.
    dicom = is_dicom(data)
    try:
        if dicom:
            from magda.imaging.dicom import read_dicom

            return read_dicom(data)
        return read_raster(data)
    except MagdaError:
        raise
    except Exception as error:  # Decoders raise every kind of error, and may quote the file in it.
        kind = "DICOM" if dicom else "image"
        raise InputError(f"The {kind} file is damaged or cut off ({type(error).__name__}). Export it again.") from None
