"""scikit-learn's gradient-boosted trees as a learner."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from threadpoolctl import threadpool_limits

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.errors import InputError
from engine.models.adapter import SklearnAdapter
from engine.models.learner import Fold


@dataclass(frozen=True)
class BoostedTrees:
    """Lambda is the L2 penalty on the leaves' values."""

    seed: int = 0
    lam: float = 1.0
    stages: tuple[int, ...] = (0,)

    def __post_init__(self) -> None:
        if not find_spec("sklearn"):
            raise InputError("--boosted needs scikit-learn: pip install 'overfit-tui[sklearn]'.")

    def predict_folds(self, data: Dataset, folds: Iterable[Fold]) -> Iterator[Floats]:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        kind = HistGradientBoostingClassifier if data.classes else HistGradientBoostingRegressor

        def model(lam: float) -> Any:
            # Its own early stopping would split the rows without regard to groups or time.
            return kind(l2_regularization=lam, early_stopping=False, random_state=self.seed % 2**32)

        for fold in folds:
            with threadpool_limits(1, "openmp"):  # on a busy machine its threads wait on each other
                (predictions,) = SklearnAdapter(model).predict_folds(data, [fold])
            yield predictions
