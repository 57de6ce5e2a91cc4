"""A quick estimate of a table's error, for asking how it would change: without a column, say."""

from collections import deque
from collections.abc import Iterable

from engine.arrays import Ints
from engine.data.dataset import Dataset
from engine.data.encoding import Training
from engine.evaluation.blending import Goal
from engine.evaluation.metrics import row_losses
from engine.evaluation.scoring import Metric
from engine.evaluation.splitters import Split
from engine.evaluation.stacking import Stacking
from engine.evaluation.tested import Tested
from engine.models.families.sizing import quick_models


def quick_estimate(
    data: Dataset,
    splits: Iterable[Split],
    seed: int = 0,
    goal: Goal | None = None,
    trees: bool = True,
) -> Tested:
    """The report's procedure with a linear model, a small forest and a few boosted trees.

    It costs a sixth of the report's estimate and is a little worse, so compare it with its like.
    `Dataset.without` leaves out columns, and `split_rows` splits by the data's groups or time.

    >>> from engine.data.worlds import WORLDS
    >>> from engine.evaluation.folds import split_rows
    >>> data = WORLDS["xor"].sample(400, seed=0)
    >>> both, one = (quick_estimate(d, split_rows(d, 5)) for d in (data, data.without(["x2"])))
    >>> both.estimate.high < 0.35 < one.estimate.low
    True
    """
    goal = goal or Goal(Metric.squared(data))
    stacking = Stacking(data, splits, goal, seed, thorough=False)
    for model in quick_models(data, seed, median=goal.metric.name == "mae"):
        if trees or not model.for_trees:
            deque(stacking.enter(model), maxlen=0)
    return stacking.best().tested


def rough_loss(data: Dataset, train: Ints, test: Ints, seed: int, trees: bool) -> float:
    """The squared error of one fit: enough to put a few choices in order."""
    model = [each for each in quick_models(data, seed, False) if trees or not each.for_trees][-1]
    held = data.take(test)
    return float(
        row_losses(held, model.fit(Training.of(data, train))(held), "squared").mean(-1).min()
    )
