import numpy as np

import engine
from engine.models.network.backprop import Sigmoid


def results(hidden, seeds):
    return [engine.run_lab("encoder", hidden=hidden, seed=seed) for seed in range(seeds)]


def test_three_units_always_learn_it_and_often_as_a_binary_code():
    runs = results(3, seeds=10)
    assert [run["correct"] for run in runs] == [8] * 10
    assert sum(run["distinct_codes"] == 8 for run in runs) >= 4


def test_two_units_usually_do_and_one_cannot():
    assert sum(run["correct"] == 8 for run in results(2, seeds=6)) >= 3
    assert max(run["correct"] for run in results(1, seeds=4)) < 8


def test_plain_backpropagation_learns_the_same_code_and_runs_on_backprop_py(monkeypatch):
    def outputs(plain):
        run = engine.run_lab("encoder", steps=300, rate=1, lam=0.001, plain=plain)
        return [row["hidden"] + row["output"] for row in run["hidden"]]

    assert np.allclose(outputs(plain=True), outputs(plain=False), atol=1e-3)
    monkeypatch.setattr(Sigmoid, "slope", lambda self, o: o)
    assert not np.allclose(outputs(plain=True), outputs(plain=False), atol=0.1)
