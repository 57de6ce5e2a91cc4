"""The values to learn from: typed, read from a column, or flipped."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.loading import load_table
from engine.errors import InputError
from engine.labs.shrink.settings import Settings

_FAR = 1000  # how far n is followed, at least
_USUAL_P, _USUAL_FLIPS = 0.7, 16  # a coin that is clearly not fair, and too few flips to be sure
_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class Stream:
    """The values, and those that more data would bring."""

    name: str
    all_values: Floats
    n: int
    mean: float  # the true ones for a coin; otherwise those of all the values
    variance: float
    period: int = 1  # typed values are repeated, and count fairly only in whole rounds
    notes: tuple[str, ...] = ()

    @property
    def values(self) -> Floats:
        return self.all_values[: self.n]

    def sizes(self) -> Ints:
        """Numbers of values to plot, evenly on a log scale."""
        sizes = np.geomspace(1, len(self.all_values), 50).round().astype(int)
        return np.unique([*(sizes - sizes % self.period).clip(self.period), self.n])

    def stops(self) -> tuple[int, ...]:
        doubled = (self.period * 2**i for i in range(12))
        return tuple(
            sorted({*(n for n in doubled if n < len(self.all_values)), len(self.all_values)})
        )


def read_stream(settings: Settings) -> tuple[Settings, Stream]:
    """The values, and the settings with what was left open filled in."""
    name = (settings.data or "").casefold()
    coin = name == "coin" or (not name and settings.p is not None)
    if settings.values is not None and (name or coin):
        raise InputError("Give the values one way only: --values, a file, or coin.")
    if settings.target and (coin or not name):
        raise InputError("--target names a column, so it needs a file.")
    if settings.p is not None and not coin:
        raise InputError("--p is the coin's chance of a 1, so it does not apply to a file.")
    if coin:
        settings, found = _flipped(settings)
    else:
        settings, found = _read(settings) if name else _typed(settings)
    return replace(settings, n=found.n), found


def _typed(settings: Settings) -> tuple[Settings, Stream]:
    if settings.values == ():
        raise InputError("--values needs at least one number, as in --values 1,1,1,0.")
    typed = np.array(values := settings.values or (1, 1, 1, 0), float)
    n = settings.n or len(typed)
    stream = np.resize(typed, max(n, len(typed) * max(_FAR // len(typed), 10)))
    name = "values " + ",".join(f"{value:g}" for value in typed[:_MOST_NAMED])
    if len(typed) > _MOST_NAMED:
        name += ",…"
    found = Stream(name, stream, n, typed.mean(), typed.var(), period=len(typed))
    return replace(settings, values=values), found


def _flipped(settings: Settings) -> tuple[Settings, Stream]:
    p = _USUAL_P if settings.p is None else settings.p
    seed, n = settings.seed or 0, settings.n or _USUAL_FLIPS
    flips = np.random.default_rng(seed).random(max(n, _FAR)) < p
    found = Stream(f"a coin with P(1) = {p:g}", flips.astype(float), n, p, p * (1 - p))
    return replace(settings, p=p, seed=seed), found


def _read(settings: Settings) -> tuple[Settings, Stream]:
    table = load_table(str(settings.data), settings.hints)
    column = table.column(settings.target) if settings.target else table.columns[-1]
    known, notes = column.known, [*table.notes, *column.notes]
    if column.problem:
        raise InputError(column.problem)
    if not len(known) or len(column.levels or ()) > 2:
        raise InputError(
            f"The column {column.name!r} holds neither numbers nor two categories. "
            "Choose another with --target."
        )
    if (settings.n or 0) > len(known):
        raise InputError(f"The column has only {len(known):,} values. Use a smaller --n, or none.")
    if column.levels:
        notes.append(
            ", ".join(f"{level} counts as {i}" for i, level in enumerate(column.levels)) + "."
        )
    if gaps := len(table) - len(known):
        notes.append(f"Set aside {gaps:,} of {len(table):,} rows, which have no value.")
    name = f"{Path(str(settings.data)).name} → {column.name}"
    found = Stream(name, known, settings.n or len(known), known.mean(), known.var(), 1, (*notes,))
    return replace(settings, target=column.name), found
