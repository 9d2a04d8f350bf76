"""An image's bytes to WebP thumbnails."""

import threading
from io import BytesIO

from PIL import Image, ImageOps

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "ICO", "BMP")
MOST_PIXELS = 16_000_000  # as decoded: a JPEG up to five times this is decoded at a fraction of its size
Image.MAX_IMAGE_PIXELS = 5 * MOST_PIXELS

_one_at_a_time = threading.Lock()  # a decoded image may take 64 MB


class UnusableImage(Exception):
    pass


def resize(data: bytes, sizes: dict[str, int]) -> dict[str, bytes]:
    """Never enlarges or crops, and keeps no metadata."""
    largest = max(sizes.values())
    try:
        with _one_at_a_time, Image.open(BytesIO(data), formats=FORMATS) as original:
            original.draft(None, (largest, largest))
            if original.width * original.height > MOST_PIXELS or min(original.size) < 3:
                raise ValueError("too many pixels, or too few")
            mode = "RGBA" if original.has_transparency_data else "RGB"
            image = original if original.mode == mode else original.convert(mode)
            image.thumbnail((largest, largest))
            image = ImageOps.exif_transpose(image)
            return {name: _webp(image, side) for name, side in sizes.items()}
    except Exception as error:  # Pillow's decoders raise many kinds, and all mean the same here
        raise UnusableImage(str(error)) from error


def _webp(image: Image.Image, side: int) -> bytes:
    output, image = BytesIO(), image.copy()
    image.thumbnail((side, side))
    image.save(output, "WEBP", quality=80)
    return output.getvalue()
