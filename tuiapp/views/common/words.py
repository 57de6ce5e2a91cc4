"""Phrases that several labs use, so that they all say the same thing in the same way."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from engine.data.catalogue import WORLDS
from engine.data.dataset import Dataset
from engine.data.worlds import World
from engine.evaluation.overfitting import Verdict
from tuiapp.drawing.inks import MARKERS
from tuiapp.drawing.text import Line, Span, joined, measure, number
from tuiapp.views.common.view import TITLE_MARGIN

_MOST_INPUTS = 40  # of an example: more than a line has room for
_LEAST_FIXED, _MOST_FIXED = 0.005, 10  # errors between these read well to a few decimal places

FLIPPED = Span("!", "flipped")


def data_title(name: str, data: Dataset, world: World | None) -> str:
    """The world and its noise, or the file and its target."""
    if world is None:
        return f"{Path(name).name} → {data.target}"
    if world.classes:
        return f"{world.name}, {world.noise:.0%} flipped" if world.noise else world.name
    return f"{world.name}, noise {world.noise:g}" if world.noise else world.name


def problem_title(name: str, data: Dataset, world: World | None) -> str:
    """As `data_title`, with the world's rule."""
    if world is None:
        return data_title(name, data, world)
    noise = data_title(name, data, world).removeprefix(world.name)
    return f"{world.name}: {WORLDS[world.name]}{noise}"


def readout(title: str, figures: Mapping[str, str], width: int) -> tuple[Line, Line]:
    """A title and a legend that give each curve's figure. What the legend cannot hold goes up."""

    def keys(shorter: Mapping[str, str]) -> list[Line]:
        return [
            Span(f"{MARKERS[name]} {shorter.get(name, name)} {figure}", name)
            for name, figure in figures.items()
        ]

    room = width - TITLE_MARGIN
    if measure(joined(keys({}))) <= room:
        return title, joined(keys({}))
    *lower, upper = keys({})
    if measure(joined(lower)) > room:
        *lower, upper = keys({"validation": "val"})
    return joined([title, upper]), joined(lower, " ")


def error_name(data: Dataset) -> str:
    return "squared error" if data.task == "regression" else "error rate"


def error_figure(value: float, is_rate: bool, sign: str = "") -> str:
    """Three places for an error rate; three figures for a squared error, which has any size."""
    if is_rate and math.isfinite(value):
        return f"{round(value, 3) + 0:{sign}.3f}"
    return (sign if value >= 0 else "") + number(value)


def example(data: Dataset, row: int) -> str:
    """A row's inputs. Bits are run together, as the lecture writes them."""
    features, values = data.features[:_MOST_INPUTS], data.X[row, :_MOST_INPUTS]
    values = np.where(np.abs(values) > 0.1, values.round(2), values)  # a glimpse, not a record
    shown = [f.show(value) for f, value in zip(features, values, strict=True)]
    return ("" if all(f.levels == ("0", "1") for f in features) else " ").join(shown)


def answer(data: Dataset, value: float) -> str:
    """A class's name, or a number."""
    return data.classes[int(value)] if data.classes else number(value)


def tick(right: bool) -> Span:
    return Span("✓", "good") if right else Span("✗", "bad bold")


def pair(a: float, b: float) -> tuple[str, str]:
    """Two errors, to as few places as still tell them apart."""
    if not _LEAST_FIXED <= max(a, b) < _MOST_FIXED:
        return number(a), number(b)
    places = next((p for p in (2, 3, 4) if round(a, p) != round(b, p)), 2)
    return f"{a:.{places}f}", f"{b:.{places}f}"


def diverged_sentence(rate: float | None) -> Line:
    return [
        Span("Diverged: ", "bad bold"),
        f"at rate {rate:g} the weights grew without bound, so training stopped at "
        "their last finite values. Use a lower rate.",
    ]


def verdict_sentence(verdict: Verdict, rival: str, held_out: int | None) -> Line:
    """`rival` names the other hypothesis. `held_out` is a file's count of rows; None on a world."""
    train, rival_train = pair(verdict.train, verdict.rival_train)
    error, rival_error = pair(verdict.error, verdict.rival_error)
    where = "in truth" if held_out is None else f"on {held_out:,} held-out rows"
    better = f"better {where} ({rival_error} < {error})."
    if verdict.kind == "overfit":
        return [
            Span("Overfit: ", "bad bold"),
            f"{rival} is worse in training ({rival_train} > {train}) but {better}",
        ]
    if verdict.kind == "underfit":
        return [
            Span("Underfit: ", "validation bold"),
            f"{rival} is better in training ({rival_train} < {train}) and {better}",
        ]
    own = f"the true error is {error}" if held_out is None else f"the error {where} is {error}"
    ahead = verdict.rival_error < verdict.error
    if verdict.kind == "falls-short":
        return _shortfall(verdict, own)
    others = f"{rival} has {rival_error}" if ahead else "nothing else tried has less"
    if verdict.kind == "fits":
        close = ", which is no real gain" if ahead else ""
        return [Span("Fits well: ", "good bold"), f"{own}; {others}{close}."]
    chance = ", but that could be chance" if ahead else ", but so few rows could hide a gap"
    return [Span("Cannot tell: ", "bold"), f"{own}; {others}{chance}."]


def _shortfall(verdict: Verdict, own: str) -> Line:
    train, baseline = pair(verdict.train, verdict.baseline)
    if verdict.is_guessing:
        said = f"{own}, and ignoring the inputs gives {baseline}. The training error is {train}."
        return [Span("No better than guessing: ", "bad bold"), said]
    floor = pair(verdict.floor or 0, verdict.error)[0]
    said = f"{own}, far above the noise floor of {floor}, and no rival does much better."
    return [
        Span("Falls short: ", "validation bold"),
        said,
        " It needs more data, or another model.",
    ]
