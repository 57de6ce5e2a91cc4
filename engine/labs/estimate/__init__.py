"""Each error estimate beside the truth, over many samples from a world."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.labs.common.lab import Lab
from engine.labs.common.weight_options import weight_flags
from engine.labs.estimate.settings import MODEL, Settings
from engine.labs.estimate.snapshot import Run
from engine.labs.estimate.studies import STUDIES, Measured, Measurements, validation_sizes

_BATCH = 120_000  # rows drawn or left out between two snapshots
_FITS = 20  # about how many times a page without leave-one-out fits each sample's rows
_USUAL_NETWORK = 1000  # steps × hidden units: a row of a larger one counts as several
_FIRST_SAMPLES = 4


def run(asked: Settings) -> Iterator[Run]:
    settings = asked.filled()
    path, study, total = settings.fit_path(), STUDIES[settings.view], settings.samples or 0
    splitting = settings.view == "split"
    trees = settings.world().classes and not weight_flags(settings)
    latest = Run(
        settings=settings,
        world=settings.world(),
        unit="validation_rows" if splitting else path.unit,
        stages=validation_sizes(settings).astype(float) if splitting else path.stages,
        done=0,
        found=Measurements(),
        progress=0,
        stops={"model": tuple(each for each in MODEL.words if trees or each != "tree")},
    )
    yield latest
    rows = settings.n * (settings.n if settings.view == "estimators" else _FITS)
    rows *= max((settings.steps or 0) * (settings.hidden or 0) // _USUAL_NETWORK, 1)
    most = max(_BATCH // (rows + 2 * settings.validation + settings.test), 1)
    while (done := latest.done) < total:
        # Small batches first, for a quick picture; then large ones, which stack better.
        samples = range(done, min(done + min(max(2 * done, _FIRST_SAMPLES), most), total))
        pairs = zip(
            vars(latest.found).values(), vars(study(settings, samples)).values(), strict=True
        )
        found = Measurements(*(_joined(old, new) for old, new in pairs))
        latest = replace(latest, found=found, done=samples.stop, progress=samples.stop / total)
        yield latest


def _joined(old: Measured, new: Measured) -> Measured:
    return {name: np.concatenate([old[name], each]) if old else each for name, each in new.items()}


LAB = Lab("estimate", Settings(), run)
