"""Choosing by cross-validation, and what that costs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.evaluation.folds import fold_notes
from engine.labs.common.lab import Lab
from engine.labs.common.sample import WORLD_N, Sample, draw_sample
from engine.labs.common.weight_options import weight_flags
from engine.labs.select import leaks
from engine.labs.select.diagrams import Diagram, gallery, own_folds
from engine.labs.select.luck import repeats, usual_samples
from engine.labs.select.seal import Seal
from engine.labs.select.search import affordable, search
from engine.labs.select.settings import MODEL, Settings
from engine.labs.select.snapshot import FoldsRun, LeaksRun, LuckRun, Run, SearchRun

_LEAK_ROWS = range(20, 1001)  # enough for folds of pairs, and few enough to repeat many times
_LEAK_SAMPLES = 200
_NO_SEARCH: dict[str, Any] = dict.fromkeys(("model", "axis", "rule", "hidden", "steps"))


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
    models = tuple(model for model in MODEL.words if trees or model != "tree")
    common["stops"] = {"n": sample.stops.get("n", ()), "model": models}
    if settings.view == "folds":
        shown, examples = replace(settings, **_NO_SEARCH), gallery(settings.seed)
        yield FoldsRun(
            settings=shown, notes=notes, seal=seal, own=diagram, gallery=examples, **common
        )
        return
    if asked.axis not in (None, settings.axis):
        notes += (f"--axis {asked.axis} is for another model, so this one uses {settings.axis}.",)
    searching = search(data, sample.world, settings)
    now = SearchRun(
        settings=settings, notes=notes, seal=seal, search=next(searching), progress=0, **common
    )
    repeating = _repeat(now, data, asked.samples) if settings.view == "luck" else [now]
    for now in repeating:
        yield now
    for found in searching:
        if found.selection and seal.is_open and not seal.score:
            seal = seal.scored(found.selection.choice, data, sample.validation)
        told = tuple(dict.fromkeys(now.notes + (found.selection.notes if found.selection else ())))
        progress = 1 - (1 - now.progress) * (1 - found.progress)
        yield replace(now, notes=told, seal=seal, search=found, progress=progress)


def _repeat(start: SearchRun, data: Dataset, samples: int | None) -> Iterator[SearchRun]:
    """These come before the search of the lab's own rows, which on a large file is slow."""
    total = samples or usual_samples(data, start.world, start.settings)
    settings = replace(start.settings, samples=total)
    now = replace(LuckRun(**vars(start), repeats=()), settings=settings)
    yield now
    try:
        for done, each in enumerate(repeats(data, now.world, now.settings), 1):
            yield (now := replace(now, repeats=(*now.repeats, each), progress=done / (total + 1)))
    except InputError:
        note = "A part of this file has too few rows, groups or times to repeat the search on."
        yield replace(now, notes=(*now.notes, note))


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
    settings = replace(asked, n=n, samples=total, noise=None, **_NO_SEARCH)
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
