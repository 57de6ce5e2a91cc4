"""One number and no inputs: regularization small enough to do by hand."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.errors import InputError
from engine.labs.common import knobs
from engine.labs.common.lab import Lab
from engine.labs.shrink.answers import answer_all, growth
from engine.labs.shrink.settings import Settings
from engine.labs.shrink.snapshot import Learning, Run
from engine.labs.shrink.stream import Stream, read_stream
from engine.models.one_number import Objective, Procedure

MOST_EXAMPLES = 2_000_000  # passes × n
_USUAL_EXAMPLES, _FEWEST_PASSES = 20_000, 6  # by default: quick to trace, and enough to see
_SETTLED = 0.01  # of the way to the settling point is left


def run(settings: Settings) -> Iterator[Run]:
    settings, found = read_stream(settings)
    objective, m, lam, values = settings.objective, settings.prior_mean, settings.lam, found.values
    summed = (lam, lam * found.n)
    estimates = tuple(objective.minimum(values, each) for each in summed)
    ordered = {"given": values, "reversed": values[::-1], "sorted": np.sort(values)}[settings.order]
    procedures = [Procedure(version, m, lam, settings.rate) for version in (0, 1)]
    passes = _passes(settings.steps, [each.factor(found.n) for each in procedures], found.n)
    learning = tuple(
        Learning(
            each.trace(ordered, passes),
            Objective(m).minimum(values, summed[each.version]),
            each.settling_point(ordered),
            each.factor(found.n),
        )
        for each in procedures
    )
    notes = [*found.notes, *_divergence(learning, settings)]
    if not objective.mixes:
        notes.append("Learn0 and Learn1 always use the squared loss and the L2 penalty.")
    if settings.penalty_version is not None:
        notes.append("This lab always shows both versions, so --penalty-version changes nothing.")
    yield Run(
        settings=replace(settings, steps=passes),
        notes=tuple(notes),
        stops={"n": found.stops(), "prior_mean": _prior_stops(found)},
        stream=found,
        estimates=estimates,
        growth=(growth(objective, found, lam, 0), growth(objective, found, 0, lam)),
        ordered=ordered,
        learning=learning,
        answers=answer_all(settings, found),
    )


def _passes(asked: int | None, factors: list[float], n: int) -> int:
    """By default, enough to come close to the settling point."""
    if asked and asked * n > MOST_EXAMPLES:
        raise InputError(f"--steps times --n may be up to {MOST_EXAMPLES:,}. Use fewer steps.")
    needed = [math.log(_SETTLED) / math.log(abs(f)) for f in factors if 0 < abs(f) < 1]
    return asked or max(min(math.ceil(max([_FEWEST_PASSES, *needed])), _USUAL_EXAMPLES // n), 1)


def _divergence(learning: tuple[Learning, ...], settings: Settings) -> Iterator[str]:
    for version, each in enumerate(learning):
        if each.settles is None:
            safe = 1 / max(settings.lam, 1)
            yield f"Learn{version} diverges at this rate. Any rate up to {safe:.3g} is safe."


def _prior_stops(found: Stream) -> tuple[float, ...]:
    low, high = min(found.all_values.min(), 0), max(found.all_values.max(), 1)
    stops = np.linspace(low, high, 5).clip(knobs.PRIOR_MEAN.low, knobs.PRIOR_MEAN.high)
    return tuple(float(f"{stop:.3g}") for stop in stops)


LAB = Lab("shrink", Settings(), run)
