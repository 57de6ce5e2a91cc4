"""The knobs of the select lab, and the grid of candidates that they stand for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.evaluation.choice import RULES, Candidate
from engine.labs.common import knobs
from engine.labs.common.knob import Knob
from engine.labs.common.simulation import SAMPLES
from engine.labs.common.source import WorldOrFile
from engine.labs.common.weight_options import check_for_tree, weight_options
from engine.models.linear import Linear
from engine.models.presets import quick_network, usual_hidden
from engine.models.tree import Tree

VIEW = Knob("view", "The page to compute", str, words=("luck", "map", "folds", "test", "leaks"))
# What can be chosen for each model besides lambda, the usual one first.
AXES = {"network": ("steps", "hidden"), "linear": ("degree",), "tree": ("leaf",)}
MODEL = Knob("model", "The learner", str, words=tuple(AXES), key="a")
AXIS = Knob(
    "axis",
    "What is chosen besides lambda: a network's steps or hidden units, a polynomial's degree, "
    "or a tree's least leaf size",
    str,
    words=("steps", "hidden", "degree", "leaf"),
)
RULE = Knob("rule", "Take the minimum, or the simplest close to it", str, words=RULES, key="j")
OPEN = Knob("open", "Open the sealed test set, and score the chosen model on it", bool)
LOOKS = Knob("looks", "The screen's record of looks at the test set", str, many=True)

_LAMBDAS = np.array([0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30])
_PRUNINGS = np.array([0, 0.1, 0.3, 0.5, 1, 2, 3, 5, 10])
_LEVELS = 7  # of the second axis: as many as an 80×24 window shows
_USUAL_STEPS = 500


@dataclass(frozen=True)
class Settings(WorldOrFile):
    view: str = VIEW.at("luck")
    n: int | None = knobs.N.at(None)
    model: str | None = MODEL.at(None)
    axis: str | None = AXIS.at(None)
    folds: int | str = knobs.FOLDS.at(5, key="k", stops=(2, 3, 5, 10, 20, "loo"))
    rule: str | None = RULE.at(None)
    hidden: int | None = knobs.HIDDEN.at(None)
    steps: int | None = knobs.STEPS.at(None)
    penalty: str = knobs.PENALTY.at("l2", key="")
    l1_share: float = knobs.L1_SHARE.at(0.5)
    prior_mean: float = knobs.PRIOR_MEAN.at(0.0)
    penalty_version: int = knobs.VERSION.at(0)
    no_scale: bool = knobs.NO_SCALE.at(False)
    no_products: bool = knobs.NO_PRODUCTS.at(False)
    by_error: bool = knobs.BY_ERROR.at(False)
    samples: int | None = SAMPLES.at(None)
    open: bool = OPEN.at(False)
    looks: tuple[str, ...] = LOOKS.at(())

    def suited(self) -> dict[str, Any]:
        """A value for each knob that the search uses, and None for the rest."""
        usual = self.axis or ("degree" if self.data.casefold() == "sine" else "steps")
        model = self.model or next(model for model, axes in AXES.items() if usual in axes)
        axis = usual if usual in AXES[model] else AXES[model][0]
        hidden = self.hidden or usual_hidden(self.data)
        return {
            "model": model,
            "axis": axis,
            "rule": self.rule or "minimum",
            "hidden": hidden if axis == "steps" else None,
            "steps": (self.steps or _USUAL_STEPS) if axis in ("steps", "hidden") else None,
            "samples": None,
        }

    def grid(self, task: str) -> tuple[list[Candidate], list[int]]:
        """The candidates, simplest first, and the axis's value for each of their stages in turn."""
        options = weight_options(self)
        if self.hidden and self.steps:
            stops = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
            steps = [*(stop for stop in stops if stop < self.steps), self.steps][-_LEVELS:]
            net = quick_network(task, self.hidden, self.steps, self.seed, steps, **options)
            return [Candidate("network", net, _LAMBDAS)], steps
        learners: dict[int, Any]
        if self.steps:
            sizes = (1, 2, 3, 4, 6, 8, 16)
            learners = {
                size: quick_network(task, size, self.steps, self.seed, **options) for size in sizes
            }
        elif self.axis == "degree":
            options["products"] = not self.no_products
            learners = {degree: Linear(degree, **options) for degree in (1, 2, 3, 4, 5, 7, 9)}
        elif task == "regression":
            raise InputError("A tree predicts classes, not numbers: use another --model or --axis.")
        else:
            check_for_tree(self)
            learners = {size: Tree(min_cases=size) for size in (32, 16, 8, 5, 3, 2, 1)}
        lambdas = _PRUNINGS if self.axis == "leaf" else _LAMBDAS
        named = [Candidate(f"{self.axis} {at}", each, lambdas) for at, each in learners.items()]
        return named, [*learners]
