"""A page's charts, tables and paragraphs are real ones, made from what the terminal draws."""

import re
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.inks import THEMES, Look
from tuiapp.drawing.markup import blocks
from tuiapp.drawing.table import table
from tuiapp.drawing.text import inked, paragraphs

LOOK = Look(theme="light")
ROOM = SimpleNamespace(width=60, height=18, look=LOOK)
NASTY = "<img src=x onerror=\"a('&')\">"


def parsed(lines):
    return [ElementTree.fromstring(block) for block in blocks(lines, 60, LOOK)]


def test_a_curve_runs_through_its_points_and_breaks_at_a_gap():
    series = Series([0, 1, 2, 3, 4], [0, 10, np.nan, 5, 5], "train")
    (picture,) = parsed(chart(ROOM, [series], Axis("x"), Axis("y")))
    plot = picture.find("g/svg")
    path = plot.find(f"path[@stroke='{THEMES['light']['train']}']").get("d")
    moves, xs, ys = zip(*re.findall(r"([ML])([\d.]+) ([\d.]+)", path), strict=True)
    assert moves == ("M", "L", "M", "L")
    across, down = float(plot.get("width")), float(plot.get("height"))
    assert np.array(xs, float) / across == pytest.approx([0, 0.25, 0.75, 1], abs=0.001)
    assert np.array(ys, float) / down == pytest.approx([1, 0, 0.5, 0.5], abs=0.001)


def test_a_chart_does_not_grow_with_its_points():
    x, y = np.random.default_rng(0).normal(size=(2, 300_000))
    lines = chart(ROOM, [Series(x, y, style="points")], Axis(), Axis())
    assert len("".join(blocks(lines, 60, LOOK))) < 300_000


def test_a_table_keeps_the_cells_that_the_terminal_crops():
    header, first, second = table(["name", "n"], [["a" * 90, "1"], ["b", "2"]], 20, "<>")
    (found,) = parsed([header, inked(first, "selected"), second])
    assert [[cell.text for cell in row] for row in found] == [
        ["name", "n"],
        ["a" * 90, "1"],
        ["b", "2"],
    ]


def test_text_stays_text_in_every_kind_of_block():
    series, rule = Series([0, 1], [0, 1], marker="<", style="points"), Rule(NASTY, y=0.5)
    lines = [
        *chart(ROOM, [series], Axis(NASTY, ticks={0: NASTY}), Axis(NASTY), [rule]),
        *table([NASTY], [[NASTY]], 60),
        *paragraphs([NASTY], 10),
        NASTY,
    ]
    found = parsed(lines)
    assert [block.tag.split("}")[-1] for block in found] == ["svg", "table", "p", "svg"]
    assert ["".join(block.itertext()).count(NASTY) for block in found] == [4, 2, 1, 1]
