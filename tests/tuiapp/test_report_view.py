import numpy as np
import pytest

from engine.labs.report import LAB
from tests.engine import traps
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import measure, plain
from tuiapp.layout import lay_out
from tuiapp.printout import as_text
from tuiapp.session import Session


def opened(tmp_path, columns, **changes):
    path = traps.write(tmp_path / "table.csv", columns)
    return Session("report", LAB.defaults.changed({"data": path, "steps": 20} | changes), Look())


def screen(session):
    return "\n".join(map(plain, lay_out(session)[0]))


@pytest.fixture
def leaky():
    table = traps.honest(np.random.default_rng(0), 100)
    return traps.with_column(table, "after", table["y"])


def test_text_opens_with_one_sentence_that_holds_the_whole_answer():
    run = LAB.result(steps=300)
    opening = as_text("report", run).split("\n\n")[0].replace("\n", " ")
    assert ". " not in opening
    assert opening.endswith("real signal.")
    for figure in (*run.outcome.estimate, run.baseline_error):
        assert f"{figure:.1%}" in opening


@pytest.mark.parametrize(("key", "setting"), [("i", "ignore"), ("t", "trust")])
def test_one_key_deals_with_a_suspected_column(tmp_path, leaky, key, setting):
    session = opened(tmp_path, leaky)
    session.receive(LAB.finish(session.settings))
    assert "! leak: 'after'" in screen(session)
    assert "i fix leak" in screen(session)
    session.press(key)
    assert getattr(session.settings, setting) == ("after",)
    session.receive(LAB.finish(session.settings))
    assert "leak" not in screen(session)


@pytest.mark.parametrize("make", [traps.honest, traps.honest_numbers])
def test_every_page_draws_at_every_stage_of_a_run(tmp_path, make):
    table = traps.with_column(make(np.random.default_rng(0), 40), "day", traps.days(40))
    session = opened(tmp_path, table, time="day", predict=str(tmp_path / "table.csv"))
    stages = {
        (len(run.entries), bool(run.outcome), bool(run.new_rows), bool(run.curve)): run
        for run in LAB.run(session.settings)
    }
    for run in stages.values():
        session.receive(run)
        for page in range(len(session.pages)):
            session.open_page(page)
            for session.size in ((60, 18), (160, 48)):
                assert {measure(line) for line in lay_out(session)[0]} == {session.size[0]}
    assert "refitted on all 40 rows, predicts 40 more" in screen(session)
