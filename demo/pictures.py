"""Draws landscapes for the sample blogs. The same name always makes the same picture."""

import math
import random
from io import BytesIO

from PIL import Image, ImageDraw

Colour = tuple[int, ...]

# Each palette holds the colours of the top of the sky, the horizon, the sun and the nearest ground.
PALETTES = [
    ((74, 86, 157), (255, 183, 140), (255, 241, 208), (45, 34, 72)),
    ((112, 186, 222), (232, 245, 226), (255, 252, 235), (24, 88, 70)),
    ((240, 128, 96), (255, 221, 150), (255, 250, 228), (104, 42, 54)),
    ((16, 28, 68), (92, 122, 178), (244, 241, 222), (10, 20, 42)),
    ((148, 204, 200), (252, 238, 198), (240, 124, 84), (18, 78, 96)),
    ((196, 150, 204), (255, 218, 206), (255, 248, 240), (68, 54, 114)),
    ((244, 196, 96), (253, 243, 208), (224, 92, 60), (66, 92, 46)),
]
SMOOTHING = 2  # Pillow draws hard edges, so draw larger and reduce


def landscape(name: str, width: int, height: int) -> bytes:
    """Returns a JPEG of hills under a sun, sometimes with a lake."""
    rng = random.Random(name)
    width *= SMOOTHING
    height *= SMOOTHING
    sky, horizon, sun, ground = rng.choice(PALETTES)
    image = Image.new("RGB", (width, height))
    draw = ImageDraw.Draw(image)
    for y in range(height):
        draw.line((0, y, width, y), _mix(sky, horizon, min(1, y / height / 0.6)))
    centre = width * rng.uniform(0.2, 0.8), height * rng.uniform(0.22, 0.4)
    draw.circle(centre, height * rng.uniform(0.07, 0.14), sun)
    ridges = rng.randint(3, 5)
    for ridge in range(1, ridges + 1):
        skyline = _skyline(rng, width, height * (0.4 + 0.44 * ridge / ridges), height * 0.07)
        draw.polygon([(0, height), *skyline, (width, height)], _mix(horizon, ground, ridge / ridges))
    if rng.random() < 0.4:
        shore = int(height * 0.68)
        reflection = image.crop((0, 0, width, shore)).resize((width, height - shore))
        water = Image.new("RGB", reflection.size, sky)
        image.paste(Image.blend(reflection.transpose(Image.Transpose.FLIP_TOP_BOTTOM), water, 0.3), (0, shore))
    file = BytesIO()
    image.reduce(SMOOTHING).save(file, "JPEG", quality=90)
    return file.getvalue()


def _skyline(rng: random.Random, width: int, level: float, swing: float) -> list[tuple[float, float]]:
    """Returns the points of a ridge, which is the sum of three sine waves."""
    waves = []
    for harmonic in (1, 2, 5):
        frequency = rng.uniform(4, 8) * harmonic / width
        phase = rng.uniform(0, math.tau)
        amplitude = swing / harmonic**1.4
        waves.append((frequency, phase, amplitude))
    points: list[tuple[float, float]] = []
    for x in range(0, width + 4, 4):
        offset = sum(amplitude * math.sin(x * frequency + phase) for frequency, phase, amplitude in waves)
        points.append((x, level + offset))
    return points


def _mix(one: Colour, other: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(one, other, strict=True))
