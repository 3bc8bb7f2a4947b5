"""Generated pictures of what the gate must refuse. All are squares with values in about 0..1."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from magda.imaging.phantom import Canvas, Sketch


def lateral(draw: Sketch, film: Canvas) -> Canvas:
    """A chest from the side: one lung field, the spine behind it, the heart in front and the arms above."""
    between, x, y = draw.between, draw.x, draw.y
    depth, floor = between(0.6, 0.95), between(0.35, 0.8)
    body = draw.oval(0, 0.3, depth, between(1.4, 2.2), between(-0.1, 0.1), between(0.05, 0.3))
    body = np.maximum(body, draw.oval(between(-0.7, -0.2), -0.9, 0.8, between(0.15, 0.4), between(0, 0.8), 0.4))
    lung = draw.oval(0, 0.1, depth * between(0.7, 0.9), between(0.8, 1.1), soft=between(0.1, 0.5))
    lung *= 1 - draw.oval(between(-0.4, -0.1), floor + 0.6, between(0.7, 1), 0.7, between(0, 0.4))
    lung *= 1 - between(0.4, 0.9) * draw.oval(-0.4 * depth, floor - 0.2, between(0.25, 0.5), 0.4, 0.5, between(0.2, 1))
    lung *= 1 - between(0.2, 0.9) * draw.oval(between(0, 0.4), -0.8, 0.7, between(0.3, 0.7), soft=1)
    lung *= 1 - between(0.2, 0.6) * draw.oval(0, -0.1, 0.18, 0.35, soft=1.5)
    spine = np.exp(-(((x - depth * between(0.4, 0.6) + between(0.1, 0.35) * y**2) / 0.13) ** 4))
    ribs = np.sin(between(25, 35) * (y + between(0.3, 0.8) * x - 0.3 * x**2))
    detail = spine * (between(0.05, 0.2) + 0.05 * np.sin(between(35, 50) * y)) + between(0, 0.04) * ribs * lung
    picture: Canvas = body * (0.75 + 0.1 * y - between(0.3, 0.6) * lung + detail + 0.03 * draw.clouds(14))
    picture += 0.5 * body * (film - _blurred(film, 2)).T
    return picture


def axial_slice(draw: Sketch, _: Canvas) -> Canvas:
    """CT or MR across the chest, the belly or the head."""
    between = draw.between
    width, height, tissue = between(0.75, 1.3), between(0.6, 1.2), between(0.35, 1)
    body = draw.oval(0, 0, width, height, soft=0.03)
    picture = body * (tissue + between(0, 0.08) * np.sign(draw.clouds(12)))
    if between(0, 1) < 0.8:
        apart, tall = between(0.36, 0.45) * width, between(0.65, 0.85) * height
        lungs = sum(draw.oval(way * apart, 0, between(0.3, 0.42) * width, tall, -way * 0.2, 0.04) for way in (-1, 1))
        heart = draw.oval(between(-0.05, 0.15), -between(0.1, 0.4) * height, between(0.15, 0.45), 0.45, 0.5, 0.05)
        air = np.clip(lungs, 0, 1) * (1 - heart) * (1 - draw.oval(0, 0.55 * height, 0.18, 0.35, soft=0.1))
        markings = between(0.1, 0.6) * (draw.clouds(48) > 1.4) + between(0, 0.5) * np.clip(draw.clouds(8), 0, 1)
        picture = picture * (1 - air) + air * (between(0, 0.3) + markings) * tissue
    else:
        picture += between(0, 1) * (body - draw.oval(0, 0, 0.92 * width, 0.92 * height, soft=0.03))
    picture += between(0, 0.4) * draw.oval(0, 0.5 * height, 0.12, 0.12)
    table = np.abs(draw.y - height - 0.12 + 0.15 * draw.x**2) < 0.015
    outside: Canvas = (1 - body) * (between(0, 0.2) + between(0, 0.7) * table).astype(np.float32)
    return np.clip(picture + outside, 0, 1)


def coronal_slice(draw: Sketch, film: Canvas) -> Canvas:
    """CT along the chest: a real film's lungs, cut out sharply from flat tissue and without ribs across them."""
    smooth = _blurred(film, 2.5)
    air = smooth < np.quantile(smooth, draw.between(0.3, 0.5))
    markings = 0.4 * (draw.clouds(56) > 1.3) + draw.between(0, 0.35) * np.clip(draw.clouds(9), 0, 1)
    tissue = draw.between(0.65, 0.95) + draw.between(0, 0.06) * np.sign(draw.clouds(16))
    return np.where(air, draw.between(0, 0.2) + markings, tissue).astype(np.float32)


def bones(draw: Sketch, _: Canvas) -> Canvas:
    """A limb, a hand, a skull or a pelvis: bright rods and shells in soft tissue."""
    between, lean = draw.between, draw.between(-0.4, 0.4)
    picture = between(0.2, 0.6) * draw.oval(0, 0, between(0.3, 1.2), between(0.8, 3), lean, between(0.05, 0.6))
    for _bone in range(draw.random.integers(1, 7)):
        x, y, width, length = between(-0.5, 0.5), between(-1, 1), between(0.05, 0.35), between(0.3, 1.2)
        picture += between(0.15, 0.5) * draw.oval(x, y, width, length, lean + between(-0.3, 0.3), between(0.05, 0.5))
        picture -= between(0, 0.2) * draw.oval(x, y, 0.6 * width, 0.9 * length, lean, 0.4)
    return (picture + picture[:, ::-1]) / 2 if between(0, 1) < 0.3 else picture


def ultrasound(draw: Sketch, _: Canvas) -> Canvas:
    depth = np.hypot(draw.x, draw.y + 1)
    fan = (np.abs(draw.x) < draw.between(0.5, 1.3) * (draw.y + 1.1)) & (depth < draw.between(1.5, 2))
    echoes: Canvas = fan * np.clip(0.35 + 0.25 * draw.clouds(7) + 0.15 * draw.clouds(50), 0, 1)
    return echoes


def photograph(draw: Sketch, _: Canvas) -> Canvas:
    """Overlapping shaded shapes of all sizes have the statistics of everyday scenes."""
    picture = 0.5 + 0.2 * draw.clouds(3)
    for _shape in range(draw.random.integers(2, 25)):
        size, x, y = draw.between(0.2, 1) ** 2, draw.between(-1, 1), draw.between(-1, 1)
        shape = draw.oval(x, y, size, size * draw.between(0.2, 2), draw.between(0, 3), draw.between(0.02, 0.4))
        picture += shape * (draw.between(0, 1) + 0.2 * draw.x * draw.between(-1, 1) - picture)
    return picture + draw.between(0, 0.1) * draw.clouds(int(draw.between(8, 90)))


def document(draw: Sketch, _: Canvas) -> Canvas:
    page = Image.new("L", (4 * draw.side,) * 2, 255)
    pen, pitch = ImageDraw.Draw(page), int(draw.between(10, 40))
    for top in range(pitch, page.height, pitch):
        letters = draw.random.choice(list("etaoinshrdlu MW  "), int(draw.between(0, 80)))
        pen.text((draw.between(10, 40), top), "".join(letters), 0)
    for _box in range(draw.random.integers(3)):
        corners = np.sort(draw.random.integers(page.width, size=(2, 2)), 0).ravel().tolist()
        pen.rectangle(corners, int(draw.between(0, 255)), 0)
    picture = np.asarray(page.reduce(4), np.float32) / 255
    return picture if draw.between(0, 1) < 0.7 else 1 - picture


def noise(draw: Sketch, _: Canvas) -> Canvas:
    """From a plain gradient to white noise, sometimes symmetric as a body is."""
    picture = draw.clouds(int(2 ** draw.between(1, 7))) + draw.between(0, 0.4) * draw.clouds(40)
    picture = picture + picture[:, ::-1] if draw.between(0, 1) < 0.4 else picture
    return 0.5 + picture / np.float32(2 * np.abs(picture).max())


def _blurred(film: Canvas, radius: float) -> Canvas:
    picture = Image.fromarray((film * 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(radius))
    return np.asarray(picture, np.float32) / 255


OTHER_SCENES = (axial_slice, axial_slice, coronal_slice, bones, bones, ultrasound, photograph, document, noise)
