import pytest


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
    assert "For row 6 the tree says No" in text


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
