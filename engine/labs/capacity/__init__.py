"""Error against the size of the model, and its parts: bias, variance and noise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.data.dataset import Dataset
from engine.data.worlds import World
from engine.errors import InputError
from engine.evaluation.folds import count_splits
from engine.evaluation.intervals import cv_interval
from engine.evaluation.metrics import row_errors
from engine.evaluation.overfitting import Verdict, judge
from engine.evaluation.rivals import Contest, Hypothesis, Tried
from engine.labs.capacity.families import FAMILIES, Family
from engine.labs.capacity.measuring import OVERLAID, Bench
from engine.labs.capacity.settings import Settings
from engine.labs.capacity.snapshot import Run
from engine.labs.common.lab import Lab
from engine.labs.common.repeats import (
    USUAL_FOLDS,
    Repeats,
    affordable_samples,
    check_work,
    plan_file,
)
from engine.labs.common.sample import WORLD_N
from engine.models.presets import usual_steps

N_BY_WORLD = {"sine": 20, "spiral": 120, "vowels": 120}
_PREVIEW, _FEWEST_SAMPLES, _MOST_SAMPLES = 3, 8, 100
_FEWEST_ROWS = 4
_REMEDY = "a smaller --n, or fewer --samples, --folds or --sizes"


def run(asked: Settings) -> Iterator[Run]:
    latest, repeats, family = _prepare(asked)
    settings, learners = latest.settings, family.learners(latest.sizes)
    total, folds = settings.samples or 0, settings.folds or 0
    # A few samples first, so that the whole curve is soon in sight.
    counts = [_PREVIEW, total] if repeats.world and total > _PREVIEW else [total]
    yield latest
    done = 0
    for count in counts:
        bench, at = Bench(repeats, count, folds, settings.seed), 0
        for learner in learners:
            found = bench.measure(learner, settings.lam)
            points = (*latest.points[:at], *found, *latest.points[at + len(found) :])
            at, done = at + len(found), done + count * len(found)
            latest = replace(latest, points=points, progress=done / sum(counts) / len(latest.sizes))
            if not repeats.world:
                tested, numbers = latest.sketch.tested, repeats.fold_numbers
                new = (cv_interval(tested, row_errors(tested, p.answers), numbers) for p in found)
                latest = replace(latest, intervals=(*latest.intervals, *new))
            yield replace(latest, verdicts=_verdicts(latest)) if latest.progress == 1 else latest


def _prepare(asked: Settings) -> tuple[Run, Repeats, Family]:
    """The run before any fit, its rows, and its models."""
    notes: tuple[str, ...]
    if world := asked.world():
        n = asked.n or N_BY_WORLD.get(world.name, WORLD_N)
        family = _family(asked, world.population, n, world)
        sizes, folds = family.sizes(asked.sizes), asked.folds or min(USUAL_FOLDS, n)
        splits = count_splits(world.sample(n, asked.seed), folds)
        each = _work(family, sizes, 1, len(world.population), splits)
        samples = asked.samples or affordable_samples(each, _FEWEST_SAMPLES, _MOST_SAMPLES)
        check_work(each * samples, _REMEDY)
        repeats = Repeats.of_world(world, n, samples, asked.seed, splits)
        settings = replace(asked, n=n, samples=samples, folds=folds, noise=world.noise)
        notes, stops = (), {}
    else:
        plan = plan_file(asked, asked.n, asked.folds, lambda data, n: _file_work(asked, data, n))
        repeats, notes, stops = plan.repeats, plan.notes, plan.stops
        settings = replace(asked, **plan.chosen, samples=asked.samples or OVERLAID)
        family = _family(asked, repeats.rows, len(repeats.whole))
        sizes = family.sizes(asked.sizes)
        fits = 1 + (settings.samples or 0)
        check_work(_work(family, sizes, fits, family.n // USUAL_FOLDS, len(repeats.tests)), _REMEDY)
    opening = np.abs(np.subtract(sizes, family.opening_size())).argmin()
    run = Run(
        settings=replace(settings, steps=family.steps, task=repeats.rows.task),
        sketch=repeats.sketch(),
        unit=family.unit,
        sizes=tuple(sizes),
        names=tuple(map(family.name, sizes)),
        weights=tuple(filter(None, map(family.weights, sizes))),
        rows=round(np.mean([*map(len, repeats.trains)])),
        opening=int(opening),
        notes=notes + family.notes(sizes),
        stops=stops,
        progress=0,
    )
    return run, repeats, family


def _family(settings: Settings, data: Dataset, n: int, world: World | None = None) -> Family:
    if n < _FEWEST_ROWS:
        raise InputError(f"Comparing sizes takes {_FEWEST_ROWS} rows or more, not {n}.")
    steps = (settings.steps or usual_steps(settings.data)) if settings.model == "network" else None
    is_numeric = all(feature.levels is None for feature in data.features)
    in_unit_box = world is not None and is_numeric and bool(np.abs(data.X).max() <= 1)
    return FAMILIES[settings.model](data, n, settings.seed, steps, in_unit_box)


def _work(family: Family, sizes: Sequence[int], fits: int, probes: int, folds: int) -> float:
    """Of so many fits, each tested on its rows and the probes, and of one cross-validation."""
    n = family.n
    return sum(
        fits * family.work(size, n, n + probes)
        + folds * family.work(size, n - n / folds, n // folds)
        for size in sizes
    )


def _file_work(asked: Settings, data: Dataset, n: int) -> float:
    """With the usual sizes and folds, so that only the model changes the rows."""
    family = _family(Settings(data="", model=asked.model), data, n)
    return _work(family, family.sizes(), 1 + OVERLAID, n // USUAL_FOLDS, USUAL_FOLDS)


def _verdicts(run: Run) -> tuple[Verdict, ...]:
    """On each size, with the others as its rivals."""
    sketch, train, loss = run.sketch, run.typical("train"), run.each("train_loss")
    named = tuple(Hypothesis(name, {"size": at}) for at, name in enumerate(run.names))
    if sketch.world:
        contest = Contest(sketch.train, sketch.world.population, sketch.world)
        unknown = np.full((len(named), 1), np.nan)
        tried = Tried(named, train, loss, run.telling[:, None], unknown, unknown[:, 0])
    else:
        contest = Contest(sketch.train, sketch.tested)
        tried = contest.tried(named, train, loss, np.array([each.answers for each in run.points]))
    return judge(contest, tried, range(len(named)))


LAB = Lab("capacity", Settings(), run)
