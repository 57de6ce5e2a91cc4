"""The knobs of the estimate lab."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.data.worlds import WORLDS, World
from engine.errors import InputError, suggest
from engine.evaluation.folds import split_rows
from engine.labs.common import knob, knobs
from engine.labs.common.knob import Knob
from engine.labs.common.simulation import SAMPLES
from engine.labs.common.weight_options import check_for_tree, weight_options
from engine.labs.estimate.experiment import FitPath
from engine.models.linear import Linear
from engine.models.presets import quick_network, usual_hidden
from engine.models.tree import Tree

VIEWS = ("estimators", "stopping", "split", "double-train", "double-validation", "unbiased")
VIEW = Knob("view", "The page to compute", str, words=VIEWS)
MODEL = Knob("model", "The learner", str, words=("network", "linear", "tree"), key="a")
TEST = Knob("test", "Number of test examples", int, low=1, high=100_000)

_RECORDED_STEPS = 24
_USUAL_N, _USUAL_SAMPLES, _FEWEST_SAMPLES = 30, 200, 20
_USUAL_FOLDS, _USUAL_STEPS = 5, 300
_FOR_SMALL_BIASES = 2.5  # times the samples, on the page whose biases are hardest to see
_PENALTIES, _PRUNINGS = (0.01, 100), (0.1, 30)  # lambdas from barely felt to overwhelming


@dataclass(frozen=True)
class Settings(knob.Settings):
    data: str = knobs.DATA.at(
        "bits", help=f"A built-in world: {', '.join(WORLDS)}", built_in=tuple(WORLDS)
    )
    view: str = VIEW.at("estimators")
    lam: float = knobs.LAMBDA.at(0.0)
    n: int = knobs.N.at(_USUAL_N, high=2000, stops=knobs.N.stops[:7])
    model: str = MODEL.at("network")
    validation: int = knobs.VALIDATION.at(30)
    test: int = TEST.at(30)
    samples: int | None = SAMPLES.at(None)
    hidden: int | None = knobs.HIDDEN.at(None)
    steps: int | None = knobs.STEPS.at(None)
    degree: int | None = knobs.DEGREE.at(None)
    penalty: str = knobs.PENALTY.at("l2", key="")
    l1_share: float = knobs.L1_SHARE.at(0.5)
    prior_mean: float = knobs.PRIOR_MEAN.at(0.0)
    penalty_version: int = knobs.VERSION.at(0)
    no_scale: bool = knobs.NO_SCALE.at(False)
    folds: int | str | None = knobs.FOLDS.at(None)
    noise: float | None = knobs.NOISE.at(None)
    seed: int = knobs.SEED.at(0)

    def world(self) -> World:
        if self.data.casefold() not in WORLDS:
            raise InputError(
                f"This lab needs the truth, so it takes a built-in world, not {self.data!r}. "
                f"{suggest(self.data, WORLDS)} For a file, use the select or report lab."
            )
        return WORLDS[self.data.casefold()].with_noise(self.noise)

    def filled(self) -> Self:
        """With a value for each knob that applies, and None for the rest."""
        world, network = self.world(), self.model == "network"
        if self.model == "tree" and world.task == "regression":
            raise InputError(f"A tree predicts classes, and {world.name} has numbers to predict.")
        if self.model == "tree":
            check_for_tree(self)
        # Leave-one-out costs n², and the other pages n.
        cost = (self.n / _USUAL_N) ** 2 if self.view == "estimators" else self.n / _USUAL_N / 2
        usual = _USUAL_SAMPLES * (_FOR_SMALL_BIASES if self.view == "unbiased" else 1)
        folds = self.folds or min(_USUAL_FOLDS, self.n)
        next(split_rows(world.sample(self.n, self.seed), folds))  # refuses too many folds
        degree = 1 if world.name == "bits" else 3
        return replace(
            self,
            samples=self.samples or max(int(usual / max(cost, 1)), _FEWEST_SAMPLES),
            hidden=(self.hidden or usual_hidden(self.data)) if network else None,
            steps=(self.steps or _USUAL_STEPS) if network else None,
            degree=(self.degree or degree) if self.model == "linear" else None,
            folds=folds,
            noise=world.noise,
        )

    def fit_path(self) -> FitPath:
        task, options = self.world().task, weight_options(self)
        if self.hidden and self.steps:
            record = np.geomspace(1, self.steps, _RECORDED_STEPS).round().astype(int).tolist()
            net = quick_network(task, self.hidden, self.steps, self.seed, record, **options)
            return FitPath(net, np.array([self.lam]))
        least, most = _PENALTIES if self.degree else _PRUNINGS
        stops = knob.log_grid(max(self.lam, least), max(10 * self.lam, most))
        lambdas = np.array([*(stop for stop in stops[::-1] if stop > self.lam), self.lam])
        return FitPath(Linear(self.degree, **options) if self.degree else Tree(), lambdas)
