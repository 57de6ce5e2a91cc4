"""Whether intervals hold the truth, and verdicts are right, on tables whose source is known.

`python -m tests.benchmarks.coverage [SAMPLES [FULL_SAMPLES [tuning]]]`. The truth is the error, on
fresh rows, of the model refitted on all the table's. Most samples go through the report's procedure
with a linear model and a small forest, which is ten times as quick; some go through all its models.
"""

import math
import sys
from collections import deque
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine import Linear
from engine.data.dataset import Dataset, join
from engine.data.encoding import Training
from engine.evaluation.findings.drift import drift
from engine.evaluation.findings.fitted import heavy_tails
from engine.evaluation.folds import split_rows
from engine.evaluation.intervals import Z, cv_interval, sample_interval
from engine.evaluation.metrics import row_errors
from engine.evaluation.scoring import FITTING, Metric
from engine.evaluation.signal import find_signal
from engine.evaluation.stacking import Stacking
from engine.evaluation.tested import Tested
from engine.labs.report import LAB
from engine.labs.report.plan import make_plan, needed
from engine.models.learner import Fold
from tests.benchmarks import generators
from tests.benchmarks.timing import print_table

FOLDS, REPEATS = 5, 10  # the repeats are of Bates's method
LINEAR = Linear(lam=1)
WORSE = 1.5  # power is the share of intervals that rule out an error so many times the true one


class Run(NamedTuple):
    data: Dataset
    tested: Tested
    true: dict[str, float]  # by metric

    @property
    def true_error(self):
        return self.true["error" if self.data.classes else "mse"]


def sample(generator, seed):
    return generator.sample(seed, fresh=max(4000, 10 * generator.rows))


@cache
def reported(generator, seed, full=False, reshuffled=False):
    """The report's estimate, without its checks and explanations."""
    data, fresh = sample(generator, seed)
    only = () if full else "linear,forest" if data.classes else "linear,log-linear,forest"
    seed += 1000 if reshuffled else 0
    plan = make_plan(data, LAB.defaults.changed({"seed": seed, "only": only}))
    stacking = Stacking(data, plan.splits, plan.goal, seed, plan.thorough)
    for model in needed(plan.models, (data.y[each.rows] for each in stacking.trainings)):
        is_cut = model.name == "forest" and not full
        deque(stacking.enter(replace(model, trees=12) if is_cut else model), maxlen=0)
    found = stacking.best()
    answers = found.recipe.fit(Training.of(data, np.arange(len(data))))(fresh)
    true = {name: Metric.of(fresh, name).value(fresh, answers) for name in FITTING[data.task]}
    return Run(data, found.tested, true)


def linear_errors(data, splits):
    splits = list(splits)
    found = LINEAR.predict_folds(data, [Fold(*split, np.array([LINEAR.lam])) for split in splits])
    return [row_errors(data.take(t), p[0, -1]) for (_, t), p in zip(splits, found, strict=True)]


def bates(data, seed):
    """The nested cross-validation interval of Bates, Hastie and Tibshirani (2023)."""
    inner, outer, excess = [], [], []
    for repeat in range(REPEATS):
        tests = [test for _, test in split_rows(data, FOLDS, seed * REPEATS + repeat)]
        left_out = [*combinations(range(FOLDS), 1), *combinations(range(FOLDS), 2)]
        rows = [np.concatenate([tests[fold] for fold in each]) for each in left_out]
        splits = ((np.delete(np.arange(len(data)), each), each) for each in rows)
        errors = dict(zip(left_out, linear_errors(data, splits), strict=True))
        for fold, test in enumerate(tests):
            pairs = zip(left_out[FOLDS:], rows[FOLDS:], strict=True)
            within = np.hstack([errors[p][~np.isin(r, test)] for p, r in pairs if fold in p])
            own = errors[(fold,)]
            excess.append((within.mean() - own.mean()) ** 2 - own.var(ddof=1) / len(own))
            inner.append(within)
            outer.append(own)
    nested, plain = np.hstack(inner), np.hstack(outer).mean()
    naive = nested.std() / math.sqrt(len(data))
    spread = math.sqrt(max(np.mean(excess), 0) * (FOLDS - 1) / FOLDS)
    half = Z * np.clip(spread, naive, naive * math.sqrt(FOLDS))
    centre = nested.mean() - (1 + (FOLDS - 2) / FOLDS) * (nested.mean() - plain)
    return centre, centre - half, centre + half


def three_methods(generator, seed):
    """The true error of one linear model, and our interval, corrected t's and Bates's."""
    data, fresh = sample(generator, seed)
    splits, n = [*split_rows(data, FOLDS, seed)], len(data)
    by_fold, errors, folds = linear_errors(data, splits), np.full(n, np.nan), np.full(n, -1)
    for fold, (_, test) in enumerate(splits):
        errors[test], folds[test] = by_fold[fold], fold
    (true,) = linear_errors(join([data, fresh]), [(np.arange(n), n + np.arange(len(fresh)))])
    corrected = sample_interval(np.array([each.mean() for each in by_fold]), are_folds=True)
    nested = [math.nan] * 3 if generator.in_time else bates(data, seed)  # it shuffles the rows
    return true.mean(), cv_interval(data, errors, folds), corrected, nested


def share(truths):
    return f"{np.mean(list(truths)):.0%}"


def judged(true, intervals):
    """Coverage; the median width over that of the range of 95% of the misses; and power."""
    true, (error, low, high) = np.array(true), np.array(intervals).T
    if np.isnan(error).all():
        return "", "", ""
    width = np.median(high - low) / np.ptp(np.quantile(error - true, [0.025, 0.975]))
    return share((low <= true) & (true <= high)), f"{width:.2f}", share(high < WORSE * true)


def coverage(generator, samples, full_samples):
    runs = [reported(generator, seed) for seed in range(samples)]
    others = [name for name in runs[0].true if name not in ("error", "mse", "rmse")]
    covered = [np.mean([holds(run, name) for run in runs]) for name in others]
    full = (reported(generator, seed, True) for seed in range(full_samples))
    return (
        *judged([run.true_error for run in runs], [run.tested.estimate for run in runs]),
        "–".join(dict.fromkeys(f"{100 * end(covered):.0f}" for end in (min, max))) + "%",
        share(any([*drift(run.data, run.tested), *heavy_tails(run.tested)]) for run in runs),
        share(run.tested.estimate.covers(run.true_error) for run in full),
    )


def holds(run, metric):
    score = run.tested.score(Metric.of(run.data, metric))
    return score.low <= run.true[metric] <= score.high


def rivals(generator, samples, _):
    true, *methods = zip(*(three_methods(generator, seed) for seed in range(samples)), strict=True)
    return [", ".join(filter(None, judged(true, each))) for each in methods]


def verdicts(generator, samples, full_samples):
    def kinds(count, *how):
        runs = (reported(generator, seed, *how) for seed in range(count))
        return np.array([find_signal(run.data, run.tested).kind for run in runs])

    quick, full, again = kinds(samples), kinds(full_samples, True), kinds(samples // 2, False, True)
    said = [share(each == kind) for each in (quick, full) for kind in ("signal", "no-signal")]
    return *said, share(again != quick[: len(again)])


def main(samples=200, full_samples=40, tuning=False):
    known, weak = generators.ORDINARY + generators.HARD, generators.WEAK + generators.NOISE
    if tuning:
        known, weak = generators.TUNING, generators.TUNING_WEAK + generators.TUNING_NOISE

    def table(title, header, measure, sources):
        counts = int(samples), int(full_samples)
        rows = ((each.name, each.rows, *measure(each, *counts)) for each in sources)
        print_table(title, ["Data", "Rows", *header], rows)

    counts = f"{samples} samples, and {full_samples} with all models"
    header = ["Covered", "Width", "Power", "Other metrics", "Warned", "All models"]
    table(f"The report's interval: {counts}", header, coverage, known)
    header = ["Signal", "No signal", "All models: signal", "No signal", "Turns on the seed"]
    table(f"Verdicts on weak signal, then on none: {counts}", header, verdicts, weak)
    title = f"Coverage, width and power for one linear model: {samples} samples"
    table(title, ["Ours", "Corrected t", "Bates"], rivals, known)


if __name__ == "__main__":
    main(*sys.argv[1:])
