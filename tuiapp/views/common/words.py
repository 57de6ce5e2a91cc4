"""Phrases that several labs use, so that they all say the same thing in the same way."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from engine.arrays import ROUNDING
from engine.data.catalogue import WORLDS
from engine.data.dataset import Dataset
from engine.data.worlds import World
from engine.errors import counted
from engine.evaluation.overfitting import SLIGHT, Verdict
from engine.labs.common.knob import Settings
from tuiapp.drawing.inks import MARKERS
from tuiapp.drawing.text import Line, Span, joined, measure, number, wrap
from tuiapp.views.common.view import TITLE_MARGIN

_MOST_INPUTS = 40  # of an example: more than a line has room for
_GLIMPSED, _PLAIN = 200, (1e-4, 1e6)  # rows that set a format; spreads that need no exponent
_WELL = 0.2  # of the way from the noise floor to guessing: a model further off does not fit well
_SENTENCE_WIDTH = 78  # of each of its two lines, in the usual window
_HEADS = {
    "overfit": ("Overfit", "bad bold"),
    "underfit": ("Underfit", "validation bold"),
    "fits": ("Fits well", "good bold"),
    "falls-short": ("Falls short", "validation bold"),
    "guessing": ("No better than guessing", "bad bold"),
    "cannot-tell": ("Cannot tell", "bold"),
}

VERDICTS = """The sentence compares this model with rivals, which are fitted to the same examples
with other settings, and names the best. If that one is worse in training, this model overfits; if
it is better there too, this model underfits. Each bracket gives the rival's error first. The rival
must save 0.03 of true error, or a tenth of a squared error. A file has no true error, so there
held-out rows decide, and a gain that could be luck gives "cannot tell"."""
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


def asked(question: str, *answer: Line) -> Line:
    """A page's sentence: the one question that it is about, and the answer."""
    return [Span(f"{question} ", "bold"), *answer]


def first_that_fits(wordings: Sequence[Line]) -> Line:
    """In the sentence's two lines. The last wording is the briefest."""
    return next((each for each in wordings if len(wrap(each, _SENTENCE_WIDTH)) <= 2), wordings[-1])


def capitalised(text: str) -> str:
    """To begin a sentence, unless it begins with a symbol, as in k = 3."""
    return text if text[1:3] == " =" else text[:1].upper() + text[1:]


def readout(title: Line, figures: Mapping[str, str], width: int) -> tuple[Line, Line]:
    """A title and a legend that give each curve's figure. What the legend cannot hold goes up."""
    lower = {name: Span(f"{MARKERS[name]} {name} {f}", name) for name, f in figures.items()}
    room, upper = width - TITLE_MARGIN, list[Line]()
    for name in ("true", "train"):
        if name in lower and measure(joined(lower.values())) > room:
            upper.insert(0, lower.pop(name))
    whole = joined([title, *upper])
    return whole if measure(whole) <= room or not upper else joined(upper), joined(lower.values())


def error_name(data: Dataset) -> str:
    return "squared error" if data.task == "regression" else "error rate"


def error_figure(value: float, is_rate: bool, sign: str = "") -> str:
    """Three places for an error rate; three figures for a squared error, which has any size."""
    if is_rate and math.isfinite(value):
        return f"{round(value, 3) + 0:{sign}.3f}"
    return (sign if value >= 0 else "") + number(value)


def example(data: Dataset, row: int) -> str:
    """A row's inputs. Bits are run together, as the lecture writes them."""
    features, forms = data.features[:_MOST_INPUTS], _number_forms(data)
    shown = [
        format(value, form) if form and not math.isnan(value) else feature.show(value)
        for feature, form, value in zip(features, forms, data.X[row], strict=False)
    ]
    return ("" if all(f.levels == ("0", "1") for f in features) else " ").join(shown)


@lru_cache(maxsize=2)
def _number_forms(data: Dataset) -> list[str]:
    """For each input that is an ordinary number, a format in which its values line up."""
    forms = []
    for feature, column in zip(data.features[:_MOST_INPUTS], data.X[:_GLIMPSED].T, strict=False):
        known = column[~np.isnan(column)]
        is_number = feature.levels is None and not feature.is_date
        if is_number and known.size and _PLAIN[0] < known.std() < _PLAIN[1]:
            places = max(1 - math.floor(math.log10(known.std())), 0) if (known % 1).any() else 0
            forms.append(f"z{max(len(f'{value:.{places}f}') for value in known)}.{places}f")
        else:
            forms.append("")
    return forms


def answer(data: Dataset, value: float) -> str:
    """A class's name, or a number."""
    return data.classes[int(value)] if data.classes else number(value)


def tick(right: bool) -> Span:
    return Span("✓", "good") if right else Span("✗", "bad bold")


def diverged_sentence(rate: float | None) -> Line:
    return [
        Span("Diverged: ", "bad bold"),
        f"at rate {rate:g} the weights grew without bound, so training stopped at "
        "their last finite values. Use a lower rate.",
    ]


def verdict_sentence(verdict: Verdict, settings: Settings, arrows: bool = True) -> Line:
    """`arrows` says whether the arrow keys move the step, or the size, on this page."""
    head, ink = _HEADS[verdict.kind]
    by_chances = verdict.measure == "Brier score"
    if verdict.kind in ("overfit", "underfit"):
        head += " by Brier score" if by_chances else ""
        facts, endings = _fault(verdict), _advice(verdict, settings, arrows)
    else:
        is_slight = by_chances or verdict.error > SLIGHT * verdict.baseline
        if verdict.kind == "fits" and verdict.rows and is_slight:
            head = "Useful"
        elif verdict.kind == "cannot-tell" and _is_far_behind(verdict) and not is_slight:
            head += " if it underfits" if verdict.rival_train < verdict.train else " if it overfits"
        facts = _standing(verdict)
        endings = [_remark(verdict, name) for name in (verdict.rival.name, "a rival")]
        if verdict.kind == "fits" and _is_far_from_floor(verdict):
            head, ink = "As good as any tried", "bold"
            floor = f" The noise floor is {_figure(verdict, verdict.floor or 0)}."
            endings = [*(each + floor for each in endings), *endings]
    wordings: list[Line] = [[Span(f"{head}: ", ink), facts, ending] for ending in [*endings, ""]]
    return first_that_fits(wordings)


def _standing(verdict: Verdict) -> str:
    error, baseline = _figure(verdict, verdict.error), _figure(verdict, verdict.baseline)
    name = "Brier score" if verdict.measure == "Brier score" else "error"
    own = f"{name} on {counted(verdict.rows, 'held-out row')}" if verdict.rows else "true error"
    return f"the {own} is {error} (guessing: {baseline})."


def _fault(verdict: Verdict) -> str:
    """The model on the screen first, and then the rival that shows its fault."""
    train, error = _figure(verdict, verdict.train), _figure(verdict, verdict.error)
    rival_train, least = (
        _figure(verdict, verdict.rival_train),
        _figure(verdict, verdict.rival_error),
    )
    name = "" if verdict.measure == "Brier score" else " error"
    other, where = ("held-out", "when held out") if verdict.rows else ("true", "in truth")
    return (
        f"training{name} {train}, {other}{name} {error}. "
        f"{capitalised(verdict.rival.name)} is best {where} ({least}; training {rival_train})."
    )


def _advice(verdict: Verdict, settings: Settings, arrows: bool) -> list[str]:
    """The keys that would help, said fully and then more briefly."""
    keys = {name: knob.keys for name, knob in settings.knobs().items() if knob.key}
    keys |= dict.fromkeys(["step", "size"] if arrows else [], ("←", "→"))
    ways = [
        " and ".join(keys[name][1 if up else 0] for name, up in way)
        for way in verdict.cures
        if all(name in keys for name, _ in way)
    ]
    if not ways:
        return []
    listed = f"{', '.join(ways[:-1])} or {ways[-1]}" if ways[1:] else ways[0]
    needs = verdict.rival.adds if verdict.kind == "underfit" else ""
    fuller = [f" It needs {needs}: press {listed}.", f" It needs {needs}."] if needs else []
    return [*fuller, f" Press {listed}."]


def _remark(verdict: Verdict, rival: str) -> str:
    """What follows the figures, when no rival shows a fault."""
    best = f" {capitalised(rival)} does best ({_figure(verdict, verdict.rival_error)})"
    is_behind = verdict.error > verdict.rival_error * (1 + ROUNDING)
    if verdict.kind == "fits":
        if is_behind and _figure(verdict, verdict.rival_error) == _figure(verdict, verdict.error):
            return " The best rival has about the same."
        return f"{best}, but not by much." if is_behind else " Nothing else tried has less."
    if verdict.kind == "cannot-tell":
        is_far = _is_far_behind(verdict)
        return f"{best}, maybe by luck." if is_far else " It takes more rows to rule out luck."
    if verdict.kind == "guessing":
        return f" The training error, {_figure(verdict, verdict.train)}, proves nothing."
    floor = _figure(verdict, verdict.floor or 0)
    return f" The least possible is {floor}, and no rival gains much. Press N for more examples."


def _is_far_from_floor(verdict: Verdict) -> bool:
    floor = verdict.floor
    return floor is not None and verdict.error - floor > _WELL * (verdict.baseline - floor)


def _is_far_behind(verdict: Verdict) -> bool:
    return verdict.error - verdict.rival_error >= verdict.margin > 0


def _figure(verdict: Verdict, value: float) -> str:
    return error_figure(value, verdict.measure == "error rate")
