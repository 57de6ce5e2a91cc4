import json
import pickle

import numpy as np
import pytest

import engine
from engine.data.loading import load_dataset
from engine.errors import InputError
from engine.evaluation.cross_validation import validate
from engine.evaluation.folds import split_rows
from engine.labs import tree as lab
from engine.labs.tree.history import History
from tests import weka


def result(**settings):
    return engine.run_lab("tree", **settings)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.arff"
    path.write_text(weka.as_arff(weka.random_table(6, 150, 2, 4, 3, missing=0.1, noise=0.3)))
    return str(path)


@pytest.mark.parametrize(
    ("name", "root", "leaves", "size", "errors"),
    [
        ("contact-lenses.arff", "tear-prod-rate", 4, 7, 2),
        ("iris.arff", "petalwidth", 5, 9, 3),
        ("diabetes.arff", "plas", 20, 39, 122),
        ("vote.arff", "physician-fee-freeze", 6, 11, 12),
        ("labor.arff", "wage-increase-first-year", 3, 5, 7),
        ("playtennis.csv", "Outlook", 5, 8, 0),
    ],
)
def test_a_file_gives_j48s_figures(real_data, name, root, leaves, size, errors):
    found = result(data=str(real_data / "trees" / name), folds=2)
    figures = [found[key] for key in ("root", "leaves", "size", "train_errors")]
    assert figures == [root, leaves, size, errors]
    assert (len(found["rules"]), len(found["nodes"])) == (leaves, size)


def test_id3_is_unpruned_and_lists_the_textbooks_gains():
    found = result(data="playtennis", algorithm="id3")
    gains = {row["attribute"]: round(row["gain"], 4) for row in found["gains"]}
    assert gains == {"Outlook": 0.2467, "Humidity": 0.1518, "Wind": 0.0481, "Temperature": 0.0292}
    assert (found["settings"]["lambda"], round(found["entropy"], 4)) == (0, 0.9403)
    assert "Day" in found["notes"][0]


def test_an_identifier_wins_under_id3_and_is_no_better_than_a_guess():
    fooled = result(algorithm="id3", identifier=True, folds=2)
    assert (fooled["root"], fooled["train_errors"]) == ("ID", 0)
    assert fooled["curves"]["true"][-1] == pytest.approx(0.5)
    assert result(identifier=True, folds=2)["root"] != "ID"


def test_the_default_world_overfits_and_pruning_cures_it():
    kinds = {
        lam: [result(lam=lam, seed=seed, folds=2)["verdict"]["kind"] for seed in range(20)]
        for lam in (0, 1, 30)
    }
    assert kinds[0].count("overfit") >= 14
    assert kinds[1].count("fits") >= 17
    assert kinds[30].count("underfit") == 20


@pytest.mark.parametrize("pruning", ["pessimistic", "reduced-error"])
def test_the_history_ends_at_the_learners_tree_and_error(table, pruning):
    run, data = lab.LAB.result(data=table, pruning=pruning, folds=2), load_dataset(table)
    tree = engine.Tree(pruning=pruning)
    np.testing.assert_allclose(run.tree.copies(np.array([0])).counts, tree.grow(data).counts)
    held_out = validate(tree, data, split_rows(data, 10, 0)).errors[0]
    assert run.curves.validation[-1] == pytest.approx(held_out)
    growth = np.sign(np.diff(run.curves.size)).tolist()
    assert growth == [1] * len(run.history.splits) + [-1] * len(run.history.cuts) + [0]


def test_every_step_of_a_pruning_with_raises_keeps_all_cases():
    raises = 0
    for seed in range(6):
        data = weka.random_table(seed, 240, 2, 5, 3, missing=0.05, noise=0.3)
        history = History.of(engine.Tree(), data)
        raises += sum(cut.raised >= 0 for cut in history.cuts)
        for grown in map(history.tree_at, range(history.last + 1)):
            assert grown.summed(grown.counts.sum(1))[0] == pytest.approx(240)
    assert raises


def test_the_trace_is_leave_one_out_of_the_tree_or_its_rules(table):
    data = load_dataset(table)
    for rules in (False, True):
        expected = validate(engine.Tree(rules=rules), data, split_rows(data, "loo")).errors[0]
        assert result(data=table, rules=rules)["loo"]["error"] == pytest.approx(expected)


def test_a_path_divides_where_a_value_is_missing(table):
    run = lab.LAB.result(data=table, folds=2)
    paths = [run.path(row) for row in range(150)]
    for path, chances in zip(paths, run.chances, strict=True):
        leaves = {node: weight for node, weight in path.items() if not run.tree.width[node]}
        assert [*leaves.values()] @ run.tree.chances()[[*leaves]] == pytest.approx(chances)
    assert min(min(path.values()) for path in paths) < 1


def test_confidence_stands_for_lambda_unless_both_are_given():
    assert result(confidence=0.01, folds=2)["confidence"] == pytest.approx(0.01)
    both = result(confidence=0.01, lam=1, folds=2)
    assert both["confidence"] == pytest.approx(0.25)
    assert "in place of" in both["notes"][0]


def test_n_and_validation_take_rows_of_a_file(table):
    few, more = (lab.LAB.result(data=table, n=n, folds=2).sample.train for n in (30, 60))
    assert set(few.row_numbers) < set(more.row_numbers)
    assert result(data=table, validation=50, folds=2)["settings"]["n"] == 100
    with pytest.raises(InputError, match="150 usable rows"):
        result(data=table, n=151)


def test_large_data_skips_the_extras_and_says_how_to_get_them(monkeypatch, table):
    monkeypatch.setattr(lab, "ROWS_FOR_FOLDS", 200)
    monkeypatch.setattr(lab, "ROWS_FOR_RULES", 100)
    plain, full = result(data=table), result(data=table, folds=3, rules=True)
    assert (plain["loo"], plain["rule_list"], plain["verdict"]) == (None, None, None)
    assert "--folds" in plain["notes"][-1]
    assert all([full["loo"], full["rule_list"], full["verdict"]])


def test_a_larger_table_gets_fewer_folds_and_the_curve_uses_the_same(monkeypatch, table):
    monkeypatch.setattr(lab, "ROWS_FOR_FOLDS", 500)
    found = result(data=table)
    assert found["loo"]["method"] == "3-fold" and "there are 3 folds" in found["notes"][0]
    assert found["curves"]["validation"][-1] == pytest.approx(found["loo"]["error"])


def test_one_class_and_an_empty_column_give_one_leaf(tmp_path):
    (path := tmp_path / "flat.csv").write_text("a,b,y\n1,,k\n2,,k\n3,,k\n")
    found = result(data=str(path))
    assert (found["root"], found["size"], found["loo"]["error"]) == (None, 1, 0)


def test_a_deep_tree_can_be_sent_and_printed(tmp_path):
    rows = (f"{i / 2},{'ab'[i % 2]}" for i in range(1100))
    (path := tmp_path / "deep.csv").write_text("\n".join(["x,y", *rows]))
    first = next(lab.run(lab.LAB.defaults.changed({"data": str(path), "algorithm": "id3"})))
    found = json.loads(json.dumps(lab.LAB.as_json(pickle.loads(pickle.dumps(first)))))
    assert (found["leaves"], found["train_errors"]) == (1100, 0)


def test_a_numeric_target_is_refused():
    with pytest.raises(InputError, match="predicts classes"):
        result(data="sine")
