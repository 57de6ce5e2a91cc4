"""Faces drawn from a few numbers each, so that the lab needs no download.

As in the CMU set, twenty people are each shown in every pose and expression, with and without
sunglasses. A head is an egg that turns, with its features painted on.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from engine.arrays import Floats
from engine.data.images.image_set import EXPRESSIONS, EYES, POSES, ImageSet

PEOPLE = tuple(f"face{number:02}" for number in range(1, 21))

_SITTINGS = tuple(product(POSES, EXPRESSIONS, EYES))
_TURNS = {"left": (0.8, 0), "right": (-0.8, 0), "straight": (0, 0), "up": (0, 0.42)}  # yaw, pitch
_MOODS = {"angry": (-0.2, 1), "happy": (1, 0), "neutral": (0, 0), "sad": (-1, -1)}  # smile, frown


@dataclass(frozen=True)
class _Person:
    """Lengths are in pixels of a 32×30 picture, and shades run from 0 for black to 1."""

    x: float
    y: float
    width: float
    height: float
    skin: float
    hair: float
    hair_length: float  # in half heads below the eyes
    hairline: float
    parting: float
    beard: float
    shirt: float
    stripes: float
    wall: float

    @classmethod
    def invent(cls, rng: np.random.Generator) -> "_Person":
        between = rng.uniform
        long_hair = between() < 0.35

        def sometimes(value: float, chance: float) -> float:
            return value if between() < chance else 0

        return cls(
            x=between(14.8, 17.2),
            y=between(12.7, 14.3),
            width=between(6.6, 8.2),
            height=between(9, 10.6),
            skin=between(0.6, 0.95),
            hair=between(0.03, 0.16) if between() < 0.8 else between(0.55, 0.7),
            hair_length=between(0.7, 1.4) if long_hair else between(-0.2, 0.1),
            hairline=between(-0.75, -0.5),
            parting=between(-0.25, 0.25),
            beard=0 if long_hair or between() < 0.7 else between(0.4, 0.7),
            shirt=between(0.05, 0.9),
            stripes=sometimes(between(0.1, 0.2), chance=0.4),
            wall=between(0.24, 0.36),
        )


class _Canvas:
    """Every sitting of one person, (sittings, height, width), painted from back to front."""

    def __init__(self, width: int) -> None:
        self.pixel = 32 / width
        centres = (np.arange(width, dtype=np.float32) + 0.5) * self.pixel
        self.x, self.y = centres, centres[: max(1, round(width * 30 / 32)), None]
        self.shades = np.zeros((len(_SITTINGS), len(self.y), width), np.float32)

    def cover(self, depth: Floats) -> Floats:
        """The share of each pixel inside a shape, from how far inside its centre lies."""
        return (depth / self.pixel + 0.5).clip(0, 1)

    def oval(self, x: Floats, y: Floats, width: float, height: float) -> Floats:
        reach = np.sqrt(np.square(x / width) + np.square(y / height))
        return self.cover((1 - reach) * min(width, height))

    def paint(self, shade: Floats | float, cover: Floats) -> None:
        self.shades += (shade - self.shades) * cover


@lru_cache(maxsize=1)
def drawn_faces(width: int = 32) -> ImageSet:
    """The same 640 pictures every time."""
    rng = np.random.default_rng(0)
    people = [_Person.invent(rng) for _ in PEOPLE]
    pixels = np.concatenate([_portraits(who, width, rng) for who in people])
    rows = [(person, *sitting) for person in PEOPLE for sitting in _SITTINGS]
    person, pose, expression, eyes = zip(*rows, strict=True)
    labels = {"pose": pose, "person": person, "expression": expression, "eyes": eyes}
    return ImageSet(pixels, tuple(map("_".join, rows)), labels)


def _portraits(who: _Person, width: int, rng: np.random.Generator) -> np.ndarray:
    # Nobody sits quite still, or quite as asked.
    asked = [(*_TURNS[p], *_MOODS[e], eyes == "sunglasses", 0, 0, 1) for p, e, eyes in _SITTINGS]
    sat = rng.normal(asked, (0.15, 0.07, 0.15, 0.15, 0, 0.55, 0.35, 0.03)).astype(np.float32)
    yaw, pitch, smile, frown, sunglasses, right, down, light = sat.T[:, :, None, None]
    canvas = _Canvas(width)
    x, y = canvas.x - who.x - right, canvas.y - who.y - down
    _paint_body(canvas, who, x, y)
    on_head = _paint_head(canvas, who, x, y, yaw, pitch)
    _paint_face(canvas, who, *on_head, smile, frown, sunglasses)
    grain = 0.012 * rng.standard_normal(canvas.shades.shape, np.float32)
    return (255 * (light * canvas.shades + grain).clip(0, 1)).astype(np.uint8)


def _paint_body(canvas: _Canvas, who: _Person, x: Floats, y: Floats) -> None:
    canvas.shades[:] = who.wall * (1.25 - canvas.y / 60 - np.square(canvas.x - 13) / 1500)
    hair_ends = canvas.cover(who.hair_length * who.height - y)
    canvas.paint(who.hair, canvas.oval(x, y - 4, who.width + 2.2, who.height + 5) * hair_ends)
    shirt = who.shirt + who.stripes * np.sin(1.6 * x)
    canvas.paint(shirt, canvas.oval(x, y - who.height - 8.5, 14, 8))
    canvas.paint(0.72 * who.skin, canvas.oval(x, y - who.height + 2, 0.5 * who.width, 6))


def _paint_head(
    canvas: _Canvas, who: _Person, x: Floats, y: Floats, yaw: Floats, pitch: Floats
) -> tuple[Floats, Floats, Floats]:
    """Returns where each pixel lies on the face, across and down, and how much of it is face."""
    v = y / who.height
    chin = np.maximum(v, 0)  # narrower than the crown, and it swings as the head turns
    u = (x - 2.2 * np.sin(yaw) * chin) / who.width * (1 + 0.18 * chin * chin)
    toward = np.sqrt(np.maximum(1 - u * u - v * v, 0))
    across, ahead = _rotate(u, toward, yaw)
    down, ahead = _rotate(v, ahead, -pitch)
    head = canvas.oval(u * who.width, y, who.width, who.height)

    crown = canvas.oval(x + np.sin(yaw), y + 1.6 - 2 * pitch, who.width + 0.9, who.height - 0.4)
    canvas.paint(who.hair, crown * canvas.cover(1 - y))
    skin = who.skin * (0.74 + 0.28 * toward - 0.07 * u - 0.05 * v)
    fringe = who.hairline + who.parting * across + 0.3 * across * across - down
    back = np.minimum(0.12 - ahead, max(who.hair_length, 0.4) - down)
    hair = canvas.cover(np.maximum(fringe, back) * who.width)
    beard = who.beard * canvas.cover((down - 0.42 + 0.25 * across * across) * who.height)
    canvas.paint(skin + (who.hair * (1 + 0.3 * toward) - skin) * np.maximum(hair, beard), head)

    nose_x, nose_y = x - 1.05 * who.width * np.sin(yaw), y - 1.8 + 0.9 * who.height * np.sin(pitch)
    canvas.paint(0.55 * who.skin, 0.8 * canvas.oval(nose_x, nose_y - 1.3, 1.7, 0.9))
    canvas.paint(1.06 * who.skin, canvas.oval(nose_x, nose_y + 0.3, 1.3, 1.6))
    return across * who.width, down * who.height, head * (1 - hair) * (ahead > 0)


def _rotate(a: Floats, b: Floats, angle: Floats) -> tuple[Floats, Floats]:
    return a * np.cos(angle) - b * np.sin(angle), a * np.sin(angle) + b * np.cos(angle)


def _paint_face(
    canvas: _Canvas,
    who: _Person,
    x: Floats,
    y: Floats,
    face: Floats,
    smile: Floats,
    frown: Floats,
    sunglasses: Floats,
) -> None:
    mouth = y - 0.57 * who.height + 0.2 * smile * (x * x - 3)
    from_eye = np.abs(x) - 0.43 * who.width
    brow = y + 3.2 + 0.45 * frown * from_eye
    lips = canvas.cover(0.55 + 0.4 * smile.clip(0) - np.abs(mouth)) * canvas.cover(3.1 - np.abs(x))
    canvas.paint(0.08, face * lips)
    canvas.paint(1, face * smile.clip(0, 1) * canvas.oval(x, mouth + 0.2, 2.4, 0.5))
    canvas.paint(0.5 * who.hair, 0.8 * face * canvas.oval(from_eye, brow, 2.6, 0.5))
    canvas.paint(0.04, face * canvas.oval(from_eye, y + 0.9, 1.3, 0.9))
    lenses, frame = canvas.oval(from_eye, y + 0.8, 2.7, 2), canvas.cover(0.45 - np.abs(y + 1.6))
    canvas.paint(0.02, sunglasses * face * np.maximum(lenses, frame))
