from itertools import islice

import numpy as np
import pytest

from engine import InputError, run_lab
from engine.data.worlds import WORLDS
from engine.labs.common.sample import draw_sample
from engine.labs.select import LAB, luck
from engine.labs.select.diagrams import TEST, TRAIN, gallery
from engine.labs.select.search import affordable


def write(path, y, extra=None):
    X = WORLDS["xor"].sample(len(y), 0).X
    extra = np.arange(len(y)) // 10 if extra is None else extra
    rows = (f"{a},{b},p{who},{label}" for (a, b), who, label in zip(X, extra, y, strict=True))
    path.write_text("\n".join(["a,b,who,y", *rows]))
    return str(path)


def test_on_noise_the_best_score_is_optimistic_and_the_nested_one_is_not():
    runs = [run_lab("select", view="map", noise=0.5, steps=50, seed=seed) for seed in range(40)]
    assert np.mean([run["best_cv_error"] for run in runs]) < 0.43
    assert np.mean([run["nested_error"] for run in runs]) == pytest.approx(0.5, abs=0.045)
    assert [run["true_error"] for run in runs] == pytest.approx([0.5] * 40)


@pytest.mark.parametrize("axis", ["steps", "hidden", "degree", "leaf"])
def test_the_choices_are_cells_of_the_map(axis):
    result = run_lab("select", view="map", axis=axis, steps=50, rule="one-se")
    grid, best, simple = result["map"], result["minimum"], result["one_se"]
    row, column = grid[axis].index(best[axis]), grid["lambda"].index(best["lambda"])
    losses = np.array(grid["cv_loss"])
    assert losses[row, column] == pytest.approx(losses.min())
    assert np.min(grid["cv_error"]) == pytest.approx(result["best_cv_error"])
    at = grid[axis].index(simple[axis]), grid["lambda"].index(simple["lambda"])
    assert losses[at] <= losses.min() + grid["loss_standard_error"][row][column] + 1e-9
    assert result["choice"] == simple


def test_changing_the_sealed_labels_changes_nothing_but_their_score(tmp_path):
    y = WORLDS["xor"].sample(80, 0).y
    settings = {"data": write(tmp_path / "a.csv", y), "group": "who", "steps": 20, "open": True}
    settings["samples"] = 5
    sealed = draw_sample(LAB.defaults.changed(settings), None, None).validation.row_numbers
    before = run_lab("select", **settings)
    y[sealed] ^= 1
    after = run_lab("select", **settings | {"data": write(tmp_path / "b.csv", y)})
    scores = [result.pop("test")["score"]["error"] for result in (before, after)]
    assert scores[0] == pytest.approx(1 - scores[1])
    assert before | {"settings": None} == after | {"settings": None}


def test_a_look_opens_the_test_set_for_those_settings_only_and_stays_counted():
    def seal(**settings):
        return LAB.result(axis="leaf", **{"view": "test"} | settings).seal

    first = seal()
    assert (first.score, first.looks) == (None, 0)
    looks = (first.stamp,)
    assert seal(looks=looks).score == seal(open=True).score is not None
    assert seal(looks=looks, view="luck", samples=2).score == seal(open=True).score
    turned = seal(looks=looks, n=30)
    assert (turned.score, turned.looks) == (None, 1)
    assert seal(looks=(*looks, turned.stamp), n=30).looks == 2
    assert seal(looks=looks, seed=1).looks == 0  # another seed draws another test set


def test_each_leak_finds_a_signal_in_noise_and_the_right_way_does_not():
    found = run_lab("select", view="leaks", samples=100)["leaks"].values()
    assert [leak["wrong"]["mean"] for leak in found] == pytest.approx([0.33, 0.09, 0.1], abs=0.03)
    assert [leak["right"]["mean"] for leak in found] == pytest.approx([0.5] * 3, abs=0.035)


def test_the_diagrams_show_what_the_splitters_do():
    diagrams = {diagram.name.split(":")[0]: diagram for diagram in gallery(0)}
    for name in ("Grouped", "Forward"):
        key = np.array([*diagrams[name].key])
        for roles in diagrams[name].roles:
            assert set(key[roles == TRAIN]).isdisjoint(key[roles == TEST])
    # The first of four outer folds sits out, and each other row is held out once.
    nested = diagrams["Nested"].roles
    assert not nested[:, :5].any() and ((nested[:, 5:] == TEST).sum(0) == 1).all()


def test_a_small_class_and_too_few_groups_are_named(tmp_path):
    path = write(tmp_path / "a.csv", ["rare"] * 3 + ["yes", "no"] * 18 + ["no"])
    assert any("'rare'" in note for note in run_lab("select", data=path, view="folds")["notes"])
    with pytest.raises(InputError, match=r"groups \(3\) for 5 folds.*after sealing 10 rows"):
        run_lab("select", data=path, group="who")


def test_the_nested_error_on_real_data_is_near_the_published_one(real_data):
    result = run_lab("select", data=str(real_data / "tables/Heart.csv"), view="map", axis="degree")
    assert result["estimate"]["low"] < 0.168 < result["estimate"]["high"] < 0.3


@pytest.mark.parametrize("axis", ["steps", "hidden", "degree"])
def test_the_penalty_and_the_scaling_reach_every_learner_with_weights(axis):
    settings = LAB.defaults.changed({"axis": axis, "penalty": "l1", "no_scale": True})
    candidates, _ = settings.changed(settings.suited()).grid("classification")
    assert {(each.learner.penalty, each.learner.scale) for each in candidates} == {("l1", False)}


def test_a_tree_refuses_a_penalty_and_the_model_key_passes_over_it():
    with pytest.raises(InputError, match=r"no weights.*--penalty"):
        run_lab("select", axis="leaf", penalty="l1")
    assert "tree" not in LAB.result(view="folds", penalty="l1").stops["model"]


def test_the_leaks_say_that_they_do_not_use_the_file(tmp_path):
    path = write(tmp_path / "mine.csv", ["yes", "no"] * 20)
    assert "mine.csv" in run_lab("select", data=path, view="leaks", samples=2)["notes"][0]
    assert not run_lab("select", view="leaks", samples=2)["notes"]


def test_too_large_an_n_is_refused_without_naming_options_that_the_lab_lacks(tmp_path):
    with pytest.raises(InputError, match="Use a smaller --n, or more rows"):
        run_lab("select", data=write(tmp_path / "a.csv", ["yes", "no"] * 20), n=35)


def test_many_classes_get_fewer_rows_by_default():
    bits, vowels = (WORLDS[name].sample(10, 0) for name in ("bits", "vowels"))
    assert affordable(bits) == 20_000 > affordable(vowels) >= 4000


def test_over_many_samples_the_lowest_error_is_too_low_and_the_nested_one_is_not():
    """Seeds share no sample, so a few stand for all: their samples are pooled."""
    runs = [LAB.result(seed=seed, samples=40) for seed in range(3)]
    lowest, nested = (
        np.concatenate([run.estimates(name).misses for run in runs])
        for name in ("lowest", "nested")
    )
    usual = next(LAB.run(LAB.defaults)).settings.samples
    assert lowest.mean() < -3.5 * lowest.std() / usual**0.5  # so that one default run shows it
    assert -0.01 < nested.mean() < 0.035


def test_on_a_file_of_noise_the_rows_that_had_no_say_expose_the_lowest_error(tmp_path):
    def averages(seed):
        y = np.random.default_rng(seed).integers(2, size=80)
        found = run_lab("select", data=write(tmp_path / f"{seed}.csv", y), steps=50, samples=10)
        return [np.mean(found["each_sample"][name]) for name in names]

    names = ("best_cv_error", "nested_error", "true_error")
    lowest, nested, other_rows = np.mean([averages(seed) for seed in range(8)], axis=0)
    assert lowest < other_rows - 0.05 and nested == pytest.approx(other_rows, abs=0.04)


@pytest.mark.parametrize("side", ["group", "time"])
def test_a_files_samples_keep_groups_apart_and_time_in_order(tmp_path, side):
    path = tmp_path / "a.csv"
    path.write_text("\n".join(["x,who,y", *(f"{i % 7},{i // 3},{i % 2}" for i in range(90))]))
    data = LAB.defaults.changed({"data": str(path), side: "who"}).load()
    draws = list(islice(luck._from_file(data, 10, seed=0), 10))
    assert len(draws) == 10
    for rows, judges, _ in draws:
        assert set(rows.row_numbers // 3).isdisjoint(judges.row_numbers // 3)
        assert side == "group" or rows.row_numbers.max() < judges.row_numbers.min()


def test_a_file_too_small_to_repeat_on_still_gets_its_own_search(tmp_path):
    path = write(tmp_path / "a.csv", ["yes", "no"] * 20)  # four people, of whom one is sealed
    result = run_lab("select", data=path, group="who", folds=3, steps=5)
    assert "too few" in result["notes"][-1] and result["nested_error"] is not None
    assert result["each_sample"]["true_error"] == []


def test_the_model_decides_over_an_axis_that_it_lacks_and_says_so():
    run = LAB.result(view="map", model="linear", axis="leaf")
    assert run.settings.axis == "degree" and "--axis leaf" in run.notes[0]
