"""One overfitted network, and every cure for it on the same samples."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.evaluation.cross_validation import validate
from engine.labs.common.lab import Lab
from engine.labs.common.repeats import (
    USUAL_FOLDS,
    Repeats,
    affordable_samples,
    check_work,
    network_work,
    plan_file,
)
from engine.labs.common.sample import WORLD_N
from engine.labs.cures.measuring import Bench
from engine.labs.cures.remedies import (
    BAGGED,
    BAGGING,
    MORE,
    MORE_DATA,
    Cure,
    cures_of,
    recorded_steps,
)
from engine.labs.cures.settings import N_BY_WORLD, Settings
from engine.labs.cures.snapshot import Run
from engine.models.baseline import Baseline

_FEWEST_SAMPLES, _USUAL_SAMPLES = 6, 20
_TESTED = 2000  # rows of a file, if it has them, however few there is time to train on
_SETS_IN_A_FILE = 2.7  # five nested folds share their fits, and cost as much as so many samples


def run(asked: Settings) -> Iterator[Run]:
    latest, repeats = _prepare(asked)
    settings, world, n = latest.settings, repeats.world, len(repeats.whole)
    cures = cures_of(settings.network(repeats.rows.task), has_more_data=bool(world))
    works = np.cumsum([_work(cure, repeats.rows, n, len(repeats.tests[0])) for cure in cures])
    usual = Bench(repeats, settings.seed)
    yield (latest := replace(latest, names=tuple(cure.name for cure in cures)))
    for cure, done in zip(cures, works / works[-1], strict=True):
        bench = usual
        if world and cure.name == MORE_DATA:
            more = Repeats.of_world(world, MORE * n, len(repeats.trains), settings.seed, folds=1)
            bench = Bench(more, settings.seed)
        outcomes = (*latest.outcomes, bench.outcome(cure))
        yield (latest := replace(latest, outcomes=outcomes, progress=float(done)))


def _prepare(asked: Settings) -> tuple[Run, Repeats]:
    """The run before any cure, and its rows."""
    notes: tuple[str, ...]
    if world := asked.world():
        n = asked.n or N_BY_WORLD.get(world.name, WORLD_N)
        each = _all_work(asked, world.population, n, len(world.population))
        samples = asked.samples or affordable_samples(each, _FEWEST_SAMPLES, _USUAL_SAMPLES)
        check_work(each * samples, "a smaller --n, --samples, --hidden or --steps")
        repeats = Repeats.of_world(world, n, samples, asked.seed, USUAL_FOLDS)
        settings = replace(asked, n=n, samples=samples, noise=world.noise, folds=None)
        guess, notes, stops = np.full(samples, world.baseline), (), {}
    else:
        plan = plan_file(asked, asked.n, asked.folds, _file_work, _TESTED)
        repeats, notes, stops = plan.repeats, plan.notes, plan.stops
        each = _all_work(asked, repeats.rows, len(repeats.whole), len(repeats.tests[0]))
        check_work(each * len(repeats.trains), "a smaller --n, --folds, --hidden or --steps")
        settings, guess = replace(asked, **plan.chosen, samples=None), _guess(repeats)
    net = settings.network(repeats.rows.task)
    run = Run(
        settings=replace(settings, steps=net.steps, task=repeats.rows.task),
        sketch=repeats.sketch(),
        steps=recorded_steps(net),
        names=(),
        guess=guess,
        folds=np.arange(0) if world else repeats.fold_numbers,
        file_rows=0 if world else plan.rows,
        notes=notes,
        stops=stops,
        progress=0,
    )
    return run, repeats


def _guess(repeats: Repeats) -> Floats:
    found = validate(Baseline(), repeats.rows, zip(repeats.trains, repeats.tests, strict=True))
    return found.row_errors[0, np.concatenate(repeats.tests)]


def _file_work(data: Dataset, n: int) -> float:
    """With the usual network and folds, so that no other knob changes the rows."""
    return _SETS_IN_A_FILE * _all_work(Settings(data=""), data, n, _TESTED // USUAL_FOLDS)


def _all_work(settings: Settings, data: Dataset, n: int, tested: int) -> float:
    cures = cures_of(settings.network(data.task), has_more_data=True)
    return sum(_work(cure, data, n, tested) for cure in cures)


def _work(cure: Cure, data: Dataset, n: int, tested: int) -> float:
    """On one training set: the inner folds at every strength, and the refit."""
    inputs, last = len(data.design_names()), cure.networks[-1]

    def of(hidden: int, rows: float, tested: int) -> float:
        return network_work(inputs, hidden, data.outputs, last.steps, rows, tested)

    inner = sum(of(net.widths[0], (USUAL_FOLDS - 1) * n, n) for net in cure.networks)
    rows = MORE * n if cure.name == MORE_DATA else n
    refit = of(last.widths[0], rows, tested * len(recorded_steps(last)))
    return (inner if cure.setting else 0) + (BAGGED if cure.name == BAGGING else 1) * refit


LAB = Lab("cures", Settings(), run)
