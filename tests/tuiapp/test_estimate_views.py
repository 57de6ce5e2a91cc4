"""What the coin, estimate and select labs say on screen."""

import pytest


def result(user, keys=""):
    return user.press(*keys, "end")


def test_the_coin_shows_its_trace_its_average_and_where_the_slide_is_wrong(opened):
    text = result(opened("coin"))
    assert text.count("✗") == 4
    assert "e/m = 4/4 = 1" in text
    assert "average 0.5" in text
    assert "slide is wrong" in text
    assert "too high by 0.0212" in result(opened("coin", flips="HTHTH", p=0.7), "2")


def test_a_long_sequence_keeps_its_own_count_of_heads_in_sight(opened):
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
def test_each_digit_computes_and_answers_its_own_question(opened, key, words):
    text = result(opened("estimate", model="tree", samples=60), key)
    assert words in " ".join(text.split())
    assert "…" not in text


def test_the_map_marks_the_minimum_and_shows_every_level(opened):
    text = result(opened("select", axis="leaf"))
    assert text.count("◆") == 2  # the cell and the legend
    assert all(f" {level} " in text for level in (32, 16, 8, 5, 3, 2, 1))


def test_a_key_opens_the_test_set_and_the_screen_counts_the_looks(opened):
    user = opened("select", axis="leaf")
    sealed = result(user, ["enter"])
    assert "Sealed" in sealed and "0 looks" in sealed and "Test set " not in sealed
    assert "First look" in result(user, ["enter"] * 2)  # the same score again is no new look
    resealed = result(user, "N")
    assert "Sealed" in resealed and "1 look" in resealed
    assert "Look 2" in result(user, ["enter"])
    assert "2 looks" in result(user, "1")


@pytest.mark.parametrize("sides", [["group"], ["time"], ["group", "time"]])
def test_a_panel_of_people_over_days_has_every_page(opened, tmp_path, sides):
    rows = (f"{row % 7},p{row % 12},{row // 12},{'ab'[row % 7 > 3]}" for row in range(120))
    (path := tmp_path / "panel.csv").write_text("\n".join(["x,group,time,y", *rows]))
    user = opened("select", data=str(path), axis="leaf", **{side: side for side in sides})
    assert "Nested, it is" in " ".join(result(user).split())
    assert ("forward in time" if "time" in sides else "by group") in result(user, "2")
    assert "First look" in result(user, ["enter"] * 2)


def test_the_axis_key_passes_over_trees_when_the_target_is_a_number(opened):
    assert "axis steps" in result(opened("select", data="sine", steps=20), "A")
