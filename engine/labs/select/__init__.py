"""Choosing by cross-validation, and what that costs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.evaluation.folds import fold_notes
from engine.labs.common.lab import Lab
from engine.labs.common.sample import WORLD_N, Sample, draw_sample
from engine.labs.common.weight_options import weight_flags
from engine.labs.select import leaks
from engine.labs.select.diagrams import Diagram, gallery, own_folds
from engine.labs.select.seal import Seal
from engine.labs.select.search import affordable, search
from engine.labs.select.settings import AXIS, Settings
from engine.labs.select.snapshot import FoldsRun, LeaksRun, Run, SearchRun

_LEAK_ROWS = range(20, 1001)  # enough for folds of pairs, and few enough to repeat many times
_LEAK_SAMPLES = 200


def run(asked: Settings) -> Iterator[Run]:
    if asked.view == "leaks":
        yield from _run_leaks(asked)
        return
    sample = draw_sample(asked, asked.n, None, most_rows=affordable)
    chosen = {name: value for name, value in sample.chosen.items() if name != "validation"}
    settings, data = replace(asked, **chosen, **asked.suited()), sample.train
    diagram, seal = _check_folds(sample, settings), Seal.of(settings, len(sample.validation))
    notes = sample.notes + fold_notes(data, settings.folds)
    common: dict[str, Any] = {"labels": data.without_inputs(), "world": sample.world}
    trees = data.classes and not weight_flags(settings)
    axes = tuple(axis for axis in AXIS.words if trees or axis != "leaf")
    common["stops"] = {"n": sample.stops.get("n", ()), "axis": axes}
    if settings.view == "folds":
        shown = replace(settings, axis=None, rule=None, hidden=None, steps=None)
        examples = gallery(settings.seed)
        yield FoldsRun(
            settings=shown, notes=notes, seal=seal, own=diagram, gallery=examples, **common
        )
        return
    for found in search(data, sample.world, settings):
        if found.selection and seal.is_open and not seal.score:
            seal = seal.scored(found.selection.choice, data, sample.validation)
        told = tuple(dict.fromkeys(notes + (found.selection.notes if found.selection else ())))
        yield SearchRun(
            settings=settings,
            notes=told,
            seal=seal,
            search=found,
            progress=found.progress,
            **common,
        )


def _check_folds(sample: Sample, settings: Settings) -> Diagram:
    try:
        return own_folds(sample.train, settings.folds, settings.seed)
    except InputError as error:
        if sample.world:
            raise
        sealed = f"That is after sealing {len(sample.validation):,} rows as the test set."
        raise InputError(f"{error} {sealed}") from None


def _run_leaks(asked: Settings) -> Iterator[LeaksRun]:
    n = min(max(asked.n or WORLD_N, _LEAK_ROWS[0]), _LEAK_ROWS[-1])
    if isinstance(asked.folds, int) and asked.folds > n // 2:
        raise InputError(f"{n} rows make {n // 2} repeated pairs: use at most {n // 2} folds.")
    notes, total = tuple(_leak_notes(asked, n)), asked.samples or _LEAK_SAMPLES
    unused: dict[str, Any] = dict.fromkeys(("axis", "rule", "hidden", "steps", "noise"))
    settings = replace(asked, n=n, samples=total, **unused)
    errors = np.empty((total, len(leaks.LEAKS), 2))
    for done in range(total + 1):
        if done:
            errors[done - 1] = leaks.one_sample(n, settings.folds, settings.seed, done - 1)
        yield LeaksRun(settings=settings, notes=notes, errors=errors[:done], progress=done / total)


def _leak_notes(asked: Settings, n: int) -> Iterator[str]:
    if asked.data.casefold() != Settings.data:
        yield f"This page draws pure noise, and does not use {Path(asked.data).name}."
    if flags := weight_flags(asked):
        yield f"This page has its own learners, and does not use {' or '.join(flags)}."
    if asked.n not in (None, n):
        yield f"This page takes {_LEAK_ROWS[0]} to {_LEAK_ROWS[-1]:,} rows, so it uses {n:,}."


LAB = Lab("select", Settings(), run)
