import re

import numpy as np
import pytest

from engine.data.worlds import flipped
from engine.labs.tree import LAB
from engine.models.tree.rules import predict_by_rules
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import plain, spans
from tuiapp.printout import as_text
from tuiapp.views.tree import VIEW, rules, shape


def test_the_tree_grows_a_split_at_a_time_beside_its_gains(opened):
    user = opened("tree", data="playtennis", algorithm="id3")
    assert "1 node, 1 leaf" in user.text
    user.go(step=2)
    text = user.text
    assert "Gains at Outlook = Sunny" in text
    assert "0.9710" in text
    assert "Humidity = High: No" in text
    assert "Wind = Weak" not in text


def test_a_cut_shows_the_errors_that_decided_it(opened):
    user = opened("tree")
    user.go(step=len(user.run.history.splits) + 1)
    cut, text = user.run.history.cuts[0], user.text
    assert f"{cut.before:.2f}" in text
    assert f"{cut.after:.2f}" in text
    assert "at confidence 0.25" in text


def test_enter_collapses_a_branch_and_the_arrows_pass_over_it(opened):
    user = opened("tree", data="playtennis")
    user.press("end")
    user.press("down")
    user.press("enter")
    assert "Humidity = High" not in user.text
    user.press("down")
    assert "The leaf at Outlook = Overcast" in user.text


def test_the_other_pages_show_rules_and_a_rows_path(opened):
    user = opened("tree", data="playtennis")
    user.press("2")
    assert "if Outlook = Overcast then Yes" in user.text
    user.press("3")
    user.press(*["down"] * 5)
    text = user.text
    assert "Wind = Strong: No" in text
    assert "for row 6? Its path ends at No" in text


@pytest.mark.parametrize("size", [(60, 18), (160, 48)])
@pytest.mark.parametrize(
    "settings",
    [{}, {"data": "vowels", "n": 30, "algorithm": "id3", "pruning": "reduced-error"}],
    ids=str,
)
def test_every_step_can_be_drawn_with_a_selection_and_folds(opened, size, settings):
    user = opened("tree", size=size, folds=2, **settings)
    seen = set()
    for step in range(0, user.run.history.last + 1, 4):
        seen.add(user.go(step=step))
        user.press("down" if step % 3 else "up", "enter")
    assert len(seen) == user.run.history.last // 4 + 1


def test_the_regions_grow_with_the_cursor_and_show_the_trees_own_answers(opened):
    def painted():
        chart = user.panes[0].picture.lines
        inks = ([s.ink for s in spans(line) for _ in s.text] for line in chart)
        return {
            chart.point_at(column, row): int(found[1])
            for row, line in enumerate(inks)
            for column, ink in enumerate(line)
            if (found := re.search(r"(?:tint|wash)(\d)", ink))
        }

    user = opened("tree", data="circle", at="Regions", folds=2)
    assert len(set(painted().values())) == 1
    assert "true boundary" in user.press("end") and "flipped" in user.text
    assert f"true {user.run.curves.true[-1]:.3f}" in user.text
    cells = painted()
    assert user.run.tree.answer(np.array([*cells])).argmax(1).tolist() == [*cells.values()]


def test_the_depth_key_limits_the_tree_and_an_edit_reaches_it(opened):
    user = opened("tree", data="circle", algorithm="id3", depth=3, folds=2, at="Edit")
    user.press("d")
    assert user.run.results()["depth"] == 2 and "depth 2" in user.press("1")
    user.press("5", "+")
    assert user.run.tree.counts[0].sum() == user.run.settings.n + 1


def test_the_flipped_examples_are_marked_and_counted(opened):
    user = opened("tree", at="Examples", algorithm="id3", n=60, folds=2)
    noisy, lines = (
        flipped(user.run.sample.world, user.run.sample.train),
        user.panes[0].picture.lines,
    )
    assert [plain(line)[0] == "!" for line in lines] == noisy[: len(lines)].tolist()
    learned = int(re.search(rf"(\d+) of {noisy.sum()} learned", user.text)[1])
    user.go(example=noisy.argmax())
    assert learned > noisy.sum() / 2 and "flipped that label" in user.sentence
    assert " 0 of " in user.change(algorithm="c4.5", lam=2, n=240)


def test_thresholds_are_short_on_the_screen_and_exact_in_json():
    run = LAB.result(data="circle", algorithm="id3", lam=1, folds=2)
    assert not re.search(r"[<>]=? -?\d\.\d{6}", as_text("tree", run))
    assert re.search(r"<= -?\d\.\d{10}", str(run.results()["rules"]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("lam", [0, 1])
def test_the_rules_sentence_counts_and_scores_both_lists(lam, seed):
    run = LAB.result(data="circle", algorithm="id3", n=80, lam=lam, seed=seed, folds=2)
    text, found = plain(rules.sentence(VIEW.result_scene(run, Look()))), run.results()
    lists, world = (found["rules"], found["rule_list"]["rules"][:-1]), run.sample.world
    sizes = [sum(len(rule["conditions"]) for rule in each) for each in reversed(lists)]
    answers = (
        predict_by_rules(run.rule_list, world.population.X),
        run.tree.answer(world.population.X),
    )
    said = [*map(float, re.findall(r"\d[\d.]*", text))]
    assert said == pytest.approx([*sizes, *map(world.true_error, answers)], abs=0.00051)


def test_each_leaf_of_the_shape_is_as_wide_as_its_cases():
    run = LAB.result(data="playtennis")
    foot = shape.final(VIEW.result_scene(run, Look(), 139, 16)).lines[-1]
    leaves = [(len(span.text) + 1, int(span.ink[-1])) for span in spans(foot) if span.ink]
    assert leaves == [(10 * rule.coverage, rule.label) for rule in run.rules]
