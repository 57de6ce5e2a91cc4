import pickle
import sys
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.data.dataset import Dataset, Feature, join
from engine.data.loading import load_dataset
from engine.data.roles import Roles
from engine.data.worlds import WORLDS
from engine.errors import InputError
from engine.models.learner import Fold
from engine.models.tree import Tree, gains, learner
from engine.models.tree.flat_trees import Cases
from engine.models.tree.growing import Grower
from engine.models.tree.pessimistic_error import PessimisticError, confidence_of, lambda_of
from engine.models.tree.rules import first_match, leaf_rules, post_prune, predict_by_rules
from engine.models.tree.segments import stable_order
from engine.models.tree.thresholds import Thresholds
from tests.weka import random_table

ID3 = Tree("id3", lam=0)
LEARNERS = [Tree(), Tree("id3"), Tree(pruning="reduced-error"), Tree(rules=True)]


def numbers(X, y):
    X = np.array(X, float).reshape(len(y), -1)
    features = tuple(Feature(f"x{i}") for i in range(X.shape[1]))
    return Dataset(X, np.array(y, int), features, "classification", ("a", "b"))


def predict(grown, X):
    return grown.answer(np.array(X, float))


def test_id3_finds_the_textbooks_gains_and_tree():
    data, rows = load_dataset("playtennis"), [np.arange(14)]
    found, _ = Grower(ID3.split_scorer(data), rows).gains_at(Cases.at_roots(rows), np.array([0]))
    assert found.gain[0] == pytest.approx([0.2467, 0.0292, 0.1518, 0.0481], abs=1e-4)
    assert [rule.show(data.features, data.classes) for rule in leaf_rules(ID3.grow(data))] == [
        "if Outlook = Sunny and Humidity = High then No",
        "if Outlook = Sunny and Humidity = Normal then Yes",
        "if Outlook = Overcast then Yes",
        "if Outlook = Rain and Wind = Weak then Yes",
        "if Outlook = Rain and Wind = Strong then No",
    ]


def test_the_built_in_table_is_the_published_one(real_data):
    def words(data):
        days = zip(data.X, data.y, strict=True)
        return [[*map(Feature.show, data.features, x), data.classes[y]] for x, y in days]

    published = load_dataset(str(real_data / "trees" / "playtennis.csv"))
    assert words(load_dataset("playtennis")) == words(published)


def test_an_identifier_fools_plain_gain_but_not_c45():
    data = load_dataset("playtennis", Roles(features=("Day", "Outlook", "Humidity", "Wind")))
    assert data.features[ID3.grow(data).feature[0]].name == "Day"
    assert data.features[Tree().grow(data).feature[0]].name == "Outlook"


def test_id3_splits_without_gain_to_learn_parity():
    data = numbers([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    assert predict(ID3.grow(data), data.X).argmax(1).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("unit", [1e-12, 1e-6, 1e9, 1e300])
def test_the_units_of_a_number_do_not_change_the_tree(unit):
    data = random_table(1, 200, numbers=3, categories=0)
    rescaled = Tree().grow(replace(data, X=data.X * unit))
    assert len(rescaled) > 5
    np.testing.assert_array_equal(rescaled.counts, Tree().grow(data).counts)


@pytest.mark.parametrize("tree", LEARNERS, ids=repr)
@pytest.mark.parametrize("missing", [0, 0.1])
def test_folds_grown_together_are_the_trees_grown_alone(tree, missing):
    data = random_table(2, 120, numbers=2, categories=3, classes=3, missing=missing, noise=0.3)
    folds = [Fold(a, b, np.array([0, 1, 3.0])) for a, b in engine.KFold(4).split(data.X)]
    for fold, together in zip(folds, tree.predict_folds(data, folds), strict=True):
        train, X = data.take(fold.train), data.X[fold.test]
        for lam, (chances,) in zip(fold.lambdas, together, strict=True):
            grown = replace(tree, lam=lam).grow(train)
            by_rules = predict_by_rules(post_prune(leaf_rules(grown), train, lam), X)
            np.testing.assert_allclose(chances, by_rules if tree.rules else predict(grown, X))


def test_the_size_of_blocks_changes_nothing(monkeypatch):
    data = random_table(3, 200, numbers=3, categories=3, missing=0.1)
    whole = engine.cross_validate(Tree(), data.X, data.y, lambdas=[0, 1]).predictions
    monkeypatch.setattr(gains, "BLOCK", 64)
    monkeypatch.setattr(learner, "BATCH", 10_000)
    pieces = engine.cross_validate(Tree(), data.X, data.y, lambdas=[0, 1]).predictions
    np.testing.assert_allclose(pieces, whole)


@pytest.mark.parametrize("tree", LEARNERS, ids=repr)
def test_other_rows_do_not_influence_a_fold(tree):
    data = random_table(4, 300, numbers=3, categories=0, ties=False)
    fold = Fold(np.arange(60), np.arange(60, 120), np.array([1.0]))
    X, y = data.X.copy(), data.y.copy()
    X[120:], y[60:] = X[120:] * 1e-7, 1 - y[60:]
    (before,), (after,) = (tree.predict_folds(d, [fold]) for d in (data, replace(data, X=X, y=y)))
    np.testing.assert_array_equal(before, after)


@pytest.mark.parametrize("pruning", learner.PRUNINGS)
def test_a_larger_lambda_gives_smaller_trees_down_to_one_leaf(pruning):
    samples = [WORLDS["bits"].sample(240, seed) for seed in range(8)]
    sizes = [
        np.mean([len(Tree("id3", lam, pruning=pruning).grow(data)) for data in samples])
        for lam in (0, 0.3, 1, 2, 1000)
    ]
    assert sizes == sorted(set(sizes), reverse=True)
    assert sizes[-1] == 1


@pytest.mark.parametrize("tree", LEARNERS, ids=repr)
def test_pruning_lowers_the_true_error_on_noisy_labels(tree):
    world, errors = WORLDS["bits"], []
    for seed in range(10):
        data = join([world.sample(240, seed), world.population])
        fold = Fold(np.arange(240), np.arange(240, len(data)), np.array([0, 2.0]))
        errors.append(world.true_error(next(tree.predict_folds(data, [fold]))[:, 0]))
    unpruned, pruned = np.mean(errors, 0)
    assert pruned < unpruned - 0.01


def test_reduced_error_pruning_leaves_no_cut_that_would_do_as_well():
    tree, data = Tree("id3", pruning="reduced-error"), WORLDS["circle"].sample(300, 0)
    grown, aside = tree.grow(data), data.take(tree.divide(data, np.arange(300))[1])

    def errors(grown):
        return (predict(grown, aside.X).argmax(1) != aside.y).sum()

    assert len(aside) == 100
    assert len(grown) > 3
    for node in grown.width.nonzero()[0]:
        cut = replace(grown, width=grown.width * (np.arange(len(grown)) != node))
        assert errors(cut) > errors(grown)


def test_the_pruning_rows_are_whole_groups_or_the_latest():
    tree, data, rows = Tree(pruning="reduced-error"), WORLDS["bits"].sample(60, 0), np.arange(60)
    growing, aside = tree.divide(replace(data, groups=rows // 5), rows)
    assert len(aside) == 20
    assert not set(growing // 5) & set(aside // 5)
    assert tree.divide(replace(data, time=rows * 1.0), rows)[1].tolist() == list(range(40, 60))


def test_an_unseen_value_answers_as_its_node_and_a_missing_one_as_all_branches():
    data = load_dataset("playtennis")
    cloudless = ID3.grow(data.take(np.flatnonzero(data.X[:, 0] != 1)))
    assert predict(cloudless, [[1, 0, 0, 0]])[0] == pytest.approx([1 / 5, 4 / 5])
    assert predict(ID3.grow(data), [[np.nan, 0, 0, 0]])[0] == pytest.approx([9 / 14, 5 / 14])


@pytest.mark.parametrize("tree", LEARNERS, ids=repr)
@pytest.mark.parametrize(
    "data",
    [
        numbers([np.nan] * 6, [0, 1, 1, 1, 1, 1]),
        numbers(range(6), [1] * 6),
        numbers([5], [1]),
        numbers([[]] * 3, [1, 1, 1]),
    ],
    ids=["all missing", "one class", "one row", "no inputs"],
)
def test_data_with_nothing_to_learn_gives_one_leaf(tree, data):
    rows = np.arange(len(data))
    (chances,) = tree.predict_folds(data, [Fold(rows, rows, np.array([0, 1.0]))])
    assert len(tree.grow(data)) == 1
    assert (chances.argmax(-1) == 1).all()


def test_a_tree_deeper_than_pythons_stack_works():
    depth = sys.getrecursionlimit() + 200
    data = numbers(range(2 * depth), np.arange(2 * depth) // 2 % 2)
    grown = pickle.loads(pickle.dumps(Tree("id3", lam=0.1).grow(data)))
    assert len(list(grown.levels())) == depth
    assert (predict(grown, data.X).argmax(1) == data.y).all()
    assert max(len(rule.conditions) for rule in leaf_rules(grown)) == 2


def test_post_pruned_rules_agree_with_a_plain_search():
    data = random_table(5, 300, numbers=2, categories=3, classes=3, noise=0.3)
    limit, rules = PessimisticError.of(np.ones(1)), leaf_rules(Tree(lam=0).grow(data))

    def covered(conditions):
        return data.y[np.all([condition.holds(data.X) for condition in conditions], 0)]

    def estimate(conditions, label):
        y = covered(conditions)
        return limit.errors(np.sum(y != label) * 1.0, len(y) * 1.0) / len(y)

    def shortened(rule):
        kept = rule.conditions
        while len(kept) > 1:
            fewer = (kept[:i] + kept[i + 1 :] for i in range(len(kept)))
            best = min(fewer, key=lambda each: estimate(each, rule.label))
            if estimate(best, rule.label) > estimate(kept, rule.label):
                break
            kept = best
        return kept

    *listed, default = post_prune(rules, data, 1.0)
    assert 3 < len(listed) < len(rules)
    assert {r.conditions for r in listed} <= {shortened(r) for r in rules if r.coverage}
    estimates = [estimate(rule.conditions, rule.label) for rule in listed]
    assert estimates == sorted(estimates)
    for rule in listed:
        assert rule.coverage == len(covered(rule.conditions))
        assert rule.accuracy == pytest.approx(np.mean(covered(rule.conditions) == rule.label))
    fired = np.bincount(first_match([*listed, default], data.X), minlength=len(listed) + 1)
    assert fired[:-1].all()
    assert (default.conditions, default.coverage) == ((), fired[-1])


def test_lambda_and_confidence_convert_both_ways():
    assert lambda_of(0.25) == 1
    assert confidence_of(lambda_of(0.01)) == pytest.approx(0.01)


@pytest.mark.parametrize(
    "bad", [{"algorithm": "cart"}, {"lam": -1}, {"lam": np.nan}, {"min_cases": 0}, {"pruning": "x"}]
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError, match=str(*bad.values())):
        Tree(**bad)


def test_a_numeric_target_is_refused_with_a_remedy():
    with pytest.raises(InputError, match="--task classification"):
        Tree().grow(WORLDS["sine"].sample(20, 0))


@pytest.mark.parametrize("beyond", [1, 2**16, 2**16 + 1, 2**40])
def test_the_radix_order_is_a_stable_argsort(beyond):
    random = np.random.default_rng(0)
    keys = random.choice([beyond - 1, *random.integers(beyond, size=50)], (3, 400))
    assert (stable_order(keys, beyond) == keys.argsort(kind="stable")).all()


@pytest.mark.parametrize("depth", [0, 1, 3])
def test_a_depth_limit_gives_the_top_of_the_whole_tree(depth):
    data = WORLDS["circle"].sample(200, 0)
    whole, top = ID3.grow(data), replace(ID3, depth=depth).grow(data)
    assert len(list(top.levels())) == depth + 1
    assert np.array_equal(top.counts, whole.counts[: len(top)])
    with pytest.raises(InputError, match="depth"):
        Tree(depth=-1)


def test_log_loss_pruning_keeps_a_split_that_changes_no_answer_and_drops_noise():
    sizes = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        X = random.normal(size=(1000, 3))
        risky, even = (random.random(1000) < p for p in (np.where(X[:, 0] > 0.5, 0.25, 0.02), 0.07))
        cases = [(Tree(), risky), *((Tree(pruning="log-loss"), y) for y in (risky, even))]
        sizes.append([len(tree.grow(numbers(X, y))) for tree, y in cases])
    assert np.median(sizes, 0).tolist() == [1, 3, 1]


@pytest.mark.parametrize("unit", [1, 1e-7, 1e6])
def test_a_shown_threshold_divides_the_rows_as_the_exact_one_in_few_digits(unit):
    data = WORLDS["circle"].sample(200, 0)
    data = replace(data, X=data.X * unit)
    for tree in (ID3, Tree()):
        for exact in {test for rule in leaf_rules(tree.grow(data)) for test in rule.conditions}:
            text = Thresholds(data).show(exact).split()[-1]
            assert np.array_equal(
                exact._replace(value=float(text)).holds(data.X), exact.holds(data.X)
            )
            assert len(text.split("e")[0].strip("-0.")) <= (7 if unit < 2 else 6)
