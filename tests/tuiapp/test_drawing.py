from xml.etree import ElementTree

import numpy as np
import pyte
from hypothesis import given
from hypothesis import strategies as st
from rich.color import ColorSystem

from tuiapp.drawing.ascii import to_ascii
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.inks import Look
from tuiapp.drawing.svg import svg
from tuiapp.drawing.text import Span, fit, measure, plain, wrap
from tuiapp.views.common.view import Scene
from tuiapp.widgets.patch import patch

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


screens = st.lists(
    st.lists(st.builds(Span, texts, st.sampled_from(["", "bold", "train", "shade3"])), max_size=3),
    min_size=3,
    max_size=3,
).map(lambda lines: [fit(line, 24) for line in lines])


@given(screens, screens, st.sampled_from([Look(), Look(colours=16)]))
def test_a_patch_leaves_the_terminal_as_a_fresh_drawing_would(old, new, look):
    def shown(*frames):
        screen = pyte.Screen(25, 3)
        for before, after in zip([[[]] * 3, *frames], frames, strict=False):
            pyte.Stream(screen).feed(patch(before, after, look, ColorSystem.TRUECOLOR))
        cells = (screen.buffer[y][x] for y in range(3) for x in range(24))
        return [(c.data, c.bg, c.data.strip() and (c.fg, c.bold)) for c in cells]

    assert shown(old, new) == shown(new)


def test_plain_text_does_not_take_the_colour_of_what_came_before():
    screen, line = pyte.Screen(4, 1), [Span("a", "train"), Span(" b")]
    pyte.Stream(screen).feed(patch([[]], [line], Look(colours=16), ColorSystem.STANDARD))
    assert [screen.buffer[0][x].fg for x in (0, 2)] == ["cyan", "default"]


@given(texts)
def test_svg_is_well_formed_and_keeps_text_as_text(text):
    drawn = "".join(ElementTree.fromstring(svg([text, "⣿█▀"])).itertext())
    assert drawn.strip() == plain(text).strip()
