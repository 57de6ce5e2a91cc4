"""Fitting a model of one size to many samples: its errors, and how its fits spread."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, repeat

import numpy as np

from engine.arrays import ROUNDING, Floats, Ints
from engine.evaluation.metrics import row_errors, row_losses
from engine.labs.common.repeats import Repeats, predict_in_batches
from engine.models.bagging import bootstrap
from engine.models.learner import Fold, Learner

OVERLAID = 12  # fits are drawn over each other
_CLEAR = 4  # times what luck alone gives on average: two standard errors
_PROBED = 60  # held-out rows stand in for a grid where there is none


@dataclass(frozen=True, eq=False)
class Point:
    """One size. A file has one sample, and no true error, bias or noise."""

    train: Floats  # (samples,), as are the next two
    held_out: Floats  # by cross-validation
    true: Floats
    train_loss: float  # the squared error, which for classes is the Brier score
    held_out_loss: float
    variance: float  # of that loss, as is the bias
    bias2: float
    answers: Floats  # (rows, outputs): on a file, for the held-out rows, fold after fold
    drawn: Floats  # see `Sketch`
    overlaid: np.ndarray  # (fits, points): the number, a class's chance, or on a plane the class
    mean: Floats  # (points,) of all the fits; on a plane, (points, classes)

    @property
    def shows_bias(self) -> bool:
        """The mean of few fits has a variance of its own, which passes for squared bias."""
        return self.bias2 > _CLEAR * self.variance / len(self.true)


class Bench:
    """The fits that are made at each size.

    A world's samples give the errors and the spread alike. On a file, all of the rows give the
    training error, and bootstrap samples of most of them give the spread on the rest: the probes.
    """

    def __init__(self, repeats: Repeats, samples: int, folds: int | str, seed: int) -> None:
        self._repeats, self._labels = repeats, repeats.rows.without_inputs()
        self._data, grid = repeats.with_grid
        if repeats.world:
            self._samples, self._resamples = repeats.trains[:samples], []
            self._splits = [repeats.splits_within(rows, folds, seed) for rows in self._samples]
            self._probes = repeats.tests[0]
        else:
            rest, self._probes = repeats.splits_within(repeats.whole, None, seed)[-1]
            self._samples = [repeats.whole]
            self._resamples = [bootstrap(rest, seed, i) for i in range(samples)]
            self._splits = [[*zip(repeats.trains, repeats.tests, strict=True)]]
        self._drawn = grid if repeats.grid else self._probes[:_PROBED]
        self._is_plane = repeats.grid is not None and len(repeats.grid.shape) == 2
        self._first_spread = 0 if repeats.world else 1  # of the fits

    def measure(self, learner: Learner, lam: float) -> list[Point]:
        """A point for each of the learner's stages. Arrays here run over the stages first."""
        world, lambdas = self._repeats.world, np.array([lam])
        scores, true, drawn = [], [], []
        at_probes, as_drawn = _Spread(), _Spread()
        for i, (rows, seen, probed, shown) in enumerate(self._fits(learner, lambdas)):
            if i < len(self._samples):
                scores.append(self._scores(rows, seen))
                true.append(world.true_error(probed) if world else np.full(len(seen), np.nan))
            if i >= self._first_spread:
                at_probes.add(probed)
            if i >= self._first_spread and shown.size:
                as_drawn.add(shown)
            if i < self._first_spread + OVERLAID:
                drawn.append(_compact(shown))
        both = np.transpose(scores, (1, 2, 0))  # (2, stages, samples)
        train, train_loss = np.where(both < ROUNDING * self._labels.y.var(), 0, both)  # exact fits
        (held_out, held_out_loss), answers = self._cross_validate(learner, lambdas)
        misses = at_probes.mean - (world.truth if world else np.nan)
        overlaid = np.stack(drawn[self._first_spread :], 1)
        return [
            Point(
                train[at],
                held_out[at],
                np.array(true)[:, at],
                float(train_loss[at].mean()),
                float(held_out_loss[at].mean()),
                _summed(at_probes.variance[at]),
                _summed(np.square(misses[at])),
                answers[at],
                drawn[0][at] if self._repeats.grid else answers[at],
                *self._followed(overlaid[at], _compact(as_drawn.mean[at])),
            )
            for at in range(len(learner.stages))
        ]

    def _fits(
        self, learner: Learner, lambdas: Floats
    ) -> Iterator[tuple[Ints, Floats, Floats, Floats]]:
        """Each fit's rows, and its answers for them, for the probes, and for what is drawn."""
        trains = [*self._samples, *self._resamples]
        # A plane has many points, so there the mean is of the fits that are drawn.
        drawn = self._first_spread + OVERLAID if self._is_plane else len(trains)
        asked = (
            np.concatenate([rows, self._probes, *([self._drawn] if i < drawn else [])])
            for i, rows in enumerate(trains)
        )
        folds = map(Fold, trains, asked, repeat(lambdas), count())
        requests = zip(trains, folds, strict=True)
        for rows, (answers,) in predict_in_batches(learner, self._data, requests):
            seen, probed, rest = np.split(answers, np.cumsum([len(rows), len(self._probes)]), 1)
            yield rows, seen, probed, rest

    def _cross_validate(self, learner: Learner, lambdas: Floats) -> tuple[Floats, Floats]:
        """The held-out error and loss, (2, stages, samples), and on a file the held-out answers."""
        folds = (
            Fold(train, test, lambdas, i)
            for i, splits in enumerate(self._splits)
            for train, test in splits
        )
        found, scores = learner.predict_folds(self._data, folds), []
        for splits in self._splits:
            answers = np.concatenate([next(found)[0] for _ in splits], 1)
            scores.append(self._scores(np.concatenate([test for _, test in splits]), answers))
        return np.transpose(scores, (1, 2, 0)), answers[:, :0] if self._repeats.world else answers

    def _scores(self, rows: Ints, answers: Floats) -> tuple[Floats, Floats]:
        labels = self._labels.take(rows)
        return row_errors(labels, answers).mean(-1), row_losses(labels, answers, "squared").mean(-1)

    def _followed(self, fits: Floats, mean: Floats) -> tuple[np.ndarray, Floats]:
        """Of the outputs at each point, an overlay can show only one, or the likeliest class."""
        if self._is_plane:
            return fits.argmax(-1).astype(np.int16), mean
        is_by_row = self._data.classes and not self._repeats.grid
        points, outputs = np.arange(len(mean)), self._data.y[self._drawn] if is_by_row else -1
        return fits[:, points, outputs], mean[points, outputs]


class _Spread:
    """The mean and the variance of fits that come one by one, by Welford's method."""

    def __init__(self) -> None:
        self._count, self.mean, self._squares = 0, np.zeros(()), np.zeros(())

    def add(self, fit: Floats) -> None:
        self._count += 1
        change = fit - self.mean
        self.mean = self.mean + change / self._count
        self._squares = self._squares + change * (fit - self.mean)

    @property
    def variance(self) -> Floats:
        """Divided by the number of fits, so that the parts of the error add up exactly."""
        return self._squares / self._count


def _compact(values: Floats) -> Floats:
    """What is only drawn needs few digits."""
    if values.shape[-1] > 1:  # chances
        return values.astype(np.float16)
    most = np.finfo(np.float32).max
    return values.clip(-most, most).astype(np.float32)


def _summed(squares: Floats) -> float:
    """Over outputs, and averaged over points. Two classes count once, as in the Brier score."""
    return float(squares[:, 1 if squares.shape[1] == 2 else 0 :].sum(1).mean())
