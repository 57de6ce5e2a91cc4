"""Which lambdas to try and how many folds to use, so that the path comes quickly at any size."""

import math

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.folds import count_splits, most_folds, times_or_groups
from engine.labs.common import knobs
from engine.labs.common.knob import log_grid
from engine.models.linear import Linear
from engine.models.linear.newton import MOST_DENSE

# In the units of `work`:
QUICK = 1e9  # a fraction of a second
_FOR_FOLDS = 8e9  # about a second: on many rows, there are only as many folds as this allows
_FOR_DECADES = 2e10  # for one fold: past this, lambdas lie a hundredfold apart
_TOO_LONG = 4e12  # many minutes

_QUICK_REFITS = 2e7  # rows × weights that are refitted in about a quarter of a second
MOST_REFITS = 6  # times as many, where no formula can stand in for them
_MOST_TO_APPROXIMATE = 5e9  # rows × weights²: about a second

MOST_NUMBERS = 50_000_000  # rows × terms: 400 MB
MOST_WEIGHTS = 50_000
_LARGEST_TARGET = 1e60  # its errors are squared, and squared again for their spread
_ALWAYS_LOO = 20  # rows: of so few, ten folds would save nothing
_MANY_ROWS = 10_000  # half of these still fit about as well as all do
_MARKS = ((1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 2, 3, 5), (1, 3), (1,))  # in each decade
_FEWEST_DECADES = 6
_MOST_PREDICTIONS = 4_000_000  # lambdas × rows × outputs that a snapshot's path may keep


def check_size(model: Linear, data: Dataset) -> None:
    terms = len(model.terms(data))
    if not terms:
        raise InputError("No column is left to use as an input. Name some with --features.")
    if np.abs(data.y).max() > _LARGEST_TARGET:
        raise InputError(f"The squares of {data.target!r} would overflow. Use larger units for it.")
    if len(data) * terms > MOST_NUMBERS or terms * data.outputs > MOST_WEIGHTS:
        raise InputError(
            f"{len(data):,} rows of {terms:,} terms are too many: the limits are {MOST_NUMBERS:,} "
            f"numbers and {MOST_WEIGHTS:,} weights. Use a smaller --n or --degree, or --features."
        )


def work(model: Linear, data: Dataset, lambdas: int, rows: int | None = None) -> float:
    """Roughly the operations that one fold takes. The factors were fitted to timings."""
    n, p = rows or len(data), len(model.terms(data))
    fewer = min(n, p)
    shared = n * p * (30 + fewer / 2) + 15 * fewer**3 + 1e5
    if not data.classes:
        active_set = 2e4 + fewer**3 + 100 * p * p if model.prior.r else 0
        return shared + lambdas * (p * p + active_set)
    weights = (p if model.prior.r else fewer) * _units(data)
    width = weights if model.prior.r else min(weights, MOST_DENSE)
    each = n * weights * (40 + width) + 2e4 + 5 * width**3 + 300 * weights * width
    return shared + lambdas * each * (4 if model.loss == "squared" else 1)


def quick_refits(model: Linear, data: Dataset, converged: bool) -> float:
    """How many fits at one lambda take about a quarter of a second. Fitted to timings too."""
    n, terms = len(data), len(model.terms(data))
    axes = min(n, terms)
    weights = (terms if model.prior.r and model.lam else axes) * _units(data)
    solving = (n + 200) * (weights + 7) * (1 + min(weights, n) / 250)
    if data.classes and (model.loss == "squared" or model.prior.r):
        solving *= 2
    if not converged:  # a search for weights that grow without end takes many more steps
        solving *= 6
    return _QUICK_REFITS / (solving + n * terms * axes / 100)


def can_approximate(model: Linear, data: Dataset) -> bool:
    weights = len(model.terms(data)) * _units(data)
    return (len(data) + 10 * weights) * weights**2 < _MOST_TO_APPROXIMATE


def path_lambdas(model: Linear, data: Dataset, Z: Floats, y: Floats) -> Floats:
    """From 0 to where the penalty has won, in round numbers, as finely as is quick.

    Z and y are the centred terms and targets.
    """
    low, high = (end / model.prior.summed(1.0, len(data)) for end in _reach(model, data, Z, y))
    last = math.ceil(math.log10(min(high, knobs.LAMBDA.high)))
    first = min(math.floor(math.log10(low)), last - _FEWEST_DECADES)
    for marks in _MARKS:
        powers = range(first, last)
        lambdas = [0, *(float(f"{m}e{p}") for p in powers for m in marks), float(f"1e{last}")]
        few = len(lambdas) * len(data) * data.outputs < _MOST_PREDICTIONS
        # Half decades are worth a wait, and finer marks are not.
        budget = 3 * QUICK if len(marks) <= 2 else QUICK / 2
        if few and 10 * work(model, data, len(lambdas)) < budget:
            break
    if work(model, data, len(lambdas)) > _FOR_DECADES:
        lambdas = [0, *lambdas[:0:-2][::-1]]
    return np.array(lambdas, float)


def stops(lambdas: Floats, best: float) -> tuple[float, ...]:
    """The lambdas that a key steps through: few enough that the best is a few presses from 0."""
    near = min(best or lambdas[1], lambdas[-1] / 1e4)
    decades = [lam for lam in lambdas.tolist() if f"{lam:.2e}".startswith("1.00")]
    fine = [lam for lam in log_grid(near / 10, lambdas[-1]) if lam in lambdas]
    return (0.0, *sorted({*fine, *(lam for lam in decades if lam > near / 99)}))


def choose_folds(model: Linear, data: Dataset, lambdas: int, asked: int | str | None) -> int | str:
    each = work(model, data, lambdas)
    plain = times_or_groups(data) is None
    if not asked and plain and (len(data) * each < QUICK or len(data) <= _ALWAYS_LOO):
        return "loo"
    # k folds train on k − 1 times the rows in all. Many rows make up for few folds.
    usual = 10 if each < QUICK else 5
    if len(data) >= _MANY_ROWS:
        usual = min(usual, 1 + int(_FOR_FOLDS / each))
    folds = asked or max(min(usual, most_folds(data)), 2)
    if (count := count_splits(data, folds)) * each > _TOO_LONG:
        raise InputError(
            f"Fitting {count:,} folds of this size at every lambda would take too long. "
            "Use fewer --folds, a smaller --n or --degree, or the L2 penalty."
        )
    return folds


def _units(data: Dataset) -> int:
    """Two classes share one weighted sum."""
    return data.outputs if data.outputs > 2 else 1


def _reach(model: Linear, data: Dataset, Z: Floats, y: Floats) -> tuple[float, float]:
    """Version 0 lambdas below which the penalty hardly matters, and above which the data do not."""
    spectrum = np.linalg.eigvalsh(Z.T @ Z if len(Z) > Z.shape[1] else Z @ Z.T)
    top = spectrum[-1] or 1.0
    least = spectrum[spectrum > 1e-13 * top].min(initial=top)  # the rest are rounding
    # Ridge keeps the share s/(s + λ) of an axis whose sum of squares is s: here 99%, and 17%.
    low, high = least / 100, 5 * top
    if data.classes:  # a sigmoid's curvature is at most 1/4, and where it is sure, far less
        low, high = low / (300 if len(data) < 50 * Z.shape[1] else 10), high / 8
    if r := model.prior.r:
        targets = np.eye(data.outputs)[data.y] if data.classes else 2 * y[:, None]
        all_zero = np.abs(Z.T @ targets).max() / r or 1.0
        high = all_zero if r == 1 else min(all_zero, high / (1 - r))
        low = high * np.clip(low / top, 1e-5, 1e-4)
    return max(low, high * (1e-7 if model.scale else 1e-16)), high
