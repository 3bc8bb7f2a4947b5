"""Tell a decoder that ran out of memory from one that met a damaged file."""

import re

import numpy as np

from magda.errors import is_out_of_memory

# The decoded samples, OpenJPEG's 32-bit copies of them, and its threads.
BYTES_PER_SAMPLE = 16
# How NumPy, libjpeg, libpng, libtiff, OpenJPEG and CharLS say it. pydicom passes on a plugin's message alone, and
# that of a bare MemoryError is empty.
MESSAGES = re.compile(
    r"unable to allocate|(out of|insufficient|not enough) memory|no memory could|bad_alloc|plugins:\s+\w+: $", re.I
)


def ran_out_of_memory(error: Exception) -> bool:
    return is_out_of_memory(error) or bool(MESSAGES.search(str(error)))


def check_memory(samples: int) -> None:
    """Raise MemoryError if an image of this size cannot be decoded now.

    For after a failure: OpenJPEG and Pillow report a failed allocation in the same words as a broken stream.
    """
    np.empty(samples * BYTES_PER_SAMPLE, np.uint8)
