import numpy as np
import pytest

from engine import InputError, run_lab
from engine.data.worlds import WORLDS
from engine.labs.common.sample import draw_sample
from engine.labs.select import LAB
from engine.labs.select.diagrams import TEST, TRAIN, gallery
from engine.labs.select.search import affordable


def write(path, y, extra=None):
    X = WORLDS["xor"].sample(len(y), 0).X
    extra = np.arange(len(y)) // 10 if extra is None else extra
    rows = (f"{a},{b},p{who},{label}" for (a, b), who, label in zip(X, extra, y, strict=True))
    path.write_text("\n".join(["a,b,who,y", *rows]))
    return str(path)


def test_on_noise_the_best_score_is_optimistic_and_the_nested_one_is_not():
    runs = [run_lab("select", noise=0.5, steps=50, seed=seed) for seed in range(40)]
    assert np.mean([run["best_cv_error"] for run in runs]) < 0.43
    assert np.mean([run["nested_error"] for run in runs]) == pytest.approx(0.5, abs=0.045)
    assert [run["true_error"] for run in runs] == pytest.approx([0.5] * 40)


@pytest.mark.parametrize("axis", ["steps", "hidden", "degree", "leaf"])
def test_the_choices_are_cells_of_the_map(axis):
    result = run_lab("select", axis=axis, steps=50, rule="one-se")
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
    settings = {"data": write(tmp_path / "a.csv", y), "group": "who", "steps": 100, "open": True}
    sealed = draw_sample(LAB.defaults.changed(settings), None, None).validation.row_numbers
    before = run_lab("select", **settings)
    y[sealed] ^= 1
    after = run_lab("select", **settings | {"data": write(tmp_path / "b.csv", y)})
    scores = [result.pop("test")["score"]["error"] for result in (before, after)]
    assert scores[0] == pytest.approx(1 - scores[1])
    assert before | {"settings": None} == after | {"settings": None}


def test_a_look_opens_the_test_set_for_those_settings_only_and_stays_counted():
    def seal(**settings):
        return LAB.result(axis="leaf", **settings).seal

    first = seal()
    assert (first.score, first.looks) == (None, 0)
    looks = (first.stamp,)
    assert seal(looks=looks).score == seal(open=True).score is not None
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
    nested = diagrams["Nested"]
    assert (nested.roles.any(0) == [letter == "i" for letter in nested.key]).all()


def test_a_small_class_and_too_few_groups_are_named(tmp_path):
    path = write(tmp_path / "a.csv", ["rare"] * 3 + ["yes", "no"] * 18 + ["no"])
    assert any("'rare'" in note for note in run_lab("select", data=path, axis="leaf")["notes"])
    with pytest.raises(InputError, match=r"groups \(3\) for 5 folds.*after sealing 10 rows"):
        run_lab("select", data=path, group="who")


def test_the_nested_error_on_real_data_is_near_the_published_one(real_data):
    result = run_lab("select", data=str(real_data / "tables/Heart.csv"), axis="degree")
    assert result["estimate"]["low"] < 0.168 < result["estimate"]["high"] < 0.3


@pytest.mark.parametrize("axis", ["steps", "hidden", "degree"])
def test_the_penalty_and_the_scaling_reach_every_learner_with_weights(axis):
    settings = LAB.defaults.changed({"axis": axis, "penalty": "l1", "no_scale": True})
    candidates, _ = settings.changed(settings.suited()).grid("classification")
    assert {(each.learner.penalty, each.learner.scale) for each in candidates} == {("l1", False)}


def test_a_tree_refuses_a_penalty_and_the_axis_key_passes_over_it():
    with pytest.raises(InputError, match=r"no weights.*--penalty"):
        run_lab("select", axis="leaf", penalty="l1")
    assert "leaf" not in LAB.result(view="folds", penalty="l1").stops["axis"]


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
