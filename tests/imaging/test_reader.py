import struct
import zlib
from io import BytesIO

import imagecodecs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from pydicom import Dataset, uid

from magda.errors import InputError, LimitError
from magda.imaging.reader import read_radiograph
from tests.support.films import SAMPLES, compressed, dataset, deep, dicom, real_film, saved, written


def turned(film, kind, orientation=6):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(np.rot90(film), kind, exif=exif, quality=95)


def palette(film):
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    image = Image.fromarray(order[film])
    image.putpalette(np.repeat(order.argsort(), 3).tolist())
    return image


def in_syntax(film, syntax):
    data = dataset(deep(film, 12), bits=12)
    if syntax == uid.RLELossless:
        data.compress(syntax)
    data.file_meta.TransferSyntaxUID = syntax
    if syntax == uid.ExplicitVRBigEndian:
        data.PixelData = deep(film, 12).byteswap().tobytes()
    return written(data)


def headerless(film, implicit):
    data = dataset(film)
    del data.file_meta
    return written(data, enforce_file_format=False, implicit_vr=implicit, little_endian=True)


def lut(table):
    item = Dataset()
    item.add_new("LUTDescriptor", "US", [len(table), 0, 16])
    item.add_new("LUTData", "OW", table.astype("<u2").tobytes())
    return [item]


def padded(film, photometric, padding):
    pixels = deep(film if photometric == "MONOCHROME2" else 255 - film, 12) + 1000
    pixels[film == 0] = padding
    data = dataset(pixels, photometric)
    data.add_new("PixelPaddingValue", "US", padding)
    return written(data)


def colour(pixels):
    return np.dstack([pixels] * 3)


FORMS = {
    "PNG 12-bit": lambda f: saved(deep(f, 12)),
    "PNG 16-bit": lambda f: saved(deep(f, 16)),
    "PNG RGB": lambda f: saved(colour(f)),
    "PNG RGB 12-bit": lambda f: imagecodecs.png_encode(colour(deep(f, 12))),
    "PNG RGBA": lambda f: saved(Image.fromarray(f).convert("RGBA")),
    "PNG grey and alpha": lambda f: saved(Image.fromarray(f).convert("LA")),
    "PNG palette": lambda f: saved(palette(f)),
    "PNG EXIF": lambda f: turned(f, "PNG"),
    "JPEG": lambda f: saved(f, "JPEG", quality=95),
    "JPEG RGB": lambda f: saved(colour(f), "JPEG", quality=95),
    "JPEG CMYK": lambda f: saved(Image.fromarray(f).convert("CMYK"), "JPEG", quality=95),
    "JPEG EXIF": lambda f: turned(f, "JPEG"),
    "TIFF": lambda f: saved(f, "TIFF"),
    "TIFF 12-bit": lambda f: saved(deep(f, 12), "TIFF", compression="tiff_lzw"),
    "TIFF 16-bit": lambda f: saved(deep(f, 16), "TIFF"),
    "TIFF 16-bit big-endian": lambda f: saved(deep(f, 16).astype(">u2"), "TIFF"),
    "TIFF white is zero": lambda f: imagecodecs.tiff_encode(255 - f, photometric="miniswhite"),
    "TIFF 16-bit white is zero": lambda f: imagecodecs.tiff_encode(deep(255 - f, 16), photometric="miniswhite"),
    "TIFF RGB 12-bit": lambda f: imagecodecs.tiff_encode(colour(deep(f, 12)), photometric="rgb"),
    "TIFF float": lambda f: saved(f.astype(np.float32) / 255, "TIFF"),
    "TIFF palette": lambda f: saved(palette(f), "TIFF"),
    "TIFF turned": lambda f: turned(f, "TIFF"),
    "BMP": lambda f: saved(f, "BMP"),
    "DX": lambda f: dicom(deep(f, 14), bits=14, Modality="DX", SOPClassUID=uid.DigitalXRayImageStorageForPresentation),
    "secondary capture": lambda f: dicom(colour(f), "RGB", Modality="OT", SOPClassUID=uid.SecondaryCaptureImageStorage),
    "MONOCHROME1": lambda f: dicom(deep(255 - f, 12), "MONOCHROME1", 12),
    "inverted twice over": lambda f: dicom(255 - f, "MONOCHROME1", PresentationLUTShape="INVERSE"),
    "inverse shape": lambda f: dicom(255 - f, PresentationLUTShape="INVERSE"),
    "presentation LUT": lambda f: dicom(255 - f, PresentationLUTSequence=lut(np.arange(255, -1, -1) * 257)),
    "VOI LUT": lambda f: dicom(
        deep(255 * (f / 255) ** 0.5, 12), VOILUTSequence=lut(65535 * np.linspace(0, 1, 4096) ** 2)
    ),
    "several windows": lambda f: dicom(deep(f, 12), bits=12, WindowCenter=[2048, 100], WindowWidth=[4096, 50]),
    "empty window": lambda f: dicom(f, WindowCenter="", WindowWidth="", RescaleSlope="", RescaleIntercept=""),
    "window of no width": lambda f: dicom(f, WindowCenter=0, WindowWidth=0),
    "signed": lambda f: dicom(deep(f, 12).astype(np.int16) - 2048, bits=12),
    "rescaled": lambda f: dicom(
        deep(f, 12), RescaleSlope=2, RescaleIntercept=-1000, WindowCenter=3095, WindowWidth=8192
    ),
    "bright padding": lambda f: padded(f, "MONOCHROME2", 65535),
    "padding of a negative": lambda f: padded(f, "MONOCHROME1", 0),
    "no preamble": lambda f: dicom(f)[132:],
    "no meta, implicit": lambda f: headerless(f, True),
    "no meta, explicit": lambda f: headerless(f, False),
    "implicit": lambda f: in_syntax(f, uid.ImplicitVRLittleEndian),
    "big-endian": lambda f: in_syntax(f, uid.ExplicitVRBigEndian),
    "deflated": lambda f: in_syntax(f, uid.DeflatedExplicitVRLittleEndian),
    "RLE": lambda f: in_syntax(f, uid.RLELossless),
    "JPEG baseline": lambda f: compressed(f, uid.JPEGBaseline8Bit, lambda p: imagecodecs.jpeg8_encode(p, 95)),
    "JPEG baseline colour": lambda f: compressed(
        colour(f), uid.JPEGBaseline8Bit, lambda p: imagecodecs.jpeg8_encode(p, 95), photometric="YBR_FULL"
    ),
    "JPEG 12-bit": lambda f: compressed(
        deep(f, 12), uid.JPEGExtended12Bit, lambda p: imagecodecs.jpeg8_encode(p, 95, bitspersample=12), 12
    ),
    "JPEG lossless": lambda f: compressed(
        deep(f, 16), uid.JPEGLosslessSV1, lambda p: imagecodecs.jpeg8_encode(p, lossless=True, bitspersample=16)
    ),
    "JPEG-LS": lambda f: compressed(deep(f, 16), uid.JPEGLSLossless, imagecodecs.jpegls_encode),
    "JPEG 2000": lambda f: compressed(
        deep(f, 12),
        uid.JPEG2000Lossless,
        lambda p: imagecodecs.jpeg2k_encode(p, codecformat="j2k", bitspersample=12),
        12,
    ),
    "JPEG 2000 signed": lambda f: compressed(
        deep(f, 12).astype(np.int16) - 2048,
        uid.JPEG2000Lossless,
        lambda p: imagecodecs.jpeg2k_encode(p, codecformat="j2k"),
    ),
    "HTJ2K": lambda f: compressed(
        deep(f, 16), uid.HTJ2KLossless, lambda p: imagecodecs.htj2k_encode(p, reversible=True)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_picture(form):
    clean, film = read_radiograph(saved(real_film())), read_radiograph(FORMS[form](real_film()))
    assert film.size == clean.size
    assert np.abs(np.asarray(film.picture, float) - np.asarray(clean.picture)).mean() < 1.5


@pytest.mark.parametrize("model", ["compact", "biovil"])
@pytest.mark.slow
def test_every_form_scores_as_the_clean_png(model, request):
    magda = request.getfixturevalue(model)

    def scores(data):
        return np.array([each.score for each in magda.diagnose(data, "nih").diagnoses])

    clean = scores(saved(real_film()))
    differences = {form: np.abs(scores(make(real_film())) - clean).max() for form, make in FORMS.items()}
    assert {form: gap for form, gap in differences.items() if gap > 0.03} == {}


@pytest.mark.parametrize("name", ["RG1_UNCR.dcm", "RG1_J2KR.dcm", "RG1_J2KI.dcm"])
def test_a_monochrome1_file_with_a_tiff_preamble_has_a_white_spine(name):
    pixels = np.asarray(read_radiograph((SAMPLES / name).read_bytes()).picture.resize((10, 10)))
    assert pixels[5, 5] > pixels[3, 2] + 50


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientations_agree_with_pillow(orientation):
    data = turned(real_film()[::8, ::8], "JPEG", orientation)
    expected = ImageOps.autocontrast(ImageOps.exif_transpose(Image.open(BytesIO(data))))
    assert np.abs(np.asarray(read_radiograph(data).picture, int) - np.asarray(expected)).max() <= 1


@pytest.mark.parametrize("form", ["PNG RGB", "JPEG", "TIFF", "DX", "JPEG 2000", "JPEG baseline", "RLE"])
def test_a_cut_off_file_is_refused(form):
    data = FORMS[form](real_film()[::3, ::3])
    with pytest.raises(InputError, match=r"cut off|not a PNG"):
        read_radiograph(data[: len(data) * 2 // 3])


def test_a_cut_off_jpeg_inside_a_whole_dicom_is_refused():
    with pytest.raises(InputError, match="cut off"):
        read_radiograph(compressed(real_film(), uid.JPEGBaseline8Bit, lambda p: imagecodecs.jpeg8_encode(p)[:9000]))


def test_a_rare_syntax_is_named():
    with pytest.raises(InputError, match="MPEG2 Main Profile"):
        read_radiograph(compressed(real_film(), uid.MPEG2MPML, lambda _: b"video!"))


def huge_png(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    data = saved(real_film()[:8, :8])
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize("data", [huge_png(10_001), huge_png(60_000), dicom(Rows=20_000, Columns=20_000)], ids=range(3))
def test_too_many_pixels_are_refused_before_decoding(data):
    with pytest.raises(LimitError, match="100 megapixels"):
        read_radiograph(data)


def test_a_deflated_bomb_is_refused():
    whole = in_syntax(real_film()[:8, :8], uid.DeflatedExplicitVRLittleEndian)
    meta_end = 144 + struct.unpack("<I", whole[140:144])[0]
    with pytest.raises(LimitError, match="inflates"):
        read_radiograph(whole[:meta_end] + zlib.compress(bytes(300 * 2**20), 1, -15))


def test_a_stream_larger_than_its_tags_is_refused():
    large = imagecodecs.jpeg8_encode(np.zeros((4000, 4000), np.uint8))
    with pytest.raises(InputError, match="damaged"):
        read_radiograph(compressed(real_film(), uid.JPEGBaseline8Bit, lambda _: large))


def test_plain_borders_with_labels_are_not_part_of_the_exposed_film():
    framed = np.pad(real_film()[100:-100, 100:-100].clip(20), 400)
    framed[50:80, 50:300] = 255
    film = read_radiograph(saved(framed))
    assert film.exposed.in_pixels(film.size) == pytest.approx(
        (400, 400, film.size[0] - 400, film.size[1] - 400), abs=12
    )


@settings(max_examples=400)
@given(st.sampled_from(list(FORMS)), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 255)), min_size=1, max_size=6))
def test_damaged_files_get_a_report_or_a_4xx(damaged_client, form, damage):
    data = bytearray(FORMS[form](real_film()[::5, ::5]))
    for place, value in damage:
        data[int(place**4 * (len(data) - 1))] = value  # mostly in the header
    assert damaged_client.post("/diagnose", files={"image": bytes(data)}).status_code in {200, 413, 422}


@pytest.fixture
def damaged_client(serve, scripted):
    return serve(scripted())
