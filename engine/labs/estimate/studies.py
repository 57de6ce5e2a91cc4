"""The experiments. Each takes some samples, and measures the same named things on every one."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints
from engine.evaluation.intervals import error_interval
from engine.evaluation.splitters import KFold, LeaveOneOut, Splitter
from engine.labs.estimate.experiment import Experiment, Fitted
from engine.labs.estimate.settings import Settings

Measured = dict[str, Floats]

_SHARES = np.array([0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9])  # of the rows, kept for validation


@dataclass(frozen=True, eq=False)
class Measurements:
    """Every array runs over the samples first."""

    estimators: Measured = field(default_factory=dict)  # (samples, 3): estimate, true, covered
    curves: Measured = field(default_factory=dict)  # (samples, stages), or over validation sizes
    figures: Measured = field(default_factory=dict)  # (samples,)


def estimators(s: Settings, samples: range) -> Measurements:
    """Each way of estimating the model's error, beside its true error."""
    experiment = _experiment(s, samples, s.n, s.validation, s.test)
    (train, validation, test), last = experiment.parts, experiment.path.last()
    fit = experiment.fit(train)
    errors, true, best = fit.errors[:, -1], fit.true[:, -1], fit.on(validation).argmin(1)
    found = {
        "train": _judged(experiment, errors[:, train], true),
        "test": _judged(experiment, errors[:, test], true),
        "validation": _judged(
            experiment, _at(fit.errors, best)[:, validation], _at(fit.true, best)
        ),
    }
    figures = {}
    for name, splitter in (("kfold", _folds(s)), ("loo", LeaveOneOut())):
        held, folds = experiment.hold_out(splitter.split(train), last)
        found[name] = _judged(experiment, held[:, 0], true, folds)
        figures[f"{name}_naive_coverage"] = _judged(experiment, held[:, 0], true)[:, 2]
    figures["loo_bias_m_minus_1"] = found["loo"][:, 0] - experiment.fit(train[1:], last).true[:, 0]
    return Measurements(found, figures=figures)


def stopping(s: Settings, samples: range) -> Measurements:
    """Question 1: the true error at which each rule stops, given the same rows in all."""
    experiment = _experiment(s, samples, s.n, s.validation)
    (train, validation), everything = experiment.parts, np.arange(experiment.size)
    part, whole = experiment.fit(train), experiment.fit(everything)
    watched = part.on(validation)
    held_out, _ = experiment.hold_out(_folds(s).split(everything), experiment.path)
    rises = np.column_stack([np.diff(watched) > ROUNDING, np.ones(len(samples), bool)])
    end = np.full(len(samples), watched.shape[1] - 1)
    rules = {
        "end": (part, end),
        "first_rise": (part, rises.argmax(1)),
        "lowest": (part, watched.argmin(1)),
        "end_on_all": (whole, end),
        "folds": (whole, held_out.mean(-1).argmin(1)),
        "oracle": (whole, whole.true.argmin(1)),
    }
    figures = {name: _at(fit.true, stage) for name, (fit, stage) in rules.items()}
    figures |= {f"{name}_stage": stage.astype(float) for name, (_, stage) in rules.items()}
    return Measurements(curves=_curves(part, train, validation), figures=figures)


def validation_sizes(s: Settings) -> Ints:
    total = s.n + s.validation
    return np.unique(np.rint(_SHARES * total).clip(1, total - 2).astype(int))


def split(s: Settings, samples: range) -> Measurements:
    """Question 2: the same rows, divided in each of several ways."""
    experiment = _experiment(s, samples, s.n, s.validation)
    rows, chosen, possible, miss = np.arange(experiment.size), [], [], []
    for size in validation_sizes(s):
        fit = experiment.fit(rows[:-size])
        watched = fit.on(rows[-size:])
        chosen.append(_at(fit.true, watched.argmin(1)))
        possible.append(fit.true.min(1))
        miss.append(np.abs(watched.min(1) - chosen[-1]))
    curves = {"true": chosen, "best_true": possible, "miss": miss}
    return Measurements(curves={name: np.transpose(each) for name, each in curves.items()})


def double_train(s: Settings, samples: range) -> Measurements:
    """Question 3: the same samples, before and after n more training rows."""
    experiment = _experiment(s, samples, s.n, s.n, s.validation)
    first, more, validation = experiment.parts  # the second part is the one that question 1 adds

    def measure(train: Ints) -> tuple[Measured, Measured]:
        curves = _curves(experiment.fit(train), train, validation)
        true = curves["true"]
        return curves, {"train": curves["train"][:, -1], "best": true.min(1), "final": true[:, -1]}

    return _before_and_after(measure, first, np.append(first, more))


def double_validation(s: Settings, samples: range) -> Measurements:
    """Question 4: the same models, watched with twice the rows."""
    experiment = _experiment(s, samples, s.n, 2 * s.validation)
    train, pool = experiment.parts
    fit = experiment.fit(train)

    def measure(validation: Ints) -> tuple[Measured, Measured]:
        curves = _curves(fit, train, validation)
        watched = curves["validation"]
        chosen = _at(fit.true, watched.argmin(1))
        return curves, {
            "mean": watched.mean(1),
            "noise": np.abs(watched - fit.true).mean(1),
            "optimism": chosen - watched.min(1),
            "chosen": chosen,
        }

    return _before_and_after(measure, pool[: s.validation], pool)


def unbiased(s: Settings, samples: range) -> Measurements:
    """Question 5: estimates for the model that the validation set chose."""
    experiment = _experiment(s, samples, s.n, s.validation, s.test)
    train, validation, test = experiment.parts
    fit = experiment.fit(train)
    best, peeked = fit.on(validation).argmin(1), fit.on(test).argmin(1)
    ways = {
        "train": (train, best),
        "validation": (validation, best),
        "test": (test, best),
        "peeked": (test, peeked),
    }
    return Measurements(
        {
            name: _judged(experiment, _at(fit.errors, stage)[:, rows], _at(fit.true, stage))
            for name, (rows, stage) in ways.items()
        }
    )


STUDIES = {
    study.__name__.replace("_", "-"): study
    for study in (estimators, stopping, split, double_train, double_validation, unbiased)
}


def _experiment(s: Settings, samples: range, *sizes: int) -> Experiment:
    return Experiment(s.world(), s.fit_path(), s.seed, samples, sizes)


def _folds(s: Settings) -> Splitter:
    return KFold(s.folds, shuffle=False) if isinstance(s.folds, int) else LeaveOneOut()


def _at(values: Floats, stage: Ints) -> Floats:
    """Each sample's values at its own stage."""
    return values[np.arange(len(values)), stage]


def _curves(fit: Fitted, train: Ints, validation: Ints) -> Measured:
    return {"train": fit.on(train), "validation": fit.on(validation), "true": fit.true}


def _judged(
    experiment: Experiment, errors: Floats, true: Floats, folds: Ints | None = None
) -> Floats:
    intervals = (error_interval(each, folds, task=experiment.world.task) for each in errors)
    covered = [interval.covers(value) for interval, value in zip(intervals, true, strict=True)]
    return np.column_stack([errors.mean(1), true, covered])


def _before_and_after(
    measure: Callable[[Ints], tuple[Measured, Measured]], before: Ints, after: Ints
) -> Measurements:
    found = Measurements()
    for when, rows in (("before", before), ("after", after)):
        curves, figures = measure(rows)
        found.curves.update({f"{name}_{when}": each for name, each in curves.items()})
        found.figures.update({f"{name}_{when}": each for name, each in figures.items()})
    for name in figures:
        found.figures[f"{name}_change"] = figures[name] - found.figures[f"{name}_before"]
    return found
