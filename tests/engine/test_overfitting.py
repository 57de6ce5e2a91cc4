"""The verdict, on hypotheses whose scores are made up."""

from collections import Counter

import numpy as np
import pytest

from engine.data.worlds import WORLDS
from engine.evaluation.overfitting import judge
from engine.evaluation.rivals import Contest, Hypothesis, Tried

BITS = WORLDS["bits"]


def on_bits(train, true, train_loss=None, settings=None):
    """The verdict on the first."""
    named = [Hypothesis(str(at), each) for at, each in enumerate(settings or [{}] * len(train))]
    true = np.array(true)[:, None]
    tried = Tried(tuple(named), np.array(train), np.array(train_loss or train), true, true, true)
    return judge(Contest(BITS.population, BITS.population, BITS), tried, [0])[0]


@pytest.mark.parametrize(
    ("train", "true", "kind"),
    [
        ([0.0, 0.2], [0.3, 0.4], "fits"),  # a gap alone is not overfitting
        ([0.0, 0.2], [0.3, 0.28], "fits"),
        ([0.0, 0.2], [0.3, 0.2], "overfit"),
        ([0.2, 0.1], [0.3, 0.2], "underfit"),
        ([0.2, 0.3, 0.1], [0.3, 0.25, 0.2], "underfit"),  # the best rival decides
        ([0.2, 0.3, 0.1], [0.3, 0.2, 0.25], "overfit"),
        ([0.3, 0.4], [0.4, 0.5], "falls-short"),
        ([0.0, 0.4], [0.5, 0.5], "guessing"),
    ],
)
def test_the_verdict_on_the_first_hypothesis(train, true, kind):
    assert on_bits(train, true).kind == kind


def test_the_training_loss_decides_between_equal_training_errors():
    assert on_bits([0, 0], [0.3, 0.2], train_loss=[0.01, 0.05]).kind == "overfit"
    assert on_bits([0, 0], [0.3, 0.2], train_loss=[0.05, 0.01]).kind == "underfit"


def test_a_cure_is_a_setting_that_helps_by_itself_and_suits_the_fault():
    def cures(*rivals):
        lams, hiddens, true = zip((0.1, 4, 0.3), *rivals, strict=True)
        settings = [{"lam": lam, "hidden": h} for lam, h in zip(lams, hiddens, strict=True)]
        return on_bits([0] + [0.1] * len(rivals), true, settings=settings).cures

    more_lambda, fewer_units = ("lam", True), ("hidden", False)
    assert cures((1, 2, 0.16), (1, 4, 0.2), (0.1, 2, 0.25)) == ((more_lambda,), (fewer_units,))
    assert cures((1, 2, 0.16), (1, 4, 0.29)) == ((more_lambda, fewer_units),)
    assert cures((0.1, 16, 0.16)) == () and cures((1, 16, 0.16)) == ((more_lambda,),)


def held_out(seed, rights, rows=200):
    """The verdict on the first of some hypotheses, each right by luck with its own chance."""
    test, random = BITS.sample(rows, seed), np.random.default_rng([seed, 9])
    says = test.y ^ (random.random((len(rights), rows)) > np.array(rights)[:, None])
    train = np.r_[0, np.full(len(rights) - 1, 0.1)]
    contest, named = Contest(test, test), [Hypothesis("", {})] * len(rights)
    tried = contest.tried(named, train, train, 0.25 + np.eye(2)[says] / 2)
    return judge(contest, tried, [0])[0].kind


def test_the_best_of_many_equal_rivals_seldom_convicts_and_a_truly_better_one_does():
    equal = Counter(held_out(seed, [0.75] * 50) for seed in range(100))
    better = Counter(held_out(seed, [0.75] * 49 + [0.92]) for seed in range(100))
    assert equal["overfit"] <= 6 and better["overfit"] >= 85


def test_few_rows_settle_nothing_and_many_do():
    for rights, kind in [([1, 1], "fits"), ([0.5, 1], "overfit"), ([0.5, 0.5], "guessing")]:
        assert {held_out(seed, rights, 20) for seed in range(10)} == {"cannot-tell"}
        assert [held_out(seed, rights, 2000) for seed in range(10)].count(kind) >= 9
