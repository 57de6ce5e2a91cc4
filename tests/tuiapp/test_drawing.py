from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pyte
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tuiapp.drawing.ascii import to_ascii
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.svg import svg
from tuiapp.drawing.text import Span, fit, measure, plain, wrap
from tuiapp.driver import without_repeated_colours
from tuiapp.views.common.histograms import Histogram, misses_histograms
from tuiapp.views.common.view import Scene

texts = st.text("ab λ重é\x1b\n[/]<&", max_size=30)
ROOM = Scene(None, None, {}, width=44, height=13)


@given(texts, st.integers(0, 20), st.sampled_from("<^>"))
def test_fit_gives_exactly_the_width_and_no_control_character(text, width, align):
    line = fit([text, Span(text, "bold")], width, align)
    assert measure(line) == len(to_ascii(plain(line))) == width
    assert plain(line).isprintable()


@given(texts, st.integers(2, 20))
def test_wrap_stays_within_the_width_and_loses_nothing(text, width):
    lines = wrap(text, width)
    assert max(map(measure, lines)) <= width
    assert plain(lines).replace(" ", "") == plain(text).replace(" ", "")


@given(
    st.lists(st.tuples(st.floats(), st.floats()), max_size=8),
    st.sampled_from(["line", "points", "bars"]),
    st.booleans(),
    st.none() | st.floats(),
)
@example([(1e79, 0), (1e-250, 0)], "line", True, None)
def test_no_value_can_break_a_chart(points, kind, log, limit):
    x, y = np.reshape(points, (-1, 2)).T
    rules = [Rule("rule", x=limit), Rule("rule", y=limit)]
    lines = chart(ROOM, [Series(x, y, style=kind)], Axis(log=log), Axis(high=limit), rules)
    assert [measure(line) for line in lines] == [ROOM.width] * ROOM.height


def test_a_point_is_drawn_level_with_its_tick():
    point = Series([5], [0.4], marker="@", style="points")
    rows = list(map(plain, chart(ROOM, [point], Axis("x", 0, 10), Axis("y", 0, 1))))
    (row,) = (row for row in rows if "@" in row)
    assert row.startswith("0.4┤") and rows[-1][row.index("@")] in "5 "


def test_a_curve_is_not_drawn_where_it_has_left_the_chart():
    curve = Series(range(9), [0.5, 0.5, 9, 9, np.nan, 1e9, 9, 0.5, 0.5])
    top = plain(chart(ROOM, [curve], Axis(), Axis("", 0, 1))[0])
    assert not top[18:30].strip() and top[4:].strip()


pieces = st.tuples(
    st.sampled_from(["", "1;", "1;4;"]),
    st.sampled_from(["38;2;1;2;3;48;2;9;9;9", "38;5;24;48;2;9;9;9", "38;2;1;2;3;48;5;7", "31"]),
    st.sampled_from(["a", " ", "bc"]),
    st.sampled_from(["", "", "x", "\x1b[1;3H"]),
).map(lambda piece: "\x1b[{}{}m{}\x1b[0m{}".format(*piece))


@given(st.lists(pieces, max_size=8).map("".join))
def test_leaving_out_repeated_colours_changes_nothing_that_is_seen(frame):
    def shown(codes):
        screen = pyte.Screen(30, 1)
        pyte.Stream(screen).feed(codes + "z")
        return [screen.buffer[0][x] for x in range(30)]

    shorter = without_repeated_colours(frame)
    assert shown(shorter) == shown(frame) and len(shorter) <= len(frame)


@given(texts)
def test_svg_is_well_formed_and_keeps_text_as_text(text):
    drawn = "".join(ElementTree.fromstring(svg([text, "⣿█▀"])).itertext())
    assert drawn.strip() == plain(text).strip()


def test_a_curve_that_comes_from_far_above_enters_where_it_crosses_the_edge():
    curve = Series([0, 9, 10], [9, 0, 0])  # it reaches 1 at x = 8
    rows = [plain(row)[4:] for row in chart(ROOM, [curve], Axis("", 0, 10), Axis("", 0, 1))[:-2]]
    assert rows[0].strip() and not "".join(row[:30] for row in rows).strip()


@given(st.floats(-50, 50), st.floats(0.001, 9), st.integers(6, 30))
def test_an_axis_around_values_is_filled_by_them_and_has_a_scale(low, span, height):
    ends = Series([0, 1], [low, low + span], marker="@", style="points")
    lines = chart(replace(ROOM, height=height), [ends], Axis(), Axis.around("", ends.y))
    top, bottom = (row for row, line in enumerate(lines) if "@" in plain(line))
    assert bottom - top >= 0.7 * (height - 3) and plain(lines).count("┤") >= 2


@pytest.mark.parametrize("width", [40, 61, 78, 158])
def test_histograms_keep_their_bars_apart_and_the_truth_in_sight(width):
    misses = np.random.default_rng(0).normal([[0], [-0.1]], 0.05, (2, 500))
    each = [Histogram([], values, "train") for values in misses]
    room = replace(ROOM, width=width, height=12)
    rows = list(map(plain, misses_histograms(room, each, misses, "", margin=0)))
    truth = rows[0].index("┊")
    assert all(row[truth] in "┊▲" for row in rows[:-2])
    assert len(rows[3][1:].split()) >= 4  # bars on the lowest line, with gaps between
    assert abs(rows[4].index("▲") - truth) <= 1 < truth - rows[9].index("▲")


def test_ascii_spells_out_pi_in_the_same_width():
    assert to_ascii("y = sin(πx)") == "y=sin(pi*x)"


def test_a_level_s_label_stands_clear_of_the_axis_s():
    lines = chart(ROOM, [], Axis("x", 0, 1), Axis("estimate", 0, 1), [Rule("exact", y=1)])
    assert "estimate╌╌╌╌exact" in plain(lines[0])
