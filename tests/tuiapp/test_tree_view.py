import pytest

from tests.tuiapp.sessions import opened, screen


def tree(size=(80, 24), **settings):
    session = opened("tree", **settings)
    session.size = size
    return session


def test_the_tree_grows_a_split_at_a_time_beside_its_gains():
    session = tree(data="playtennis", algorithm="id3")
    assert "1 node, 1 leaf" in screen(session)
    session.step(2)
    text = screen(session)
    assert "Gains at Outlook = Sunny" in text
    assert "0.9710" in text
    assert "Humidity = High: No" in text
    assert "Wind = Weak" not in text


def test_the_sentence_names_the_smaller_tree_that_beats_an_overfit_one():
    session = tree(lam=0)
    session.step(10**6)
    verdict = session.run.curves.verdicts[-1]
    size = session.run.curves.size[verdict.rival]
    assert size < session.run.curves.size[-1]
    assert f"Overfit: the {size}-node tree is worse in training" in screen(session)


def test_a_cut_shows_the_errors_that_decided_it():
    session = tree()
    session.step(len(session.run.history.splits) + 1)
    cut, text = session.run.history.cuts[0], screen(session)
    assert f"{cut.before:.2f}" in text
    assert f"{cut.after:.2f}" in text
    assert "at confidence 0.25" in text


def test_enter_collapses_a_branch_and_the_arrows_pass_over_it():
    session = tree(data="playtennis")
    session.step(10**6)
    session.scroll(session.focused, 1, 0, 0)
    session.mark()
    assert "Humidity = High" not in screen(session)
    session.scroll(session.focused, 1, 0, 0)
    assert "The leaf at Outlook = Overcast" in screen(session)


def test_the_other_pages_show_rules_and_a_rows_path():
    session = tree(data="playtennis")
    session.open_page(1)
    assert "if Outlook = Overcast then Yes" in screen(session)
    session.open_page(2)
    session.scroll(session.focused, 5, 0, 0)
    text = screen(session)
    assert "Wind = Strong: No" in text
    assert "For row 6 the tree says No" in text


@pytest.mark.parametrize("size", [(60, 18), (160, 48)])
@pytest.mark.parametrize(
    "settings",
    [{}, {"data": "vowels", "n": 30, "algorithm": "id3", "pruning": "reduced-error"}],
    ids=str,
)
def test_every_step_can_be_drawn_with_a_selection_and_folds(size, settings):
    session = tree(size, folds=2, **settings)
    seen = set()
    for step in range(session.run.history.last + 1):
        seen.add(screen(session))
        session.scroll(session.focused, 3 if step % 3 else -4, 0, 0)
        session.mark()
        session.step(1)
    assert len(seen) == session.run.history.last + 1
