"""Tell an image's format by its content, and decode it."""

from collections.abc import Iterator
from contextlib import suppress

from PIL import Image

from magda import limits
from magda.errors import InputError, LimitError, MagdaError, UnavailableError
from magda.imaging.memory import ran_out_of_memory
from magda.imaging.radiograph import Radiograph
from magda.imaging.raster import read_raster

# A file without a preamble starts with its first tag, whose group is 2 or 8 in either byte order.
BARE_DICOM_STARTS = (b"\x02\x00", b"\x08\x00", b"\x00\x08")


def is_dicom(data: bytes) -> bool:
    return data[128:132] == b"DICM" or data.startswith(BARE_DICOM_STARTS)


def read_radiograph(data: bytes) -> Radiograph:
    return next(readings(data))


def readings(data: bytes) -> Iterator[Radiograph]:
    """The film as the file describes it, then any other way that its doubtful tags allow."""
    if not data:
        raise InputError("The image file is empty. Send it again.")
    if len(data) > limits.REQUEST_BYTES:
        raise LimitError(f"The image is past the limit of {limits.REQUEST_BYTES // limits.MB} MB. Compress it.")
    # DICOM comes first: its preamble may hold a TIFF header, which says nothing of MONOCHROME1.
    dicom = is_dicom(data)
    try:
        if dicom:
            from magda.imaging.dicom import dicom_readings

            yield from dicom_readings(data)
        else:
            yield read_raster(data)
    except MagdaError:
        raise
    except Exception as error:  # Decoders raise every kind of error, and may quote the file in it.
        if ran_out_of_memory(error):
            raise UnavailableError(
                "There is not enough memory to decode the image. Send it again later, or give magda more memory."
            ) from None
        kind = "DICOM" if dicom else "image"
        raise InputError(f"The {kind} file is damaged or cut off ({type(error).__name__}). Export it again.") from None


def unread(data: bytes) -> Radiograph:
    """What stands for a file that gave no film: a black picture, with the file's tags if they can be read."""
    tags = None
    if is_dicom(data):
        from magda.imaging.dicom import read_tags

        with suppress(Exception):  # The file is known to be odd or damaged.
            tags = read_tags(data)
    picture = Image.new("L", (limits.SHORTEST_SIDE, limits.SHORTEST_SIDE))
    return Radiograph(picture, picture.size, tags)
