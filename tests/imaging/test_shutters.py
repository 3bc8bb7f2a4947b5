import numpy as np
import pytest
from pydicom.pixels import pack_bits

from magda.errors import NotAChestFilmError
from magda.imaging.study import admit
from tests.support.films import dataset, decoded, deep, dicom, small_film, written

ROWS, COLUMNS = np.indices(small_film().shape) + 1
EDGES = ("UpperHorizontal", "LowerHorizontal", "LeftVertical", "RightVertical")


def rectangle(*edges):
    return {"ShutterShape": "RECTANGULAR"} | {f"Shutter{name}Edge": at for name, at in zip(EDGES, edges, strict=True)}


def circle(centre, radius):
    return {"ShutterShape": "CIRCULAR", "CenterOfCircularShutter": centre, "RadiusOfCircularShutter": radius}


def polygon(*vertices):
    return {"ShutterShape": "POLYGONAL", "VerticesOfThePolygonalShutter": list(vertices)}


IN_BOX = (ROWS >= 21) & (ROWS <= 300) & (COLUMNS >= 11) & (COLUMNS <= 290)
IN_CIRCLE = np.hypot(ROWS - 170, COLUMNS - 150) <= 160
SHUTTERS = {
    "rectangle": (rectangle(21, 300, 11, 290), IN_BOX),
    "white rectangle": (rectangle(21, 300, 11, 290) | {"ShutterPresentationValue": 65535}, IN_BOX),
    "edges swapped": (rectangle(300, 21, 290, 11), IN_BOX),
    "edges missing or outside": (rectangle(21, None, -5, 9000), ROWS >= 21),
    "circle": (circle([170, 150], 160), IN_CIRCLE),
    "circle on tall pixels": (
        circle([170, 150], 160) | {"PixelAspectRatio": [2, 1]},
        np.hypot(2 * (ROWS - 170), COLUMNS - 150) <= 160,
    ),
    "polygon": (polygon(11, 1, 11, 300, 310, 1), (ROWS >= 11) & (ROWS + COLUMNS <= 311)),
    "two shapes": (
        rectangle(21, 300, 11, 290) | circle([170, 150], 160) | {"ShutterShape": ["CIRCULAR", "RECTANGULAR"]},
        IN_BOX & IN_CIRCLE,
    ),
    "one of two malformed": (rectangle(21, 300, 11, 290) | {"ShutterShape": ["CIRCULAR", "RECTANGULAR"]}, IN_BOX),
}


def surrounded(visible, value):
    return np.where(visible, deep(small_film(), 11) + 300, value).astype(np.uint16)


@pytest.mark.parametrize("name", SHUTTERS)
def test_a_shuttered_film_is_read_as_with_that_area_black(name):
    tags, visible = SHUTTERS[name]
    expected, bright = decoded(dicom(surrounded(visible, 0), bits=12)), surrounded(visible, 4095)
    assert np.array_equal(decoded(dicom(bright, bits=12, **tags)), expected)
    assert np.array_equal(decoded(dicom(4095 - bright, "MONOCHROME1", 12, **tags)), expected)


def test_a_bitmap_shutter_hides_the_set_bits_of_its_overlay():
    film = dataset(surrounded(IN_CIRCLE, 4095), ShutterShape="BITMAP", ShutterOverlayGroup=0x6002)
    for element, value in {0x0010: film.Rows, 0x0011: film.Columns, 0x0100: 1}.items():
        film.add_new((0x6002, element), "US", value)
    film.add_new((0x6002, 0x3000), "OW", pack_bits(~IN_CIRCLE))
    assert np.array_equal(decoded(written(film)), decoded(dicom(surrounded(IN_CIRCLE, 0))))


@pytest.mark.parametrize(
    "tags",
    [
        rectangle(0, 0, 0, 0),
        rectangle(1000, 2000, 1000, 2000),
        circle([170, 150], 0),
        circle(170, 100),
        polygon(1, 1, 300, 300),
        polygon(1, 1, 300, 300, 1),
        {"ShutterShape": "BITMAP", "ShutterOverlayGroup": 0x6000},
        {"ShutterShape": "STAR"},
        {"ShutterShape": ""},
    ],
)
def test_a_malformed_shutter_hides_nothing(tags):
    assert np.array_equal(decoded(dicom(small_film(), **tags)), small_film())


def test_a_shutter_that_hides_the_chest_is_named_in_the_refusal(gate):
    with pytest.raises(NotAChestFilmError, match="display shutter"):
        admit([dicom(small_film(), **rectangle(200, 900, 200, 900))], gate)
