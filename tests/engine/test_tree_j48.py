"""C4.5 against Weka's J48, split for split."""

import numpy as np
import pytest

from engine.data.loading import load_dataset
from engine.data.roles import Roles
from engine.models.tree import Tree
from engine.models.tree.pessimistic_error import lambda_of
from engine.models.tree.rules import branches
from tests import weka

OPTIONS = {
    "": Tree(),
    "-U": Tree(lam=0),
    "-S -M 5": Tree(raising=False, min_cases=5),
    "-C 0.03125 -M 1": Tree(lam=lambda_of(0.03125), min_cases=1),
}


def assert_same_tree(grown, data, text):
    ours, labels = [], grown.chances().round(9).argmax(1)
    stack = [(0, *branch) for branch in branches(grown, 0)][::-1]
    while stack:
        depth, node, (feature, relation, value) = stack.pop()
        feature, leaf = data.features[feature], not grown.width[node]
        value = feature.show(value) if relation == "=" else pytest.approx(value, abs=1e-6)
        label = data.classes[labels[node]] if leaf else None
        cases = pytest.approx(grown.counts[node].sum(), abs=0.0051) if leaf else None
        ours.append((depth, feature.name, relation, value, label, cases))
        stack += [(depth + 1, *branch) for branch in branches(grown, node)][::-1]
    assert weka.read_tree(text) == ours


def generated(seed):
    """Training and test rows of a table of random shape."""
    rng = np.random.default_rng([seed, 1])
    rows, numbers = int(rng.choice([8, 20, 50, 120, 300])), int(rng.integers(5))
    data = weka.random_table(
        seed,
        rows + 30,
        numbers,
        categories=rng.integers(numbers == 0, 6),
        classes=rng.choice([2, 2, 3, 6]),
        missing=rng.choice([0, 0.03, 0.2]),
        noise=rng.choice([0, 0.2, 0.5]),
    )
    return data.take(slice(rows)), data.take(slice(rows, None))


@pytest.mark.skipif(not weka.installed(), reason=weka.MISSING)
def test_generated_tables_give_j48s_trees_and_predictions(tmp_path):
    jobs = [(*table, options) for table in map(generated, range(200)) for options in OPTIONS]
    for (train, test, options), theirs in zip(jobs, weka.j48(tmp_path, jobs), strict=True):
        grown = OPTIONS[options].grow(train)
        assert_same_tree(grown, train, theirs["text"])
        np.testing.assert_allclose(grown.answer(test.X), theirs["chances"], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "unpruned_size"),
    [
        ("weather.nominal", 8),
        ("weather.numeric", 8),
        ("contact-lenses", 7),
        ("iris", 9),
        ("diabetes", 43),
        ("vote", 37),
        ("labor", 22),
    ],
)
def test_published_tables_give_j48s_trees(real_data, name, unpruned_size):
    data = load_dataset(str(real_data / "trees" / f"{name}.arff"), Roles())
    assert_same_tree(Tree().grow(data), data, (real_data / "trees" / f"{name}.j48.txt").read_text())
    assert len(Tree(lam=0).grow(data)) == unpruned_size
