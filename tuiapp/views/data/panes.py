"""The list of columns, one column close up, the first rows, and how the file was read."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.summary import Summary
from engine.data.tables.labels import BLANK_LABEL
from engine.errors import counted
from engine.labs.data import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.bars import sparkline
from tuiapp.drawing.chart import chart
from tuiapp.drawing.text import (
    Lazy,
    Line,
    Span,
    beside,
    crop,
    fit,
    inked,
    joined,
    measure,
    number,
    paragraphs,
)
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.histograms import binned
from tuiapp.views.common.prose import inset, message
from tuiapp.views.common.view import Picture, Scene

_INKS = {"target": "accent bold", "group": "validation", "time": "validation", "ignored": "faint"}
_FIGURES = ("missing", "distinct", "mean")
_SPARK, _GUTTER = 12, 7  # columns: of a small histogram, and of a large one's counts
_TILE = 30, 8  # the least columns and lines that show a column well
_FEW = 4  # values that are listed, and not counted


def column_list(scene: Scene[Run]) -> Picture:
    run, at = scene.run, scene.at["column"]
    names = min(max(6, *(measure(column.name) for column in run.columns)), scene.width // 4 + 2)

    widths = {"name": names, "kind": 8, "role": 7, "missing": 7}
    if scene.width >= 90:
        has_means = any(column.mean is not None for column in run.columns)
        widths |= {"distinct": 8} | ({"mean": 8} if has_means else {})
    widths["shape"] = _SPARK

    def line(lead: str, cells: Mapping[str, Line]) -> list[Span]:
        aligned = [fit(cells[key], w, ">" if key in _FIGURES else "<") for key, w in widths.items()]
        return crop([lead, joined([*aligned, cells["values"]])], scene.width)

    def draw(index: int) -> Line:
        column, role = run.columns[index], run.roles[index]
        ink, why = _INKS.get(role, ""), run.left_out.get(column.name)
        why = why or ("in doubt" if column.problem else None)
        cells: dict[str, Line] = {
            "name": Span(column.name, "selected" if index == at else ink),
            "kind": column.kind,
            "role": Span(role, ink),
            "missing": f"{column.missing:,}" if column.missing else Span("0", "faint"),
            "distinct": f"{column.distinct:,}",
            "mean": "" if column.mean is None or column.problem else number(column.mean),
            "shape": "" if why else _small_histogram(column, ink or "train"),
            "values": f"({why})" if why else _values(column),
        }
        drawn = line("▸" if index == at else " ", cells)
        return inked(drawn, "faint") if role == "ignored" and index != at else drawn

    header = line(" ", {key: key for key in (*widths, "values")})
    lines, click = Lazy(len(run.columns), draw), by_line("column", range(len(run.columns)))
    return Picture("Columns", lines, [inked(header, "faint")], follow=at, click=click)


def _small_histogram(column: Summary, ink: str) -> Line:
    counts = column.counts
    if not len(counts):
        return ""
    counts = counts[:_SPARK] if column.edges is None else _merged(column.edges, counts, _SPARK)[1]
    return sparkline(0.75 * counts / counts.max(), ink)  # clear of the line above


def _merged(edges: Floats, counts: Ints, most: int) -> tuple[Floats, Ints]:
    """Neighbouring bins joined, so that there are at most so many."""
    each = -(-len(counts) // max(most, 1))
    sums = np.add.reduceat(counts, np.arange(0, len(counts), each))
    return edges[0] + each * (edges[1] - edges[0]) * np.arange(len(sums) + 1), sums


def _values(column: Summary) -> str:
    if column.kind == "date" and column.span:
        first, last = column.span
        return (
            f"{first[:4]} to {last[:4]}"
            if first[:4] != last[:4]
            else f"{first[:10]} to {last[5:10]}"
        )
    if column.span and column.distinct > _FEW:
        low, high = (number(float(end), 4) for end in column.span)
        return f"{low} to {high} {column.unit}"
    listed = ", ".join(column.labels or column.span or ())
    return f"{column.distinct:,}: {listed}" if column.distinct > _FEW else listed


def one_column(scene: Scene[Run]) -> Picture:
    run, at = scene.run, scene.at["column"]
    column = run.columns[at]
    if column.problem:
        key = "Press % to say how it is written. " if "--kinds" in column.problem else ""
        lines = paragraphs([key + column.problem], scene.width - 2)
        return Picture(column.name, inset(lines), legend="in doubt")
    if not column.distinct:
        return message(scene, column.name, "Every cell is missing.")
    if run.left_out.get(column.name) in ("identifier", "free text"):  # its histogram is flat
        why = (
            f"{counted(column.distinct, 'different value')} in {counted(run.rows, 'row')}: "
            "a model could only memorise them. Press i to use them anyway."
        )
        examples = Span(", ".join(run.preview[at][:3]) + ", ...", "faint")
        lines = paragraphs([why, examples], scene.width - 2)
        return Picture(column.name, inset(lines), legend="left out")
    if column.edges is None:
        return Picture(
            column.name, _label_bars(column, scene.width), legend=counted(column.distinct, "value")
        )
    edges, counts = _merged(column.edges, column.counts, (scene.width - _GUTTER) // 2)
    across = Axis(
        "year" if column.kind == "date" else column.unit or "value",
        edges[0],
        edges[-1],
    )
    bars = binned(edges, counts, "train")
    facts = f"mean {number(column.mean)}, median {number(column.median)}"
    return Picture(
        column.name,
        chart(scene, [bars], across, Axis("rows", 0)),
        legend=facts if column.kind == "number" else "",
    )


def every_column(scene: Scene[Run]) -> Picture:
    """Each column close up, as many as fit, from the row of them that holds the selected one."""
    count, across = len(scene.run.columns), max(scene.width // _TILE[0], 1)
    across = min(across, count)
    down = min(max(scene.height // _TILE[1], 1), -(-count // across))
    width, height = scene.width // across, scene.height // down
    first = across * min(scene.at["column"] // (across * down) * down, -(-count // across) - down)
    last = min(first + across * down, count)

    def tile(at: int) -> list[Line]:
        drawn = one_column(replace(scene, at={"column": at}, width=width - 3, height=height - 2))
        name = inked(drawn.title, "selected" if at == scene.at["column"] else "bold")
        lines = [joined([name, inked(drawn.legend, "faint")]), *drawn.lines[: height - 2]]
        return [fit([" ", line], width - 1) for line in [*lines, *[""] * height][:height]]

    def click(column: int, line: int) -> dict[str, int]:
        at = first + line // height * across + min(column // width, across - 1)
        return {"column": at} if first <= at < last else {}

    starts = range(first, last, across)
    rows = (beside([*map(tile, range(start, min(start + across, last)))]) for start in starts)
    title = f"Columns {first + 1} to {last}" if last - first < count else "Every column"
    return Picture(title, [line for row in rows for line in row], click=click)


def _label_bars(column: Summary, width: int) -> list[Line]:
    known, most = column.counts.sum(), column.counts.max()
    names, digits = min(max(map(measure, column.labels)), width // 2), len(f"{most:,}")
    whole = len(column.labels) == column.distinct
    room = max(width - names - digits - 4 - (len(" 100%") if whole else 0), 1)
    return [
        [
            [
                " ",
                fit(label, names),
                " ",
                fit(Span("▆" * math.ceil(room * count / known), "train"), room),
            ],
            [f" {count:>{digits},}", Span(f" {count / known:4.0%}" if whole else "", "faint")],
        ]
        for label, count in zip(column.labels, column.counts, strict=True)
    ]


def value_list(scene: Scene[Run]) -> Picture:
    column = scene.run.columns[scene.at["column"]]
    at = min(scene.at["value"], len(column.values) - 1)
    names = [value.text or BLANK_LABEL for value in column.values]
    width = min(max(map(measure, ["value", *names])), scene.width // 2)

    def line(lead: str, name: Line, rows: str, meaning: Line) -> Line:
        return crop([lead, joined([fit(name, width), fit(rows, 9, ">"), meaning])], scene.width)

    lines = [
        line(
            "▸" if index == at else " ",
            Span(name, "selected" if index == at else ""),
            f"{value.rows:,}",
            Span("missing", "bad") if value.missing else column.kind,
        )
        for index, (name, value) in enumerate(zip(names, column.values, strict=True))
    ]
    some = "commonest" if column.kind in ("category", "text") else "extremes"
    everything = sum(not value.missing for value in column.values) == column.distinct
    header = inked(line(" ", "value", "rows", "read as"), "faint")
    legend = "" if everything else f"only the {some}"
    click = by_line("value", range(len(lines)))
    return Picture(f"Values of {column.name}", lines, [header], legend, follow=at, click=click)


def reading(scene: Scene[Run]) -> Picture:
    run = scene.run
    facts = dict(run.reading)
    for key, kind in (("numbers", "number"), ("dates", "date")):
        styles = {column.style for column in run.columns if column.kind == kind}
        if named := sorted(filter(None, styles - {"decimal-point"})):
            facts[key] = ", ".join(named)
    if "encoding" in facts:
        facts["format"] += f", {facts.pop('encoding')}"
    keys = max(map(len, facts), default=0)
    lines: list[Line] = [[Span(f"{key:{keys}}  ", "faint"), value] for key, value in facts.items()]
    parts = paragraphs([*lines, *(f"• {note}" for note in run.notes)], scene.width - 2, indent=2)
    return Picture("How it was read", inset(parts))


def first_rows(scene: Scene[Run]) -> Picture:
    run, at = scene.run, scene.at["column"]
    count = len(run.preview[0])
    gutter = max(len(str(run.preview_rows[-1] + 1)), 3)
    widths = _in_sight(run, at, scene.width - gutter - 1)

    def line(first: str, cells: list[Line]) -> Line:
        sides = (">" if run.columns[index].kind == "number" else "<" for index in widths)
        return joined(
            [Span(f" {first:>{gutter}}", "faint"), *map(fit, cells, widths.values(), sides)]
        )

    def cell(index: int, row: int) -> Span:
        text = run.preview[index][row]
        return Span(text, "bad" if text == "?" else _INKS.get(run.roles[index], ""))

    names: list[Line] = [
        Span(run.columns[i].name, "selected" if i == at else "bold") for i in widths
    ]
    roles: list[Line] = [Span(run.roles[i], _INKS.get(run.roles[i], "faint")) for i in widths]
    shown = f"columns {min(widths) + 1} to {max(widths) + 1} of {len(run.columns)}, "
    return Picture(
        f"First {counted(count, 'row')}",
        Lazy(
            count,
            lambda row: line(
                str(run.preview_rows[row] + 1), [cell(index, row) for index in widths]
            ),
        ),
        [line("row", names), line("", roles)],
        f"{shown}? is missing" if len(widths) < len(run.columns) else "? is missing",
    )


def _in_sight(run: Run, selected: int, room: int) -> dict[int, int]:
    """The widths of the columns that fit: from the first if possible, else up to the selected."""
    widths: dict[int, int] = {}
    for index in chain(range(selected, -1, -1), range(selected + 1, len(run.columns))):
        longest = max(run.preview[index], key=len)
        width = min(max(map(measure, (run.columns[index].name, "ignored", longest))), 24)
        if widths and sum(widths.values()) + 2 * len(widths) + width + 2 > room:
            break
        widths[index] = width
    return dict(sorted(widths.items()))
