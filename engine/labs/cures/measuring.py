"""Trying one cure on every training set: choose its strength there, refit, and then score it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.evaluation.choice import Candidate, Choice, choose
from engine.evaluation.cross_validation import Scores, predict_each
from engine.evaluation.metrics import row_errors, row_losses
from engine.evaluation.nesting import NestedSplits, Trial
from engine.labs.common.repeats import USUAL_FOLDS, Repeats, predict_in_batches
from engine.labs.cures.remedies import BAGGED, BAGGING, Cure, network_of, recorded_steps
from engine.models.bagging import Bagged
from engine.models.learner import Fold, Learner

_FEWEST_ROWS = USUAL_FOLDS


@dataclass(frozen=True, eq=False)
class Outcome:
    name: str
    errors: Floats  # the true error on each sample; on a file, each held-out row's error
    train_curve: Floats  # (recorded steps,): means over the samples, or folds
    test_curve: Floats
    setting: str
    strengths: tuple[float, ...]  # of that setting, as each sample or fold chose it
    network: dict[str, Any]  # the settings of the one that is drawn
    drawn: Floats  # see `Sketch`

    @property
    def error(self) -> float:
        return float(self.errors.mean())


class Bench:
    """On a file there is one training set besides the folds': all of the rows, which is drawn."""

    def __init__(self, repeats: Repeats, seed: int) -> None:
        self.repeats, self._seed = repeats, seed
        self._data, self._grid = repeats.with_grid
        self._labels = repeats.rows.without_inputs()
        self._splits = [*zip(repeats.trains, repeats.tests, strict=True)]
        if not repeats.world:
            self._splits.append((repeats.whole, np.arange(0)))
        self._shown = 0 if repeats.world else len(self._splits) - 1
        self._trials = _inner_trials(repeats, seed)

    def outcome(self, cure: Cure) -> Outcome:
        choices, world = self._choices(cure), self.repeats.world
        train_curves, test_errors, held_out = {}, {}, {}
        for i, answers in self._refitted(cure, choices):
            train, test = self._splits[i]
            seen, unseen, on_grid = np.split(answers, np.cumsum([len(train), len(test)]), 1)
            if i == self._shown:
                drawn = on_grid[-1].astype(np.float32)
            if not len(test):
                continue
            train_curves[i] = row_errors(self._labels.take(train), seen).mean(-1)
            if world:
                test_errors[i] = world.true_error(unseen)[:, None]
            else:
                test_errors[i] = row_errors(self._labels.take(test), unseen)
                held_out[i] = unseen[-1].copy()
        errors = np.hstack([test_errors[i] for i in sorted(test_errors)])
        settings = [_settings_of(choice) for choice in choices]
        return Outcome(
            cure.name,
            errors[-1],
            np.mean([*train_curves.values()], 0),
            errors.mean(1),
            cure.setting,
            tuple(settings[i][cure.setting] for i in sorted(test_errors) if cure.setting),
            settings[self._shown] | {"n": len(self.repeats.whole)},
            drawn if self.repeats.grid else np.vstack([held_out[i] for i in sorted(held_out)]),
        )

    def _choices(self, cure: Cure) -> list[Choice]:
        """For each training set, by cross-validation within it. No other row is seen."""
        if not cure.setting:
            return [Choice(cure.candidates[0], (0, 0))] * len(self._splits)
        scores = [self._inner_scores(candidate) for candidate in cure.candidates]
        return [choose(cure.candidates, own) for own in zip(*scores, strict=True)]

    def _inner_scores(self, candidate: Candidate) -> list[Scores]:
        """For each training set. They go by the squared loss: for classes, the Brier score."""
        losses: list[list[Floats]] = [[] for _ in self._splits]
        sizes: list[list[int]] = [[] for _ in self._splits]
        requests = (
            (trial, Fold(trial.train, np.concatenate([*trial.tests.values()]), candidate.lambdas))
            for trial in self._trials
        )
        for trial, answers in predict_each(candidate.learner, self._data, requests):
            for i, test in trial.tests.items():
                own, answers = np.split(answers, [len(test)], axis=-2)
                losses[i].append(row_losses(self._labels.take(test), own, "squared").mean(-1))
                sizes[i].append(len(test))
        return [*map(Scores, map(np.array, losses), map(np.array, sizes))]

    def _refitted(self, cure: Cure, choices: Sequence[Choice]) -> Iterator[tuple[int, Floats]]:
        """(recorded steps, rows, outputs) for the training rows, the test rows and any grid.

        A network that is stopped early stays as it was from then on.
        """
        for candidate in cure.candidates:
            net = replace(network_of(candidate), record=recorded_steps(network_of(candidate)))
            learner: Learner = Bagged(net, BAGGED, self._seed) if cure.name == BAGGING else net
            requests = (
                (i, Fold(self._splits[i][0], self._asked(i), np.array([choice.lam]), i))
                for i, choice in enumerate(choices)
                if choice.candidate is candidate
            )
            for i, (answers,) in predict_in_batches(learner, self._data, requests):
                last = net.stages.index(choices[i].step)
                answers[last:] = answers[last]
                yield i, answers

    def _asked(self, i: int) -> Ints:
        return np.concatenate([*self._splits[i], *([self._grid] if i == self._shown else [])])


def _inner_trials(repeats: Repeats, seed: int) -> list[Trial]:
    """What is fitted and scored to choose the strengths, with its tests by training set."""
    if (fewest := min(map(len, repeats.trains))) < _FEWEST_ROWS:
        raise InputError(
            f"Each cure's strength is chosen within the training rows, which takes {_FEWEST_ROWS} "
            f"or more, and here there are {fewest}. Use more rows."
        )
    if repeats.world:
        return [
            Trial(train, {i: test})
            for i, rows in enumerate(repeats.trains)
            for train, test in repeats.splits_within(rows, None, seed)
        ]
    used, n = repeats.rows.without_inputs().take(repeats.whole), len(repeats.whole)
    splits = zip(repeats.trains, (test[test < n] for test in repeats.tests), strict=True)
    return [*NestedSplits(used, splits, seed=seed).trials()]  # its ALL_ROWS is -1: the last set


def _settings_of(choice: Choice) -> dict[str, Any]:
    """By the names that `MLP` and the labs give them."""
    net = network_of(choice.candidate)
    same = ("hidden", "activation", "rate", "penalty", "dropout", "input_noise")
    return {name: getattr(net, name) for name in same} | {"lam": choice.lam, "steps": choice.step}
