"""What the estimate lab has found so far."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.worlds import World
from engine.labs.common.lab import Snapshot
from engine.labs.common.simulation import Estimates, Mean
from engine.labs.common.weight_options import PRUNES, describe_penalty
from engine.labs.estimate.settings import Settings
from engine.labs.estimate.studies import Measurements

RULES = ("end", "first_rise", "lowest", "end_on_all", "folds")


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    world: World
    unit: str  # what the curves run over: "step", "lambda" or "validation_rows"
    stages: Floats
    done: int  # samples
    found: Measurements

    @property
    def lambda_meaning(self) -> str:
        if self.settings.model == "tree":
            return PRUNES
        return describe_penalty(self.settings.penalty, self.settings.penalty_version)

    def first(self, count: int) -> "Run":
        """The run as it stood after `count` samples."""
        parts = (
            {name: each[:count] for name, each in p.items()} for p in vars(self.found).values()
        )
        return replace(self, done=min(count, self.done), found=Measurements(*parts))

    def estimator(self, name: str) -> Estimates:
        return Estimates(*self.found.estimators[name].T)

    def curve(self, name: str) -> Floats:
        return self.found.curves[name].mean(0)

    def noise_band(self, name: str, truth: str) -> Floats:
        """(2, stages): where 80% of a curve's misses fall, laid around the mean true curve."""
        misses = self.found.curves[name] - self.found.curves[truth]
        return self.curve(truth) + np.quantile(misses, [0.1, 0.9], axis=0)

    def figure(self, name: str) -> Mean:
        return Mean.of(self.found.figures[name])

    def usual_stage(self, rule: str) -> int:
        return int(np.median(self.found.figures[f"{rule}_stage"]))

    def usual_stop(self, rule: str) -> float:
        """The median step, or lambda, at which a rule stops."""
        return float(self.stages[self.usual_stage(rule)])

    def best_rules(self) -> list[str]:
        """The stopping rule with the lowest true error, then any that are not clearly worse."""
        best, *others = sorted(RULES, key=self.figure)
        figures = self.found.figures
        return [best, *(r for r in others if not Mean.of(figures[r] - figures[best]).sign)]

    def best_splits(self) -> tuple[int, int, int]:
        """Validation sizes: the best, and the ends of the stretch with none clearly worse."""
        true, best = self.found.curves["true"], int(self.curve("true").argmin())
        worse = np.flatnonzero([Mean.of(each - true[:, best]).sign for each in true.T])
        low = worse[worse < best].max(initial=-1) + 1
        high = worse[worse > best].min(initial=len(self.stages)) - 1
        return int(self.stages[best]), int(self.stages[low]), int(self.stages[high])

    def table(self) -> dict[str, Any]:
        if self.found.curves:
            return {self.unit: self.stages} | {name: self.curve(name) for name in self.found.curves}
        columns: dict[str, Any] = {"sample": range(1, self.done + 1)}
        for name, each in self.found.estimators.items():
            columns |= {name: each[:, 0], f"{name}_true": each[:, 1]}
        return columns

    def results(self) -> dict[str, Any]:
        figures = [name for name in self.found.figures if not name.endswith("_stage")]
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
