from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_predict

import engine
from engine import MLP, InputError, Linear, Tree
from engine.data.worlds import WORLDS
from engine.evaluation.choice import Candidate, choose
from engine.evaluation.cross_validation import Scores
from engine.evaluation.folds import split_rows
from engine.evaluation.nesting import ALL_ROWS, NestedSplits
from engine.evaluation.scoring import Metric
from engine.evaluation.selection import nest, nested

XOR = WORLDS["xor"].sample(60, 0)
LAMBDAS = np.array([0.01, 0.3, 10])
FAMILIES = [
    Candidate("linear", Linear(degree=2), LAMBDAS),
    Candidate("tree", Tree(), LAMBDAS),
    Candidate("network", MLP(4, "tanh", steps=60, rate=0.5, record=(5, 20)), LAMBDAS),
]


@dataclass(frozen=True)
class Guesser:
    """Gives each lambda its own arbitrary answers, and keeps the folds that it was asked for."""

    seed: int = 0
    seen: list = field(default_factory=list)
    lam = 0.0
    stages = (0,)

    def predict_folds(self, data, folds):
        answers = np.random.default_rng([self.seed, 7]).dirichlet([1, 1], (100, 1, len(data)))
        for fold in folds:
            self.seen.append(fold)
            yield answers[fold.lambdas.astype(int)][:, :, fold.test]


def test_nesting_agrees_with_a_grid_search_inside_cross_validation():
    data, lambdas = WORLDS["sine"].sample(40, 1), [0.01, 0.3, 1, 10]
    X, cv = data.X ** np.arange(1, 8), KFold(5)
    found = engine.select(Linear(scale=False), X, data.y, cv=cv, lambdas=lambdas)
    search = GridSearchCV(
        Ridge(), {"alpha": lambdas}, cv=KFold(4), scoring="neg_mean_squared_error"
    )
    assert found.predictions[:, 0] == pytest.approx(cross_val_predict(search, X, data.y, cv=cv))
    search.set_params(cv=cv).fit(X, data.y)
    assert found.choice.lam == search.best_params_["alpha"]
    assert found.best_cv_error == pytest.approx(-search.best_score_)


def test_on_noise_the_best_score_is_optimistic_and_the_nested_one_is_not():
    noise = WORLDS["bits"].with_noise(0.5)
    runs = [
        nested(noise.sample(60, seed), [Candidate("guess", Guesser(seed), np.arange(100.0))])
        for seed in range(100)
    ]
    assert np.mean([run.best_cv_error for run in runs]) == pytest.approx(0.34, abs=0.02)
    assert np.mean([run.nested_error for run in runs]) == pytest.approx(0.5, abs=0.025)


@pytest.mark.parametrize(
    "options", [{}, {"inner": 3, "rule": "one-se"}, {"metric": Metric("log-loss")}]
)
def test_changing_a_folds_test_labels_changes_neither_its_choice_nor_its_predictions(options):
    cv = engine.KFold(4)
    _, test = next(cv.split(XOR.X))
    flipped = replace(XOR, y=np.where(np.isin(np.arange(60), test), 1 - XOR.y, XOR.y))
    before, after = (nested(data, FAMILIES, cv, **options) for data in (XOR, flipped))
    assert before.fold_choices[0] == after.fold_choices[0]
    assert before.predictions[test] == pytest.approx(after.predictions[test], abs=1e-5)
    assert before.row_errors[test] == pytest.approx(1 - after.row_errors[test])


@pytest.mark.parametrize("folds", [2, 4, "loo"])
@pytest.mark.parametrize("sides", [["groups"], ["time"], ["groups", "time"]])
def test_inner_folds_stay_inside_their_outer_fold_and_respect_groups_and_time(folds, sides):
    columns = {"groups": np.arange(60) % 12, "time": np.arange(60) // 6}
    data = replace(XOR, **{side: columns[side] for side in sides})
    plan = NestedSplits(data, split_rows(data, folds))
    trials = list(plan.trials())
    assert len(trials) == plan.count_trials()
    assert {fold for trial in trials for fold in trial.tests} == {ALL_ROWS, *range(len(plan.tests))}
    for trial in trials:
        for fold, test in trial.tests.items():
            allowed = set(range(60) if fold == ALL_ROWS else plan.train(fold))
            assert {*trial.train, *test} <= allowed
            if "groups" in sides:
                assert set(data.groups[trial.train]).isdisjoint(data.groups[test])
            if "time" in sides and np.ptp(data.time[list(allowed)]):
                assert data.time[trial.train].max() < data.time[test].min()


def test_a_splitter_that_runs_forward_makes_the_inner_folds_run_forward():
    guesser = Guesser()
    engine.select(guesser, XOR.X, XOR.y, cv=TimeSeriesSplit(3), lambdas=[0, 1])
    assert all(fold.train.max() < fold.test.min() for fold in guesser.seen)


def test_the_cap_thins_the_choices_but_not_the_refits():
    guesser = Guesser()
    found = nested(XOR, [Candidate("guess", guesser, np.arange(2.0))], most_inner_rows=20)
    assert {(len(f.lambdas), len(f.train)) for f in guesser.seen} == {(2, 20), (1, 48)}
    assert "20 training rows" in found.notes[0]


def test_progress_rises_to_a_result_that_holds_each_learner_as_it_is_alone():
    states = list(nest(XOR, FAMILIES, 4))
    assert (np.diff([state.progress for state in states]) > 0).all()
    assert [state.result is not None for state in states[-2:]] == [False, True]
    result = states[-1].result
    assert result.by_model["tree"].estimate == nested(XOR, FAMILIES[1:2], 4).estimate
    assert result.best_cv_error == min(each.best_cv_error for each in result.by_model.values())
    assert np.bincount(result.fold_numbers).tolist() == [15] * 4


def test_one_standard_error_is_not_one_deviation():
    candidate = Candidate("linear", Linear(), np.array([1.0, 2, 3]))
    folds = np.array([0.1, 0.3, 0.1, 0.3])[:, None] + [0, 0.05, 0.08]  # the error is 0.058
    scores = Scores(folds[..., None], np.ones(4))
    assert [choose([candidate], [scores], rule).lam for rule in ("minimum", "one-se")] == [1, 2]


@given(st.integers(0, 10_000))
def test_the_one_standard_error_rule_never_picks_a_more_complex_model(seed):
    random = np.random.default_rng(seed)
    nets = [MLP(h, steps=9, record=(1, 3)) for h in (2, 4)]
    candidates = [Candidate(str(net.hidden), net, random.permutation(LAMBDAS)) for net in nets]
    scores = [Scores(random.random((5, 3, 3)), np.ones(5)) for _ in nets]
    best, simple = (choose(candidates, scores, rule) for rule in ("minimum", "one-se"))
    assert simple.name <= best.name
    assert simple.lam >= best.lam
    assert simple.step <= best.step


def test_models_of_any_kind_compete_by_name():
    from sklearn.neighbors import KNeighborsClassifier

    data = WORLDS["circle"].sample(150, 0)
    models = {"line": Linear(), "neighbours": KNeighborsClassifier()}
    found = engine.select(models, data.X, data.y, lambdas=[0.1, 1])
    assert {choice.name for choice in found.fold_choices} == {"neighbours"}
    with pytest.raises(InputError, match="line, neighbours"):
        engine.select(models, data.X, data.y, lambdas={"lime": [1]})


def test_a_rare_class_gets_a_useful_model_unless_the_choice_goes_by_the_error():
    flattened = {None: 0, "log-loss": 0, "error": 0}
    for seed in range(10):
        random = np.random.default_rng(seed)
        X = random.normal(size=(600, 3))
        y = random.logistic(size=600) < X[:, 0] - 3
        for metric in flattened:
            found = engine.select(Linear(), X, y, lambdas=[1, 1e4], metric=metric)
            flattened[metric] += found.choice.lam > 1
    assert flattened[None] == flattened["log-loss"] == 0 and flattened["error"] >= 5


def test_two_groups_are_too_few_to_nest():
    with pytest.raises(InputError, match="single group"):
        engine.select(Linear(), XOR.X, XOR.y, cv=2, groups=np.arange(60) % 2)


@pytest.mark.parametrize(("rate", "notes"), [(0.01, 0), (1e4, 1)])
def test_networks_that_diverge_are_reported(rate, notes):
    data = WORLDS["sine"].sample(30, 0)
    models = {"line": engine.Linear(), "net": engine.MLP(4, "relu", steps=30, rate=rate)}
    found = engine.select(models, data.X, data.y)
    assert len([n for n in found.notes if n.startswith("net: ") and "diverged" in n]) == notes
