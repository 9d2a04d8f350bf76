"""Makes WebP thumbnails from an image's bytes."""

import threading
from io import BytesIO

from PIL import Image, ImageOps

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "ICO", "BMP")
# This limits an image as it is decoded. A JPEG of up to five times as many is decoded at a fraction of its size.
MAX_DECODED_PIXELS = 16_000_000
Image.MAX_IMAGE_PIXELS = 5 * MAX_DECODED_PIXELS
# An image with a shorter side than this is a spacer or a tracker.
MIN_SIDE_PIXELS = 3
WEBP_QUALITY = 80

# A decoded image may take 64 MB, so a process decodes only one at a time.
_one_at_a_time = threading.Lock()


class UnusableImage(Exception):
    """No thumbnail can be made of an image, and trying again will not help."""


def resize(data: bytes, sizes: dict[str, int]) -> dict[str, bytes]:
    """Returns a WebP file for each named size. It never enlarges or crops, and keeps no metadata."""
    largest = max(sizes.values())
    try:
        with _one_at_a_time, Image.open(BytesIO(data), formats=FORMATS) as original:
            original.draft(None, (largest, largest))
            if original.width * original.height > MAX_DECODED_PIXELS or min(original.size) < MIN_SIDE_PIXELS:
                raise ValueError("too many pixels, or too few")
            mode = "RGBA" if original.has_transparency_data else "RGB"
            image = original if original.mode == mode else original.convert(mode)
            image.thumbnail((largest, largest))
            image = ImageOps.exif_transpose(image)
            return {name: _webp(image, side) for name, side in sizes.items()}
    except Exception as error:
        # Pillow's decoders raise many kinds of error, and all mean the same here.
        raise UnusableImage(str(error)) from error


def _webp(image: Image.Image, side: int) -> bytes:
    image = image.copy()
    image.thumbnail((side, side))
    output = BytesIO()
    image.save(output, "WEBP", quality=WEBP_QUALITY)
    return output.getvalue()
