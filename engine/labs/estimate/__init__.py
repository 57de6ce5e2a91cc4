"""Each error estimate beside the truth, over many samples from a world."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.worlds import World
from engine.labs.common.lab import Lab, Snapshot
from engine.labs.common.learners import weight_flags
from engine.labs.common.repeats import Estimates, Mean
from engine.labs.estimate.settings import MODEL, Settings
from engine.labs.estimate.studies import STUDIES, Findings, Measured, validation_sizes

RULES = ("end", "first_rise", "lowest", "end_on_all", "folds")
_BATCH = 120_000  # rows drawn or left out between two snapshots


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    world: World
    unit: str  # what the curves run over: "step", "lambda" or "validation_rows"
    rungs: Floats
    done: int  # samples
    found: Findings

    def first(self, count: int) -> "Run":
        """The run as it stood after `count` samples."""
        parts = (
            {name: each[:count] for name, each in p.items()} for p in vars(self.found).values()
        )
        return replace(self, done=min(count, self.done), found=Findings(*parts))

    def estimator(self, name: str) -> Estimates:
        return Estimates(*self.found.estimators[name].T)

    def curve(self, name: str) -> Floats:
        return self.found.curves[name].mean(0)

    def noise_band(self, name: str, truth: str) -> Floats:
        """(2, rungs): where 80% of a curve's misses fall, laid around the mean true curve."""
        misses = self.found.curves[name] - self.found.curves[truth]
        return self.curve(truth) + np.quantile(misses, [0.1, 0.9], axis=0)

    def figure(self, name: str) -> Mean:
        return Mean.of(self.found.figures[name])

    def usual_stop(self, rule: str) -> float:
        """The median step, or lambda, at which a rule stops."""
        return float(self.rungs[int(np.median(self.found.figures[f"{rule}_rung"]))])

    def best_rules(self) -> list[str]:
        """The stopping rule with the lowest true error, then any that are not clearly worse."""
        best, *others = sorted(RULES, key=self.figure)
        figures = self.found.figures
        return [best, *(r for r in others if not Mean.of(figures[r] - figures[best]).sign)]

    def best_splits(self) -> tuple[int, int, int]:
        """Validation sizes: that with the lowest true error, and the range not clearly worse."""
        true, best = self.found.curves["true"], int(self.curve("true").argmin())
        close = self.rungs[[not Mean.of(each - true[:, best]).sign for each in true.T]]
        return int(self.rungs[best]), int(close.min()), int(close.max())

    def table(self) -> dict[str, Any]:
        if self.found.curves:
            return {self.unit: self.rungs} | {name: self.curve(name) for name in self.found.curves}
        columns: dict[str, Any] = {"sample": range(1, self.done + 1)}
        for name, each in self.found.estimators.items():
            columns |= {name: each[:, 0], f"{name}_true": each[:, 1]}
        return columns

    def results(self) -> dict[str, Any]:
        figures = [name for name in self.found.figures if not name.endswith("_rung")]
        parts: dict[str, Any] = {
            "estimators": {name: self.estimator(name).results() for name in self.found.estimators},
            "curves": self.found.curves and self.table(),
            "figures": {name: self.figure(name)._asdict() for name in figures},
        }
        if self.settings.view == "stopping":
            parts["stops"] = {rule: self.usual_stop(rule) for rule in (*RULES, "oracle")}
            parts["best_rules"] = self.best_rules()
        if self.settings.view == "split":
            parts["best_split"] = dict(zip(("rows", "from", "to"), self.best_splits(), strict=True))
        return {"noise_floor": self.world.floor} | {key: p for key, p in parts.items() if p}


def run(asked: Settings) -> Iterator[Run]:
    settings = asked.filled()
    ladder, study, total = settings.ladder(), STUDIES[settings.view], settings.samples or 0
    splitting = settings.view == "split"
    trees = settings.world().classes and not weight_flags(settings)
    latest = Run(
        settings=settings,
        world=settings.world(),
        unit="validation_rows" if splitting else ladder.unit,
        rungs=validation_sizes(settings).astype(float) if splitting else ladder.rungs,
        done=0,
        found=Findings(),
        progress=0,
        stops={"model": tuple(each for each in MODEL.words if trees or each != "tree")},
    )
    yield latest
    rows = settings.n * (settings.n if settings.view == "estimators" else 20)
    rows *= max((settings.steps or 0) * (settings.hidden or 0) // 1000, 1)
    most = max(_BATCH // (rows + 2 * settings.validation + settings.test), 1)
    while (done := latest.done) < total:
        # Small batches first, for a quick picture; then large ones, which stack better.
        samples = range(done, min(done + min(max(2 * done, 4), most), total))
        pairs = zip(
            vars(latest.found).values(), vars(study(settings, samples)).values(), strict=True
        )
        found = Findings(*(_joined(old, new) for old, new in pairs))
        yield (
            latest := replace(latest, found=found, done=samples.stop, progress=samples.stop / total)
        )


def _joined(old: Measured, new: Measured) -> Measured:
    return {name: np.concatenate([old[name], each]) if old else each for name, each in new.items()}


LAB = Lab("estimate", Settings(), run)
