"""The cures, each with the strengths that it may be given at."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.evaluation.choice import Candidate
from engine.models.mlp import MLP

NONE, BAGGING, MORE_DATA = "none", "bagging", "more-data"
BAGGED, MORE = 7, 4  # networks; times the rows
_RECORDED_STEPS, _FIRST_RECORDED = 12, 1 / 100  # from this share of the steps


@dataclass(frozen=True, eq=False)
class Cure:
    name: str
    candidates: tuple[Candidate, ...]  # the strongest first, which so wins a tie
    setting: str = ""  # the one that holds its strength, if there is a choice

    @property
    def networks(self) -> list[MLP]:
        """One for each strength that takes a training of its own."""
        return [network_of(each) for each in self.candidates for _ in each.lambdas]


def network_of(candidate: Candidate) -> MLP:
    assert isinstance(candidate.learner, MLP)
    return candidate.learner


def recorded_steps(net: MLP) -> tuple[int, ...]:
    steps = np.geomspace(_FIRST_RECORDED * net.steps, net.steps, _RECORDED_STEPS)
    return tuple(np.unique(steps.round().clip(1).astype(int)).tolist())


def cures_of(net: MLP, has_more_data: bool) -> list[Cure]:
    def one(lambdas: tuple[float, ...] = (0,), /, **changes: Any) -> tuple[Candidate, ...]:
        return (Candidate("network", replace(net, **changes), np.array(lambdas, float)),)

    def each(name: str, setting: str, strengths: tuple[float, ...]) -> Cure:
        return Cure(name, tuple(one(**{setting: value})[0] for value in strengths), setting)

    smaller = sorted({max(net.widths[0] // times, 1) for times in (8, 4, 2)})
    return [
        Cure(NONE, one()),
        Cure("early-stopping", one(record=recorded_steps(net)), "steps"),
        *([Cure(MORE_DATA, one())] if has_more_data else []),
        Cure("l2", one((0.03, 0.1, 0.3, 1, 3, 10)), "lam"),
        Cure("l1", one((0.1, 0.3, 1, 3, 10), penalty="l1"), "lam"),
        each("dropout", "dropout", (0.6, 0.3, 0.1)),
        each("input-noise", "input_noise", (1.0, 0.3, 0.1)),
        Cure(BAGGING, one()),
        each("smaller", "hidden", tuple(smaller)),
    ]
