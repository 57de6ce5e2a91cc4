"""From the bytes of one picture file to a small grey picture."""

import re
import warnings
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from engine.data.images.files import File
from engine.data.images.image_set import Pixels
from engine.errors import InputError

SUFFIXES = {".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".bmp", ".gif", ".tif", ".tiff", ".webp"}
MAX_BYTES = 64 << 20
MAX_PIXELS = 64_000_000

_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP")
_PGM = re.compile(rb"P([25])" + rb"(?:\s|#[^\r\n]*+)++(\d{1,9})" * 3 + rb"\s")
_ORIENTATION, _SIDEWAYS = 0x0112, (5, 6, 7, 8)

Size = tuple[int, int]  # width, height


class Unreadable(Exception):
    """A file that is not the picture that its name promises."""


def decode(file: File, longest: int) -> tuple[Pixels, Size]:
    """The picture upright, in grey, with no side over `longest`; and the size that it had."""
    if file.size > MAX_BYTES:
        raise _too_large(file, f"{MAX_BYTES >> 20} MB")
    raw = file.read()
    try:
        image = _open(raw)
        size = image.size
        image.draft("L", (4 * longest, 4 * longest))  # a JPEG can skip most of its detail
        if image.getexif().get(_ORIENTATION) in _SIDEWAYS:
            size = size[::-1]
        ImageOps.exif_transpose(image, in_place=True)
        image = _grey(image)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large(file, f"{MAX_PIXELS // 10**6} million pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Unreadable from error
    scale = min(1, longest / max(size))
    small = max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
    return np.asarray(image.resize(small, Image.Resampling.BOX)), size


def crop_to(pixels: Pixels, shape: tuple[int, ...]) -> Pixels:
    """The picture scaled to cover a (height, width) shape, and cut to it about its centre."""
    if pixels.shape == shape:
        return pixels
    return np.asarray(ImageOps.fit(Image.fromarray(pixels), (shape[1], shape[0])))


def _too_large(file: File, limit: str) -> InputError:
    return InputError(f"{file.path} is over the limit of {limit}. Shrink it or remove it.")


def _open(raw: bytes) -> Image.Image:
    with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
        image = Image.open(BytesIO(raw), formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    header = _PGM.match(raw)
    return _read_pgm(raw, header) if header else image


def _read_pgm(raw: bytes, header: re.Match[bytes]) -> Image.Image:
    # Pillow gives the same pixels, but rescales them one by one in Python.
    magic, width, height, white = map(int, header.groups())
    body = raw[header.end() :]
    if magic == 5:
        values = np.frombuffer(body, ">u2" if white > 255 else "u1", width * height)
    else:
        values = np.fromstring(re.sub(rb"#.*", b"", body), np.int32, sep=" ")[: width * height]
    levels = np.rint(values.reshape(height, width) / white * 255)
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16 bits, which convert() would clip rather than scale
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image.convert("L")
