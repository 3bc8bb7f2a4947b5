from unittest.mock import Mock

import imagecodecs
import pydicom
import pytest
from PIL import ImageFile

from magda.errors import InputError, UnavailableError
from magda.imaging import memory
from magda.imaging.reader import read_radiograph
from magda.imaging.study import admit
from tests.imaging.test_reader import FORMS
from tests.support.films import chest, small_film


@pytest.mark.parametrize(
    ("form", "owner", "function", "error"),
    [
        ("PNG RGB", imagecodecs, "png_decode", MemoryError()),
        ("DX", pydicom, "dcmread", MemoryError()),
        ("JPEG 2000", imagecodecs, "jpeg2k_decode", MemoryError("failed")),
        ("JPEG 12-bit", imagecodecs, "jpeg8_decode", imagecodecs.Jpeg8Error("Insufficient memory (case 4)")),
        ("RLE", pydicom.pixels.decoders.rle, "_rle_decode_frame", MemoryError()),
    ],
)
def test_running_out_of_memory_is_not_the_files_fault(monkeypatch, gate, form, owner, function, error):
    data = FORMS[form](small_film())
    monkeypatch.setattr(owner, function, Mock(side_effect=error))
    with pytest.raises(UnavailableError, match="not enough memory"):
        admit([data, chest()], gate)


@pytest.mark.parametrize(
    ("form", "owner", "function", "error"),
    [
        ("JPEG 2000", imagecodecs, "jpeg2k_decode", imagecodecs.Jpeg2kError("opj_decode or opj_end_decompress failed")),
        ("JPEG", ImageFile.ImageFile, "load", OSError("broken data stream when reading image file")),
    ],
)
def test_a_vague_failure_is_damage_only_while_there_is_memory(monkeypatch, form, owner, function, error):
    data = FORMS[form](small_film())
    monkeypatch.setattr(owner, function, Mock(side_effect=error))
    with pytest.raises(InputError, match="damaged"):
        read_radiograph(data)
    monkeypatch.setattr(memory, "BYTES_PER_SAMPLE", 2**44)
    with pytest.raises(UnavailableError):
        read_radiograph(data)
