import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from magda.imaging.outliers import film_range
from magda.imaging.phantom import phantom
from tests.support.films import dataset, decoded, deep, dicom, saved, small_film, written

OFFSET = 30_000  # leaves room for dark outliers


def mark(draw):
    """How much of each pixel the drawing covers."""
    canvas = Image.new("L", small_film().shape[::-1])
    draw(ImageDraw.Draw(canvas))
    return np.asarray(canvas) / 255


def float_dicom(pixels, **tags):
    film = dataset(pixels, **tags)
    del film.PixelData, film.BitsStored, film.HighBit, film.PixelRepresentation
    film.FloatPixelData, film.BitsAllocated = (pixels / 1000).astype("<f4").tobytes(), 32
    return written(film)


MARKS = {
    "pixel": lambda pen: pen.point((40, 41), 255),
    "line": lambda pen: pen.line((0, 100, 400, 100), 255),
    "marker": lambda pen: pen.ellipse((10, 10, 50, 50), 255),
    "banner": lambda pen: pen.rectangle((0, 0, 400, 100), 255),
    "small text": lambda pen: pen.text((10, 10), "L portable", 255, font_size=9),
    "much text": lambda pen: pen.multiline_text((5, 5), "PORTABLE AP SUPINE 12:30\n" * 4, 255, font_size=22),
}
FORMATS = {
    "PNG": saved,
    "TIFF": lambda pixels: saved(pixels, "TIFF"),
    "float TIFF": lambda pixels: saved(pixels.astype(np.float32) / 65535, "TIFF"),
    "DICOM": dicom,
    "MONOCHROME1": lambda pixels: dicom(65535 - pixels, "MONOCHROME1"),
    "signed": lambda pixels: dicom((pixels.astype(int) - 32768).astype(np.int16)),
    "window over everything": lambda pixels: dicom(pixels, WindowCenter=32768, WindowWidth=65536),
    "float DICOM": lambda pixels: float_dicom(pixels, WindowCenter=33, WindowWidth=70),
}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", MARKS)
def test_an_outlier_leaves_the_rest_of_the_film_as_it_was(name, form):
    clean = small_film().copy()
    clean[-1, :2] = 0, 255  # where no mark covers them
    cover, film = mark(MARKS[name]), deep(clean, 12) + OFFSET
    for value, shade in [(65535, 255), (0, 0)]:
        picture = decoded(FORMATS[form]((film * (1 - cover) + value * cover).round().astype(np.uint16)))
        assert np.abs(picture - clean)[cover == 0].max() <= 1
        assert (picture[cover == 1] == shade).all()


def test_soft_text_only_twice_as_bright_as_the_film_is_an_outlier():
    cover = mark(lambda pen: pen.text((100, 150), "L portable", 255, font_size=20))
    pixels = deep(small_film(), 11) * (1 - cover) + 4095 * cover
    assert np.abs(decoded(dicom(pixels.astype(np.uint16), bits=12)) - small_film())[cover == 0].max() <= 1


@pytest.mark.parametrize("name", ["pixel", "line", "marker"])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_saturated_mark_a_third_above_the_film_is_an_outlier(name, bits):
    film = (deep(small_film(), bits) * 0.75).astype(np.uint16)
    film[-1, :2] = film.min(), film.max()  # where no mark covers them
    marked = mark(MARKS[name]) > 0
    picture = decoded(dicom(np.where(marked, 2**bits - 1, film), bits=bits))
    assert np.array_equal(picture[~marked], decoded(dicom(film, bits=bits))[~marked])


@settings(max_examples=40)
@given(st.integers(0, 5), st.lists(st.integers(0, 26_000) | st.integers(38_000, 65535), min_size=1, max_size=6))
def test_stray_pixels_of_any_values_change_no_other_pixel(seed, strays):
    film = deep(np.asarray(phantom(seed, 224).picture), 12) + OFFSET
    marked = film.copy()
    marked[100, 100 : 100 + len(strays)] = strays
    assert np.array_equal(decoded(saved(marked))[marked == film], decoded(saved(film))[marked == film])


@settings(max_examples=40)
@given(st.integers(0, 5), st.floats(0.4, 2.5), st.integers(10, 16), st.integers(0, 150))
def test_an_ordinary_film_is_stretched_from_minimum_to_maximum(seed, gamma, bits, border):
    film = np.pad(deep(255 * (np.asarray(phantom(seed, 224).picture) / 255) ** gamma, bits), border)
    assert np.array_equal(decoded(saved(film)), (film / film.max() * 255 + 0.5).astype(int))


def test_a_small_film_on_a_noisy_plate_is_no_outlier():
    plate = np.random.default_rng(0).normal(60_000, 20, (700, 700)).astype(np.uint16)
    plate[:326, :307] = deep(small_film(), 15)[:326, :307]
    assert decoded(saved(plate))[:326, :307].std() > 20


def test_a_marker_in_8_bits_stays_in_the_range_as_in_biovil_ts_reference():
    film = small_film() // 8
    film[:10, :10] = 255
    assert np.abs(decoded(saved(film)) - film).max() <= 1


@pytest.mark.parametrize("write", [saved, lambda pixels: dicom(pixels, bits=8)])
@pytest.mark.parametrize("strays", [[255], [0], [0, 255, 250]])
@pytest.mark.parametrize("place", [0, 101])
def test_stray_pixels_in_8_bits_change_no_other_pixel(write, strays, place):
    film = small_film() // 3 + 80
    film[-1, :2] = film.min(), film.max()
    marked = film.copy()
    marked[place, place : place + len(strays)] = strays
    assert np.array_equal(decoded(write(marked))[marked == film], decoded(write(film))[marked == film])


@pytest.mark.parametrize("rows", [60, 150])
def test_a_large_noisy_banner_is_left_out(rows):
    random = np.random.default_rng(0)
    pixels = random.integers(0, 4096, (400, 400)).astype(np.uint16)
    pixels[:rows] = random.integers(60000, 65535, (rows, 400))
    assert film_range(pixels) == (0, 4095)
