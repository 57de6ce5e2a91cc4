"""What the coin, estimate and select labs say on screen."""

import pytest

from tests.tuiapp.sessions import opened, press, screen


def result(session, keys=""):
    press(session, keys)
    session.jump(to_end=True)
    return screen(session)


def test_the_coin_shows_its_trace_its_average_and_where_the_slide_is_wrong():
    text = result(opened("coin"))
    assert text.count("✗") == 4
    assert "e/m = 4/4 = 1" in text
    assert "average 0.5" in text
    assert "slide is wrong" in text
    assert "too high by 0.0212" in result(opened("coin", flips="HTHTH", p=0.7), "2")


def test_a_long_sequence_keeps_its_own_count_of_heads_in_sight():
    assert "▸ 300" in result(opened("coin", flips="HHT" * 150))


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("1", "optimistic"),
        ("2", "At the first rise"),
        ("3", "How to divide 60 rows?"),
        ("4", "the lowest true error falls by"),
        ("5", "noise is divided by"),
        ("6", "Test, scored once"),
    ],
)
def test_each_digit_computes_and_answers_its_own_question(key, words):
    text = result(opened("estimate", model="tree", samples=60), key)
    assert words in " ".join(text.split())
    assert "…" not in text


def test_the_map_marks_the_minimum_and_shows_every_level():
    text = result(opened("select", axis="leaf"))
    assert text.count("◆") == 2  # the cell and the legend
    assert all(f" {level} " in text for level in (32, 16, 8, 5, 3, 2, 1))


def test_a_key_opens_the_test_set_and_the_screen_counts_the_looks():
    session = opened("select", axis="leaf")
    sealed = result(session, "t")
    assert "Sealed" in sealed and "0 looks" in sealed and "Test set " not in sealed
    assert "First look" in result(session, "tt")  # the same score again is no new look
    resealed = result(session, "N")
    assert "Sealed" in resealed and "1 look" in resealed
    assert "Look 2" in result(session, "t")
    assert "2 looks" in result(session, "1")


@pytest.mark.parametrize("sides", [["group"], ["time"], ["group", "time"]])
def test_a_panel_of_people_over_days_has_every_page(tmp_path, sides):
    rows = (f"{row % 7},p{row % 12},{row // 12},{'ab'[row % 7 > 3]}" for row in range(120))
    (path := tmp_path / "panel.csv").write_text("\n".join(["x,group,time,y", *rows]))
    session = opened("select", data=str(path), axis="leaf", **{side: side for side in sides})
    assert "Nested, it is" in " ".join(result(session).split())
    assert ("forward in time" if "time" in sides else "by group") in result(session, "2")
    assert "First look" in result(session, "tt")


def test_the_axis_key_passes_over_trees_when_the_target_is_a_number():
    assert "axis steps" in result(opened("select", data="sine", steps=20), "A")
