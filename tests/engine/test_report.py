"""The report from end to end, on tables whose answer is known."""

import pickle

import numpy as np
import pytest

from engine.data.coerce import as_dataset
from engine.data.encoding import Training
from engine.errors import InputError
from engine.labs.report import LAB
from tests.engine import traps
from tests.engine.traps import estimated, labels, with_column


@pytest.fixture
def report(tmp_path):
    """With the linear model alone, unless a test asks for others."""
    usual = {"steps": 100, "only": "linear"}
    return lambda columns, **settings: traps.report(tmp_path, columns, **usual | settings)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def kinds(result):
    return {finding["kind"] for finding in result["findings"]}


def by_name(result):
    return {model["name"]: model for model in result["models"]}


def each_has_one_fold(result, keys):
    return len(set(zip(keys, result["held_out"]["fold"], strict=True))) == len(set(keys))


@pytest.mark.parametrize(
    ("name", "target", "theirs"),
    [
        ("titanic_train.csv", "Survived", 0.182),
        ("Heart.csv", None, 0.168),
        ("crx.data", None, 0.146),
    ],
)
def test_real_tables_do_as_well_as_with_scikit_learn(real_data, name, target, theirs):
    run = LAB.run(LAB.defaults.changed({"data": real_data / "tables" / name, "target": target}))
    found = next(each for each in run if each.outcome)
    assert found.outcome.estimate.error <= theirs + 0.02
    assert found.verdict == "signal"


def test_a_world_shows_the_truth_and_the_interval_mostly_holds_it():
    settings = (
        LAB.defaults.changed({"n": 120, "only": "tree,forest", "seed": s}) for s in range(10)
    )
    runs = [next(each for each in LAB.run(asked) if each.outcome) for asked in settings]
    assert sum(run.outcome.estimate.covers(run.outcome.scores.true) for run in runs) >= 9
    assert all(entry.true >= run.floor for run in runs for entry in run.entries)


def test_the_estimate_is_the_mean_of_the_held_out_mistakes(report, random):
    table = traps.honest(random)
    result = report(table, only="linear,tree")
    held = result["held_out"]
    folds = [[fold["error"], fold["rows"]] for fold in result["folds"]]
    assert np.prod(folds, 1).sum() / 300 == pytest.approx(result["estimate"]["error"])
    assert held["row"] == list(range(1, 301))
    assert held["actual"] == table["y"].tolist()
    wrong = np.array(held["predicted"]) != table["y"]
    assert result["estimate"]["error"] == pytest.approx(wrong.mean())
    assert np.trace(result["confusion"]) == (~wrong).sum()
    assert wrong[np.array(result["worst_rows"]["row"]) - 1].all()
    assert sum(model["folds_won"] for model in result["models"]) == 5


def test_a_rows_own_target_has_no_say_in_its_prediction(report, random):
    table = traps.honest_numbers(random, 60)
    before = report(table)["held_out"]
    own_fold = np.array(before["fold"]) == 1
    after = report(table | {"y": np.where(own_fold, 50 * table["x3"], table["y"])})["held_out"]
    moved = ~np.isclose(before["predicted"], after["predicted"], rtol=1e-5)
    assert (moved == ~own_fold).all()


def test_choosing_among_models_on_noise_is_paid_for(tmp_path):
    tables = (traps.noise(np.random.default_rng(seed), 100) for seed in range(15))
    runs = [estimated(tmp_path, table, only="linear,tree,network", steps=50) for table in tables]
    verdicts = [run.verdict for run in runs]
    assert verdicts.count("signal") <= 1 and "no-signal" in verdicts
    assert np.mean([run.outcome.estimate.error for run in runs]) > 0.47
    assert np.mean([run.best_cv for run in runs]) < 0.45


def test_five_lucky_pairs_of_rows_are_no_signal(tmp_path):
    tables = (traps.noise(np.random.default_rng(seed), 10) for seed in range(25))
    runs = [estimated(tmp_path, table, only="linear") for table in tables]
    assert any(run.outcome.figures["auc"].value >= 0.9 for run in runs)
    assert {run.verdict for run in runs} == {"cannot-tell"}


def test_copies_with_random_labels_show_signal_only_when_spread(report, random):
    table = traps.copies(random, traps.noise(random, 80), 4)
    together, apart = (report(table, only="tree", repeats=how) for how in ("auto", "apart"))
    assert each_has_one_fold(together, table["x1"].tolist())
    assert together["verdict"] in ("no-signal", "cannot-tell")
    assert apart["verdict"] == "suspected-leak"
    assert apart["estimate"]["high"] < together["estimate"]["error"]


def test_patients_stay_in_one_fold_unasked(report, random):
    table, who = traps.patients(random)
    result = report(with_column(table, "patient_id", who))
    assert each_has_one_fold(result, who.tolist())
    assert result["settings"]["group"] == "patient_id"
    assert result["verdict"] != "signal"


def test_a_leak_decides_the_verdict_until_it_is_ignored_or_trusted(report, random):
    table = traps.honest(random)
    table = with_column(table, "paid out", table["y"])
    result = report(table)
    assert result["verdict"] == "suspected-leak"
    assert "--ignore 'paid out'" in result["findings"][0]["message"]
    ignored, trusted = report(table, ignore="paid out"), report(table, trust="paid out")
    assert ignored["verdict"] == trusted["verdict"] == "signal"
    assert trusted["estimate"]["error"] == 0 < ignored["estimate"]["error"]
    assert trusted["estimate"]["high"] > 0


def test_forward_folds_never_test_the_earliest_rows(report, random):
    order = random.permutation(300)
    result = report(with_column(traps.honest(random), "day", traps.days(300)[order]), time="day")
    folds = np.array([fold or 0 for fold in result["held_out"]["fold"]])[order.argsort()]
    assert (folds == np.arange(300) // 50).all()
    assert result["held_out"]["predicted"].count(None) == 50


def test_a_signal_that_no_line_can_find(report, random):
    x = traps.inputs(random, 400)
    result = report(x | {"y": labels(x["x1"] * x["x2"] > 0)}, steps=300, only="linear,network")
    assert (result["verdict"], result["model"]) == ("signal", "network")
    assert by_name(result)["linear"]["fit"]["kind"] == "underfit"


def test_a_few_inputs_among_more_columns_than_rows(report, random):
    x = traps.inputs(random, 60, 200)
    result = report(
        x | {"y": 3 * x["x1"] - 3 * x["x2"] + random.normal(size=60)}, only="linear,lasso"
    )
    assert (result["verdict"], result["model"], kinds(result)) == ("signal", "lasso", {"wide"})
    assert by_name(result)["linear"]["fit"]["kind"] in ("overfit", "underfit")


def test_a_long_categorys_rare_values_get_no_input_of_their_own(random):
    town = np.array([*"ab" * 40, *(f"t{i // 2}" for i in range(60))])
    data = as_dataset(town, random.normal(size=140))
    assert Training.of(data, np.arange(140)).width(for_trees=False) == 3  # a, b and the mean target


def test_a_rare_class_can_be_ranked_though_never_predicted(report, random):
    result = report(traps.honest(random, 1500, strength=1, shift=4.5))
    assert (result["verdict"], kinds(result)) == ("signal", {"imbalance"})
    assert result["gain"]["low"] < 0
    assert result["auc"] > 0.7


def test_heavy_tails_are_named_and_do_not_hide_a_signal(report, random):
    x = traps.inputs(random, 400)
    result = report(x | {"y": np.exp(2 * x["x1"] + random.normal(size=400))})
    assert result["verdict"] == "signal"
    assert "heavy-tails" in kinds(result)


@pytest.mark.parametrize("y", ["aaab", "abababbbac", [0.5, 2, 1, 7], np.arange(10) / 3])
def test_a_handful_of_rows_cannot_tell(report, random, y):
    result = report(traps.inputs(random, len(y)) | {"y": list(y)}, only=(), steps=5)
    assert result["verdict"] == "cannot-tell"
    assert result["estimate"]["low"] < result["estimate"]["high"]


def test_an_optimum_at_the_edge_of_the_grid_is_named(report, random):
    table = traps.honest_numbers(random)
    assert kinds(report(table, lambdas="300,3000")) == {"grid-edge"}
    assert not kinds(report(table, lambdas="0,1,3000"))


def test_a_target_computed_from_the_inputs_is_named(report, random):
    assert kinds(report(traps.honest_numbers(random, spread=0))) == {"formula"}


def test_the_learning_curve_ends_at_the_estimate_and_answers(report, random):
    x = traps.inputs(random, 120, 20)
    hungry = report(x | {"y": sum(x.values()) + random.normal(size=120)})
    sated = report(traps.honest_numbers(random, 1500))
    for result, answer in ((hungry, "helps"), (sated, "little")):
        curve = result["learning_curve"]
        assert curve["more_data"] == answer
        assert (curve["gain"]["high"] < 0.1 * result["estimate"]["error"]) == (answer == "little")
        assert curve["held_out"][-1] == pytest.approx(result["estimate"]["error"], rel=1e-3)
        assert curve["train"][0] < curve["held_out"][0]


def test_a_second_file_is_predicted_by_column_name(tmp_path, random):
    known, fresh = traps.honest_numbers(random, spread=0.3), traps.honest_numbers(random, 50, 0)
    path = traps.write(
        tmp_path / "new.csv", {name: fresh[name] for name in ["x4", "x3", "x2", "x1"]}
    )
    run = LAB.result(data=traps.write(tmp_path / "old.csv", known), predict=path, only="linear")
    result = LAB.as_json(run)
    assert list(run.table()) == list(result["predictions"]) == ["row", "predicted"]
    assert result["predictions"]["predicted"] == pytest.approx(fresh["y"], abs=0.3)
    assert result["predictions_error"] is None


def test_row_numbers_are_the_files_when_rows_are_set_aside(report, random):
    table = traps.honest_numbers(random, 30)
    table["y"][[0, 4]] = np.nan
    assert report(table)["held_out"]["row"][:4] == [2, 3, 4, 6]


def test_a_large_table_gets_findings_first_and_says_what_it_saved(tmp_path, random):
    table = traps.honest_numbers(random, 25_000)
    path = traps.write(tmp_path / "large.csv", with_column(table, "again", table["y"]))
    first, *_, last = LAB.run(LAB.defaults.changed({"data": path, "only": "linear"}))
    assert first.verdict == "suspected-leak"
    assert not first.entries
    assert len(pickle.dumps(first)) < 25_000 * 20
    assert "3 folds" in " ".join(last.notes)
    assert last.curve.held_out[-1] == pytest.approx(last.outcome.estimate.error)


def test_boosted_trees_join_when_asked_even_if_a_fold_has_one_class(report, random):
    result = report(traps.inputs(random, 6) | {"y": list("aaaaab")}, boosted=True, folds=2)
    assert 1 / 6 <= by_name(result)["boosted"]["nested_error"] <= 1 / 2


def test_the_columns_relied_on_are_ranked_with_the_error_without_each(report, random):
    x = traps.inputs(random, 500, 6)
    x["twin"] = x["x3"] + random.normal(size=500) / 100
    table = x | {"y": 3 * x["x1"] + 2 * np.abs(x["x2"]) + x["x3"] + random.normal(size=500) / 2}
    result = report(table, only="linear,boosted")
    first, second, third, *_ = result["reliance"]
    assert (first["column"], second["column"]) == ("x1", "x2")
    for each in (first, second):
        without = report(table, only="linear,boosted", ignore=each["column"])["estimate"]["error"]
        assert each["error_without"] == pytest.approx(without, rel=0.15) and each["is_clear"]
    assert third["column"] in ("x3", "twin") and not third["is_clear"]  # the other stands in
    values, (predictions,) = second["effect"]["values"], np.array(second["effect"]["predictions"]).T
    assert np.corrcoef(np.abs(values), predictions)[0, 1] > 0.95


@pytest.mark.parametrize(
    ("make", "metric"),
    [
        (traps.honest, "error"),
        (traps.honest_numbers, "rmse"),
        (lambda random: traps.honest(random, shift=4), "pr-auc"),
    ],
)
def test_the_headline_suits_the_task(report, random, make, metric):
    result = report(make(random))
    for score in (result["score"], *(model["score"] for model in result["models"])):
        assert score["metric"] == metric and score["low"] < score["value"] < score["high"]


def test_the_metric_decides_the_choice(tmp_path, random):
    x = traps.inputs(random, 600, 2)
    table = x | {"y": np.exp(x["x1"] / 2 + random.normal(size=600))}
    mean, typical = (
        estimated(tmp_path, table, only="linear,log-linear", metric=m) for m in ("rmse", "mae")
    )
    assert (typical.chosen_by.name, typical.outcome.recipe.name) == ("mae", "log-linear")
    assert (
        typical.outcome.scores.score.value < 0.95 * mean.outcome.tested.score(typical.metric).value
    )
    assert typical.outcome.estimate.error > mean.outcome.estimate.error


def test_a_cost_or_the_balanced_error_moves_the_threshold_and_pays(report, random):
    table = traps.honest(random, 2000, shift=4)
    usual, costly, even = (
        report(table, **s) for s in ({}, {"cost": 9}, {"metric": "balanced-error"})
    )
    spent = [
        9 * (each["positives"] - each["caught"]) + each["false_alarms"]
        for each in (usual["threshold"], costly["threshold"])
    ]
    assert spent[1] < 0.7 * spent[0] and 0.04 < costly["threshold"]["value"] < 0.2
    assert even["score"]["value"] < 0.7 * (1 - usual["balanced_accuracy"])
    for result in (costly, even):
        held = result["held_out"]
        limits = np.array(result["threshold"]["by_fold"])[np.array(held["fold"]) - 1]
        assert held["predicted"] == labels(held["chance_yes"] > limits).tolist()
        assert result["estimate"]["error"] == np.mean(held["predicted"] != table["y"])


@pytest.mark.parametrize(
    ("n", "settings", "words"),
    [
        (3, {}, "needs 4 rows"),
        (300, {"folds": "loo"}, "--folds 10"),
        (30, {"n": 31}, "only 30"),
        (30, {"trust": "x9"}, "no column 'x9'"),
        (30, {"predict": "absent.csv"}, "absent.csv"),
    ],
)
def test_bad_input_is_refused_before_any_fitting(tmp_path, random, n, settings, words):
    path = traps.write(tmp_path / "table.csv", traps.honest_numbers(random, n))
    with pytest.raises(InputError, match=words):
        next(LAB.run(LAB.defaults.changed({"data": path, **settings})))


def test_the_baseline_is_not_wrong_every_time_under_leave_one_out(report, random):
    result = report(traps.inputs(random, 16) | {"y": ["a", "b"] * 8}, folds="loo", steps=10)
    assert result["baseline_error"] == by_name(result)["baseline"]["nested_error"] == 0.5
    assert ("lopsided-folds" in kinds(result)) == (result["estimate"]["error"] > 0.6)


def test_only_the_baseline_goes_unjudged(report, random):
    fits = [
        model["fit"] for model in report(traps.honest(random, 100), only="linear,tree")["models"]
    ]
    assert fits[0] is None
    assert all(fits[1:])


@pytest.mark.parametrize("count", [30, 600], ids=["all inputs", "a short list"])
def test_a_wild_target_has_no_say_in_its_own_fold_through_the_lasso(report, random, count):
    table = traps.inputs(random, 60, count)
    table["y"] = 3 * table[f"x{count}"] + random.normal(size=60)
    calm, wild = (
        report(table | {"y": np.append(y, table["y"][1:])}, only="lasso") for y in (0, 1e4)
    )
    assert calm["model"] == "lasso"
    assert calm["estimate"]["error"] < 0.3 * calm["baseline_error"]
    said = [np.array(each["held_out"]["predicted"]) for each in (calm, wild)]
    together = np.array(calm["held_out"]["fold"]) == calm["held_out"]["fold"][0]
    assert said[1][together] == pytest.approx(said[0][together])
