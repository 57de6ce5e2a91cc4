"""From the bytes of one picture file to a small grey picture."""

import re
import warnings
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageOps

from engine.data.images.files import File
from engine.data.images.grey_levels import Values
from engine.data.images.image_set import Pixels
from engine.errors import InputError

SUFFIXES = {".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".bmp", ".gif", ".tif", ".tiff", ".webp"}
MAX_BYTES = 64 << 20
MAX_PIXELS = 64_000_000

_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP")
_PGM = re.compile(rb"P([25])" + rb"(?:\s|#[^\r\n]*+)++(\d{1,9})" * 3 + rb"\s")
_DETAIL = 4  # times the size wanted: a JPEG may skip any finer detail
_UNSIGNED, _WHITE_IS_ZERO = (1,), 0  # values of a TIFF's SampleFormat and PhotometricInterpretation

Size = tuple[int, int]  # width, height


class Unreadable(Exception):
    """A file that is not the picture that its name promises."""


def decode(file: File, longest: int) -> tuple[Values, Size]:
    """The picture upright, in grey, with no side over `longest`; and the size that it had.

    A picture of more than 8 bits keeps its own values, for `to_eight_bits`.
    """
    if file.size > MAX_BYTES:
        raise _too_large(file, f"{MAX_BYTES >> 20} MB")
    raw = file.read()
    try:
        image = _open(raw)
        size = image.size
        image.draft("L", (_DETAIL * longest, _DETAIL * longest))
        stated = image.size  # which for a TIFF, unlike the others, is the upright size already
        ImageOps.exif_transpose(image, in_place=True)
        if image.size != stated:
            size = size[::-1]
        deep = _deep_values(image)
        image = _grey(image) if deep is None else Image.fromarray(deep.astype(np.float32))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large(file, f"{MAX_PIXELS // 10**6} million pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Unreadable from error
    scale = min(1, longest / max(size))
    small = max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
    values = np.asarray(image.resize(small, Image.Resampling.BOX))
    if deep is not None and deep.dtype == np.uint16:
        values = np.rint(values).astype(np.uint16)
    return values, size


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


def _deep_values(image: Image.Image) -> Values | None:
    """Those of a picture with more than 8 bits of grey, which `convert` would clip."""
    if not image.mode.startswith(("I", "F")):
        return None
    values, tags = np.asarray(image), getattr(image, "tag_v2", None)
    if image.mode.startswith("I;16"):
        values = values.astype(np.uint16)  # in this machine's byte order
    elif image.mode == "F":
        finite = np.isfinite(values)
        values = np.where(finite, values, values[finite].min(initial=0))
    elif tags and tags.get(ExifTags.Base.SampleFormat, _UNSIGNED) == _UNSIGNED:
        values = values.view(np.uint32)  # Pillow reads them as signed
    if tags and tags.get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
        return -values.astype(float)
    return values


def _grey(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image.convert("L")
