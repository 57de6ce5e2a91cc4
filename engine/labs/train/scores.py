"""Scoring networks on the training set, the validation set and the truth, all in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset, join
from engine.evaluation.metrics import row_errors, row_losses, true_loss
from engine.evaluation.rivals import Contest, Hypothesis, Tried
from engine.labs.common.sample import Sample


@dataclass(frozen=True, eq=False)
class Scores:
    """Each is (networks,). The true ones are NaN on a file."""

    train: Floats
    validation: Floats
    true: Floats
    train_loss: Floats
    validation_loss: Floats
    true_loss: Floats


def stacked(parts: Sequence[Scores]) -> Scores:
    return Scores(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Scores)))


@dataclass(frozen=True, eq=False)
class Scorer:
    sample: Sample
    loss: str

    @cached_property
    def rows(self) -> Dataset:
        """The training rows, the validation rows, and the world's population if there is one."""
        sample = self.sample
        return join(
            [sample.train, sample.validation, *([sample.world.population] if sample.world else [])]
        )

    @cached_property
    def contest(self) -> Contest:
        world = self.sample.world
        return Contest(
            self.sample.train, world.population if world else self.sample.validation, world
        )

    def tried(self, hypotheses: Sequence[Hypothesis], predictions: Floats) -> Tried:
        """The same networks, as a verdict compares them."""
        seen, tested = len(self.sample.train), len(self.contest.test)
        return self.contest.score(hypotheses, predictions[:, :seen], predictions[:, -tested:])

    def __call__(self, predictions: Floats) -> Scores:
        """Score (networks, rows, outputs)."""
        train, validation, world = self.sample.train, self.sample.validation, self.sample.world
        seen, held, everywhere = np.split(predictions, np.cumsum([len(train), len(validation)]), 1)
        unknown = np.full(len(predictions), np.nan)
        return Scores(
            train=row_errors(train, seen).mean(-1),
            validation=row_errors(validation, held).mean(-1),
            true=world.true_error(everywhere) if world else unknown,
            train_loss=row_losses(train, seen, self.loss).mean(-1),
            validation_loss=row_losses(validation, held, self.loss).mean(-1),
            true_loss=true_loss(world, everywhere, self.loss) if world else unknown,
        )
