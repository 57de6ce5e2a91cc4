"""No lab holds every row's hidden values at once, and what cannot fit is refused at the start."""

import tracemalloc

import numpy as np
import pytest

import engine
from engine.errors import InputError
from engine.labs import find_lab
from engine.models.learner import Fold
from engine.models.mlp import MLP
from engine.models.network import network
from tests.engine.networks import problem

ROWS, HIDDEN = 20_000, 1024


def first_snapshot(lab, **changes):
    lab = find_lab(lab)
    return next(lab.run(lab.defaults.changed(changes)))


@pytest.mark.parametrize(
    ("lab", "changes"),
    [
        ("train", {"n": 60, "validation": ROWS}),
        ("train", {"n": ROWS, "folds": 2}),
        ("select", {"n": ROWS, "folds": 2}),
        ("estimate", {"view": "unbiased", "samples": 2, "test": ROWS}),
    ],
)
def test_memory_does_not_grow_as_rows_times_hidden_units(lab, changes):
    with engine.limit_threads(1):
        tracemalloc.start()
        find_lab(lab).result(data="xor", hidden=HIDDEN, steps=1, **changes)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < ROWS * HIDDEN * 4 / 2  # half of one float32 table of them


@pytest.mark.parametrize(
    ("lab", "changes", "cause"),
    [
        ("train", {"data": "xor", "n": 1_000_000, "hidden": 1024}, "hidden values"),
        ("train", {"n": 5000, "hidden": 1024, "layers": 8}, "hidden values"),
        ("train", {"hidden": 1024, "layers": 8}, "weights"),
        ("train", {"data": "vowels", "n": 1_000_000, "folds": 2}, "predictions"),
    ],
)
def test_a_run_too_large_is_refused_before_any_training(lab, changes, cause):
    with pytest.raises(InputError, match=f"{cause}.* limit is"):
        first_snapshot(lab, **changes)


@pytest.mark.parametrize("lab", ["train", "select", "report"])
def test_each_lab_checks_its_predictions_at_the_start(lab, monkeypatch):
    monkeypatch.setattr(network, "MOST_PREDICTIONS", 100)
    with pytest.raises(InputError, match="predictions"):
        first_snapshot(lab)


def test_a_fold_that_asks_for_too_much_is_refused():
    fold = Fold(np.arange(30), np.zeros(100_000, int), np.ones(100))
    with pytest.raises(InputError, match="predictions"):
        next(MLP(record=range(100)).predict_folds(problem(), [fold]))
