"""Radiographs for tests, in every form that hospitals send."""

import os
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate

from magda.imaging.phantom import phantom
from magda.imaging.reader import read_radiograph

SAMPLES = Path(find_spec("data_store").origin).with_name("data")
RG1 = SAMPLES / "RG1_UNCR.dcm"
DATA = Path(os.environ.get("MAGDA_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))
needs_data = pytest.mark.skipif(not (DATA / "nih").is_dir(), reason="set MAGDA_TEST_DATA to the real data sets")


@cache
def real_film():
    """pydicom-data's chest radiograph as 8-bit pixels of about 920 x 980."""
    return np.asarray(read_radiograph(RG1.read_bytes()).picture.reduce(2))


def saved(pixels, kind="PNG", **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.ascontiguousarray(pixels))
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


@cache
def chest(seed=0, side=320):
    return saved(phantom(seed, side).picture)


def dataset(pixels, photometric="MONOCHROME2", bits=None, **tags):
    film = Dataset()
    film.file_meta = FileMetaDataset()
    film.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    film.SOPClassUID, film.Modality = uid.ComputedRadiographyImageStorage, "CR"
    film.StudyInstanceUID, film.SeriesInstanceUID = uid.generate_uid(), uid.generate_uid()
    film.set_pixel_data(np.ascontiguousarray(pixels), photometric, bits or 8 * pixels.itemsize)
    for keyword, value in tags.items():
        setattr(film, keyword, value)
    return film


def written(film, **options):
    film.save_as(file := BytesIO(), **{"enforce_file_format": True} | options)
    return file.getvalue()


def dicom(pixels=None, photometric="MONOCHROME2", bits=None, **tags):
    return written(
        dataset(np.asarray(phantom(0, 320).picture) if pixels is None else pixels, photometric, bits, **tags)
    )


def deep(film, bits):
    return (film / 255 * (2**bits - 1)).round().astype(np.uint16)


def compressed(pixels, syntax, encode, bits=None, photometric="MONOCHROME2"):
    film = dataset(pixels, photometric)
    if bits:  # Set afterwards, so that the pixels may hold more.
        film.BitsStored, film.HighBit = bits, bits - 1
    film.file_meta.TransferSyntaxUID, film.PixelData = (
        syntax,
        encapsulate([bytes(encode(np.ascontiguousarray(pixels)))]),
    )
    film["PixelData"].VR = "OB"
    return written(film)


def decoded(data):
    return np.asarray(read_radiograph(data).picture, int)


@cache
def small_film():
    """The real film at 307 x 326, from 0 to 255."""
    return decoded(saved(real_film()[::3, ::3])).astype(np.uint8)
