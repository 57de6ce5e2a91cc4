"""C4.5 against Weka's J48 and scikit-learn's compiled tree. All three use one core."""

import tempfile
from functools import partial
from pathlib import Path

from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier

import engine
from tests import weka
from tests.benchmarks.timing import best_of, print_table

TABLES = {
    "20 numbers": {"numbers": 20, "categories": 0, "ties": False},
    "10 numbers, 10 categories, 5 classes": {"numbers": 10, "categories": 10, "classes": 5},
    "10 numbers, 10 categories, 3% missing": {"numbers": 10, "categories": 10, "missing": 0.03},
}


def j48_seconds(data, repeats):
    """The best of several runs in one Java process, without reading the file."""
    with tempfile.TemporaryDirectory() as folder:
        runs = weka.j48(Path(folder), [(data, data.take(slice(1)), "")] * repeats)
    return min(run["seconds"] for run in runs)


def one_tree(rows, name):
    data, small = weka.random_table(0, rows, **TABLES[name]), rows <= 10_000
    ours, tree = best_of(partial(engine.Tree().grow, data), 20 if small else 1)
    peer = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
    compiled, _ = best_of(partial(peer.fit, data.X, data.y), 20 if small else 1)
    j48 = j48_seconds(data, 50 if small else 1) if weka.installed() else float("nan")
    return f"{rows:,}", name, len(tree), ours, j48, compiled, j48 / ours, compiled / ours


def leave_one_out(rows):
    data, cv = weka.random_table(0, rows, numbers=8, categories=0), engine.LeaveOneOut()
    ours, _ = best_of(partial(engine.cross_validate, engine.Tree(), data.X, data.y, cv=cv))
    peer = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
    compiled, _ = best_of(partial(cross_val_predict, peer, data.X, data.y, cv=cv))
    return rows, ours, compiled, compiled / ours


def main():
    print_table(
        "One C4.5 tree, grown and pruned, in seconds (scikit-learn does not prune)",
        ["Rows", "Inputs", "Nodes", "Ours", "J48", "scikit-learn", "× J48", "× scikit-learn"],
        (one_tree(rows, name) for rows in (1000, 100_000) for name in TABLES),
    )
    print_table(
        "Leave-one-out of a tree on 8 numbers, in seconds",
        ["Rows", "Ours", "scikit-learn", "× scikit-learn"],
        map(leave_one_out, (30, 100, 300)),
    )


if __name__ == "__main__":
    main()
