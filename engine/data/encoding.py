"""Any table as numbers without gaps. All that this takes is learned from training rows alone.

Linear models and networks get a 0/1 column for each level. Trees get one column for them all,
which is quicker to split. Both get what a long category or a text says of the target.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, Feature
from engine.data.tables.table import seconds_since_epoch
from engine.data.words import WordModel, count_words

MOST_LEVELS = 64  # of one column, that get a 0/1 column each
LONG = 25  # levels, past which a category's rare ones are pooled: more than a day has hours
RARE = 10  # rows of such a level
_FEWEST_GAPS = 3  # for being missing to get a 0/1 column
_PRIOR_ROWS = 10  # a level's mean target is pulled toward the overall mean as if by so many rows
_LOTS = 5  # a training row's score comes from the other four fifths of the training rows
_MOST_SCORES = 10  # for one column: with more classes, those of the commonest
_DAY = 86_400  # seconds
_THURSDAY = 3  # the weekday on which 1970 began, with Monday as 0

Scorer = Callable[[Feature, Floats], Floats]  # from a column's values to (rows, scores)


@dataclass(frozen=True, eq=False)
class Encoder:
    fills: Floats  # (numbers,): the median of each numeric column
    gappy: Ints  # the numeric columns that get a 0/1 column for being missing
    levels: list["_Levels"]
    scorers: dict[int, Scorer]  # by feature

    def __call__(self, data: Dataset, for_trees: bool, scores: Floats | None = None) -> Floats:
        """(rows, inputs). The training rows come with `scores` of their own."""
        numbers, labels = _split(data)
        gaps = np.isnan(numbers)
        if scores is None:
            found = (score(data.features[j], data.X[:, j]) for j, score in self.scorers.items())
            scores = np.hstack([data.X[:, :0], *found])
        columns = [np.where(gaps, self.fills, numbers), gaps[:, self.gappy], scores]
        for levels, codes in zip(self.levels, labels, strict=True):
            columns.append(levels.for_trees(codes) if for_trees else levels.one_hot(codes))
        for feature, values in zip(data.features, data.X.T, strict=True):
            if feature.is_date and for_trees:  # a line through these would run wild on later dates
                hour, weekday, _ = _calendar(values)
                columns.append(np.nan_to_num(np.column_stack([hour, weekday, values % 1]), nan=-1))
        return np.hstack(columns)


@dataclass(frozen=True, eq=False)
class Training:
    """Training rows, and the encoder that was fitted to them."""

    data: Dataset  # of which `rows` are the training rows
    rows: Ints
    encoder: Encoder
    scores: Floats = field(repr=False)  # (rows, scores): none has seen its own row's target

    @classmethod
    def of(cls, data: Dataset, rows: Ints) -> "Training":
        train = data.take(rows)
        (numbers, labels), targets = _split(train), _centred_targets(train)
        gaps = np.isnan(numbers).sum(0)
        fills = np.array([_median(column) for column in numbers.T[:, :: len(rows) // 20_000 + 1]])
        scorers, scores = {}, [train.X[:, :0]]
        for j, (feature, values) in enumerate(zip(train.features, train.X.T, strict=True)):
            if feature.is_text or (feature.levels and len(np.unique(values)) > LONG):
                scorers[j] = _fit_scorer(feature, values, targets)
                scores.append(_cross_fitted(feature, values, targets, _lots(train)))
        levels = [_Levels.fit(codes, targets) for codes in labels]
        encoder = Encoder(fills, np.flatnonzero(gaps >= _FEWEST_GAPS), levels, scorers)
        return cls(data, rows, encoder, np.hstack(scores))

    @property
    def order(self) -> Ints:
        """The places of the rows, shuffled. A model that takes only some takes the first."""
        return np.random.default_rng(0).permutation(len(self.rows))

    def width(self, for_trees: bool) -> int:
        return self.numbers(for_trees, slice(0)).X.shape[1]

    def numbers(self, for_trees: bool, some: Ints | slice = slice(None)) -> Dataset:
        """Some of the training rows, encoded."""
        train = self.data.take(self.rows[some])
        return with_inputs(train, self.encoder(train, for_trees, self.scores[some]))


def with_inputs(data: Dataset, X: Floats) -> Dataset:
    return replace(data, X=X, features=tuple(Feature(str(j)) for j in range(X.shape[1])))


def _split(data: Dataset) -> tuple[Floats, list[Ints]]:
    """(rows, numbers), and each category's codes, with -1 for a gap. Nothing here is learned.

    A text gives its length. A date gives its hour, weekday and month, and the time to the next.
    """
    numeric = [j for j, feature in enumerate(data.features) if feature.levels is None]
    numbers, labels, dates = [data.X[:, numeric]], [], []
    for feature, values in zip(data.features, data.X.T, strict=True):
        if feature.is_text:
            lengths = np.array([*map(len, feature.levels or ()), 0])
            numbers.append(np.log1p(lengths[_codes(values), None]))
        elif feature.levels is not None:
            labels.append(_codes(values))
        elif feature.is_date:
            labels += [_codes(part) for part in _calendar(values)]
            dates.append(values)
    for earlier, later in pairwise(dates):  # from seconds to centuries, so on a logarithmic scale
        seconds = seconds_since_epoch(later) - seconds_since_epoch(earlier)
        numbers.append(np.arcsinh(seconds[:, None]))
    return np.hstack(numbers), labels


def _codes(values: Floats) -> Ints:
    return np.nan_to_num(values, nan=-1).astype(int)


def _calendar(years: Floats) -> tuple[Floats, Floats, Floats]:
    """The hour with its fraction, the weekday and the month."""
    seconds = seconds_since_epoch(years)
    days = np.floor(seconds / _DAY)
    months = _codes(days).astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12
    return (seconds - days * _DAY) / 3600, (days + _THURSDAY) % 7, months + 0 * days


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else 0.0


def _centred_targets(train: Dataset) -> Floats:
    """(rows, scores): the number, or a 0/1 column for each class. Of two, one says it all."""
    targets = train.y[:, None]
    if train.classes:
        commonest = np.argsort(-np.bincount(train.y), kind="stable")
        targets = targets == ([1] if train.outputs == 2 else commonest[:_MOST_SCORES])
    return targets - targets.mean(0)


@dataclass(frozen=True, eq=False)
class _Levels:
    """The levels of a category that have rows enough to be told apart. A gap is a level too."""

    codes: Ints
    shares: Floats  # (codes,): what stands in for a level that training never saw
    seen: Ints
    places: Floats | None  # (codes,): their mean targets, which put them in order for a tree

    @classmethod
    def fit(cls, column: Ints, targets: Floats) -> "_Levels":
        seen, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(seen) > LONG:
            kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
            kept = kept[counts[kept] >= RARE]
        else:  # of two levels, the second says it all
            kept = np.arange(len(seen))[1 if len(seen) <= 2 else 0 :]
        shares = np.zeros(len(kept)) if len(seen) > LONG else counts[kept] / len(column)
        means = np.bincount(level, targets[:, 0]) / (counts + _PRIOR_ROWS)
        is_ordered = targets.shape[1] == 1 and len(seen) > 2
        return cls(seen[kept], shares, seen, means[kept] if is_ordered else None)

    def one_hot(self, column: Ints) -> Floats:
        columns = (column[:, None] == self.codes).astype(float)
        columns[~np.isin(column, self.seen)] = self.shares
        return columns

    def for_trees(self, column: Ints) -> Floats:
        if self.places is None:
            return self.one_hot(column)
        return _looked_up(self.codes, self.places[:, None], column)


@dataclass(frozen=True, eq=False)
class _LevelMeans:
    codes: Ints  # in rising order
    means: Floats  # (codes, scores)

    def __call__(self, feature: Feature, values: Floats) -> Floats:
        return _looked_up(self.codes, self.means, _codes(values))


def _looked_up(codes: Ints, answers: Floats, column: Ints) -> Floats:
    """Each row's answers, or zeros if its code is not among these."""
    at = np.where(np.isin(column, codes), np.searchsorted(codes, column), -1)
    return np.vstack([answers, np.zeros(answers.shape[1])])[at]


@dataclass(frozen=True, eq=False)
class _WordScores:
    model: WordModel

    def __call__(self, feature: Feature, values: Floats) -> Floats:
        return self.model(count_words(feature.levels)[_codes(values)])


def _fit_scorer(feature: Feature, values: Floats, targets: Floats) -> Scorer:
    if feature.is_text:
        return _WordScores(WordModel.fit(count_words(feature.levels)[_codes(values)], targets))
    codes, level, counts = np.unique(_codes(values), return_inverse=True, return_counts=True)
    sums = np.column_stack([np.bincount(level, target) for target in targets.T])
    return _LevelMeans(codes, sums / (counts[:, None] + _PRIOR_ROWS))


def _lots(train: Dataset) -> Iterator[Ints]:
    """Parts of the rows, with each group whole."""
    unit = np.arange(len(train)) if train.groups is None else train.groups
    _, first, unit = np.unique(unit, return_index=True, return_inverse=True)
    lot = np.random.default_rng(0).permutation(len(first))[first.argsort().argsort()][unit] % _LOTS
    return (np.flatnonzero(lot == each) for each in np.unique(lot))


def _cross_fitted(
    feature: Feature, values: Floats, targets: Floats, lots: Iterator[Ints]
) -> Floats:
    """A score that had seen its own row's target would look far better than it is on new rows."""
    scores = np.zeros(targets.shape)
    for lot in lots:
        if len(others := np.delete(np.arange(len(values)), lot)):
            known = targets[others] - targets[others].mean(0)
            scores[lot] = _fit_scorer(feature, values[others], known)(feature, values[lot])
    return scores
