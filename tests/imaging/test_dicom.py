from functools import partial

import imagecodecs
import numpy as np
import pytest
from pydicom import Dataset, uid

from magda.imaging.reader import read_radiograph
from magda.imaging.study import admit
from tests.support.films import compressed, decoded, deep, dicom, small_film

SEQUENCES = ["ModalityLUTSequence", "VOILUTSequence", "PresentationLUTSequence"]
SQUARES = np.linspace(0, 1, 4096) ** 2


def item(descriptor=None, data=None):
    table = Dataset()
    table.add_new("LUTDescriptor", "US", descriptor)
    table.add_new("LUTData", "US" if isinstance(data, list) else "OW", data)
    return table


def roots():
    """The film that a table of squares restores."""
    return deep(255 * (small_film() / 255) ** 0.5, 12)


def error(data):
    return np.abs(decoded(data) - small_film()).max()


@pytest.mark.parametrize("sequence", SEQUENCES)
@pytest.mark.parametrize(
    "empty", [Dataset(), item(), item([4096, 0, 12]), item(None, bytes(8)), item([4096, 0, 12], bytes(8192))]
)
def test_an_empty_table_gives_way_to_the_window(sequence, empty):
    film = partial(dicom, deep(small_film(), 12), WindowCenter=2000, WindowWidth=3000)
    assert np.array_equal(decoded(film(**{sequence: [empty]})), decoded(film()))


@pytest.mark.parametrize("sequence", SEQUENCES)
@pytest.mark.parametrize(("bits", "packing"), [(8, "u1"), (8, "<u2"), (8, "list"), (12, "<u2"), (12, "list")])
def test_a_long_table_of_any_depth_and_packing_is_applied(sequence, bits, packing):
    entries = (SQUARES * (2**bits - 1)).round()
    data = entries.astype(int).tolist() if packing == "list" else entries.astype(packing).tobytes()
    assert error(dicom(roots(), bits=12, **{sequence: [Dataset(), item([4096, 0, bits], data)]})) <= 1


def test_a_table_may_start_at_a_negative_value_written_unsigned():
    table = item([4096, 65536 - 2048, 16], (SQUARES * 65535).astype("<u2").tobytes())
    assert error(dicom(roots().astype(np.int16) - 2048, bits=12, VOILUTSequence=[table])) <= 1


def test_a_window_follows_a_12_bit_modality_table():
    table = item([4096, 0, 12], (SQUARES * 4095).astype("<u2").tobytes())
    assert error(dicom(roots(), bits=12, ModalityLUTSequence=[table], WindowCenter=2048, WindowWidth=4096)) <= 1


CODECS = {
    uid.JPEG2000Lossless: partial(imagecodecs.jpeg2k_encode, codecformat="j2k"),
    uid.HTJ2KLossless: partial(imagecodecs.htj2k_encode, reversible=True),
    uid.JPEGLSLossless: lambda pixels: imagecodecs.jpegls_encode(pixels.view(np.uint16)),
    uid.JPEGLosslessSV1: lambda pixels: imagecodecs.jpeg8_encode(
        pixels.view(np.uint16), lossless=True, bitspersample=16
    ),
}


@pytest.mark.parametrize("syntax", CODECS)
@pytest.mark.parametrize("bit", [12, 15])
@pytest.mark.parametrize("signed", [False, True])
def test_an_overlay_above_the_stored_bits_is_not_part_of_the_film(syntax, bit, signed):
    pixels = deep(small_film(), 12) ^ (0x800 if signed else 0)
    pixels[20:60, 20:200] |= 1 << bit
    assert error(compressed(pixels.view(np.int16) if signed else pixels, syntax, CODECS[syntax], 12)) == 0


def test_a_film_deeper_than_its_tag_says_keeps_its_high_bits():
    assert error(compressed(deep(small_film(), 14), uid.JPEG2000Lossless, CODECS[uid.JPEG2000Lossless], 12)) == 0


@pytest.mark.parametrize("negative", [False, True])
@pytest.mark.parametrize(
    ("photometric", "tags"),
    [
        ("MONOCHROME1", {"PresentationLUTShape": "IDENTITY"}),
        ("MONOCHROME2", {"PresentationLUTShape": "INVERSE"}),
        ("MONOCHROME1", {"PresentationLUTSequence": [item([256, 0, 16], list(range(65535, -1, -257)))]}),
        ("MONOCHROME1", {"RescaleSlope": -1, "RescaleIntercept": 255}),
    ],
)
def test_contradictory_inversions_are_read_the_way_that_gives_a_chest(gate, photometric, tags, negative):
    shutter = {"ShutterShape": "RECTANGULAR", "ShutterUpperHorizontalEdge": 3}
    data = dicom(255 - small_film() if negative else small_film(), photometric, **tags, **shutter)
    for override_gate in (False, True):
        (view,) = admit([data], gate, override_gate)
        picture = np.asarray(view.radiograph.picture, int)
        assert view.objection is None
        assert np.abs(picture - small_film())[2:].max() <= 1
        assert not picture[:2].any()


@pytest.mark.parametrize("orientation", [["R", "F"], ["RP", "FL"], "R"])
def test_a_film_tagged_as_mirrored_is_turned_the_right_way_round(orientation):
    film = read_radiograph(dicom(small_film()[:, ::-1], PatientOrientation=orientation))
    assert film.mirrored
    assert np.array_equal(film.picture, small_film())
    assert np.array_equal(film.stored_picture, small_film()[:, ::-1])


@pytest.mark.parametrize("orientation", [["L", "F"], "", ["R", "H"], ["R", "L"], ["F", "R"], ["A", "F"], "REMOVED"])
def test_no_other_orientation_flips_an_upright_film(orientation):
    film = read_radiograph(dicom(small_film(), PatientOrientation=orientation))
    assert not film.mirrored
    assert np.array_equal(film.picture, small_film())
    assert np.array_equal(film.stored_picture, small_film())


@pytest.mark.parametrize("tags", [{"RescaleSlope": 0, "RescaleIntercept": 0}, {"VOILUTFunction": "LOG"}])
def test_an_impossible_slope_or_function_is_ignored(tags):
    film = partial(dicom, deep(small_film(), 12), WindowCenter=2000, WindowWidth=3000)
    assert np.array_equal(decoded(film(**tags)), decoded(film()))
