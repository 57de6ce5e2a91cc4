"""Which lambdas to try and how many folds to use, so that the path comes quickly at any size."""

import math

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.folds import count_splits, most_folds
from engine.labs.common.knob import log_grid
from engine.models.linear import Linear

QUICK = 1e9  # arithmetic operations: a fraction of a second
PATIENT = 2e11  # up to a minute
MOST_NUMBERS = 50_000_000  # rows × terms
MOST_WEIGHTS = 50_000
_MARKS = ((1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 2, 3, 5), (1, 3), (1,))  # in each decade
_MOST_PREDICTIONS = 4_000_000


def check_size(model: Linear, data: Dataset) -> None:
    terms = len(model.terms(data))
    if not terms:
        raise InputError("No column is left to use as an input. Name some with --features.")
    if np.abs(data.y).max() > 1e60:
        raise InputError(f"The squares of {data.target!r} would overflow. Use larger units for it.")
    if len(data) * terms > MOST_NUMBERS or terms * data.outputs > MOST_WEIGHTS:
        raise InputError(
            f"{len(data):,} rows of {terms:,} terms are too many: the limits are {MOST_NUMBERS:,} "
            f"numbers and {MOST_WEIGHTS:,} weights. Use a smaller --n or --degree, or --features."
        )


def work(model: Linear, data: Dataset, lambdas: int) -> float:
    """Roughly the operations that one fold takes."""
    n, p = len(data), len(model.terms(data))
    fewer = min(n, p)
    shared = n * p * (30 + fewer / 2) + 15 * fewer**3 + 1e5
    if not data.classes:
        return shared + lambdas * (p * p + (2e4 + fewer**3 + 100 * p * p) * bool(model.prior.r))
    weights = (p if model.prior.r else fewer) * (1 if data.outputs == 2 else data.outputs)
    width = weights if model.prior.r else min(weights, 120)
    each = n * weights * (40 + width) + 2e4 + 5 * width**3 + 300 * weights * width
    return shared + lambdas * each * (4 if model.loss == "squared" else 1)


def path_lambdas(model: Linear, data: Dataset) -> Floats:
    """From 0 to where the penalty has won, in round numbers, as finely as is quick."""
    low, high = (end / model.prior.summed(1.0, len(data)) for end in _reach(model, data))
    last = min(math.ceil(math.log10(high)), 12)
    first = min(math.floor(math.log10(low)), last - 6)
    for marks in _MARKS:
        powers = range(first, last)
        lambdas = [0, *(float(f"{m}e{p}") for p in powers for m in marks), float(f"1e{last}")]
        few = len(lambdas) * len(data) * data.outputs < _MOST_PREDICTIONS
        if few and 10 * work(model, data, len(lambdas)) < QUICK * (3 if len(marks) < 3 else 0.5):
            break
    return np.array(lambdas, float)


def stops(lambdas: Floats, best: float) -> tuple[float, ...]:
    """The lambdas that a key steps through: few enough that the best is a few presses from 0."""
    near = min(best or lambdas[1], lambdas[-1] / 1e4)
    decades = [lam for lam in lambdas.tolist() if f"{lam:.2e}".startswith("1.00")]
    fine = [lam for lam in log_grid(near / 10, lambdas[-1]) if lam in lambdas]
    return (0.0, *sorted({*fine, *(lam for lam in decades if lam > near / 99)}))


def choose_folds(model: Linear, data: Dataset, lambdas: int, asked: int | str | None) -> int | str:
    each = work(model, data, lambdas)
    plain = data.groups is None and data.time is None
    if not asked and plain and (len(data) * each < QUICK or len(data) <= 20):
        return "loo"
    folds = asked or max(min(10 if each < QUICK else 5, most_folds(data)), 2)
    if (count := count_splits(data, folds)) * each > 20 * PATIENT:
        raise InputError(
            f"Fitting {count:,} folds of this size at every lambda would take too long. "
            "Use fewer --folds, a smaller --n or --degree, or the L2 penalty."
        )
    return folds


def _reach(model: Linear, data: Dataset) -> tuple[float, float]:
    """Version 0 lambdas below which the penalty hardly matters, and above which the data do not."""
    Z, y = model.centred(data)
    spectrum = np.linalg.eigvalsh(Z.T @ Z if len(Z) > Z.shape[1] else Z @ Z.T)
    top = spectrum[-1] or 1.0
    least = spectrum[spectrum > 1e-13 * top].min(initial=top)
    low, high = least / 100, 5 * top
    if data.classes:  # a sigmoid's curvature is at most 1/4, and where it is sure, far less
        low, high = low / (300 if len(data) < 50 * Z.shape[1] else 10), high / 8
    if r := model.prior.r:
        targets = np.eye(data.outputs)[data.y] if data.classes else 2 * y[:, None]
        all_zero = np.abs(Z.T @ targets).max() / r or 1.0
        high = all_zero if r == 1 else min(all_zero, high / (1 - r))
        low = high * np.clip(low / top, 1e-5, 1e-4)
    return max(low, high * (1e-7 if model.scale else 1e-16)), high
