"""The lasso after screening: only the inputs most correlated with the target may enter."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, Feature
from engine.data.scaling import Scaler
from engine.models.learner import Fold
from engine.models.linear.model import Linear


@dataclass(frozen=True)
class ScreenedLasso:
    """Lambda counts in `lambda_unit`s. Those and the screening come from the training rows."""

    most_inputs: int
    lam: float = 1.0
    stages: tuple[int, ...] = (0,)

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        learner, design = Linear(penalty="l1"), data.design()
        scaled = (replace(f, lambdas=f.lambdas * lambda_unit(data, f.train)) for f in folds)
        if design.shape[1] <= self.most_inputs:
            yield from learner.predict_folds(data, scaled)
            return
        for fold in scaled:
            kept = _strongest(data, design, fold.train)[: self.most_inputs]
            features = tuple(Feature(str(j)) for j in kept)
            short = replace(data, X=design[:, kept], features=features)
            yield from learner.predict_folds(short, [fold])


def lambda_unit(data: Dataset, rows: Ints | slice = slice(None)) -> float:
    """An L1 penalty is in the units of a numeric target."""
    return 1.0 if data.classes else float(data.y[rows].std()) or 1.0


def _strongest(data: Dataset, design: Floats, rows: Ints) -> Ints:
    """The columns, from the one that the lasso would let in first."""
    X, y = design[rows], data.y[rows, None]
    targets = y == np.arange(data.outputs) if data.classes else y
    pulls = np.abs((targets - targets.mean(0)).T @ Scaler.fit(X)(X)).max(0)
    return np.argsort(-pulls, kind="stable")
