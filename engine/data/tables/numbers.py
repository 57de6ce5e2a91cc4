"""A column of numbers: its decimal mark, its unit, and what to make of bounds and footnotes."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.arrays import Mask
from engine.data.tables import units
from engine.data.tables.decimals import plain_numbers
from engine.data.tables.durations import with_durations
from engine.data.tables.grid import Cells
from engine.data.tables.hints import DECIMAL_MARKS, Context, option
from engine.data.tables.shapes import ShapedCells
from engine.data.tables.table import Column
from engine.data.tables.text import is_named
from engine.data.tables.units import BYTES, FOOTNOTE, MULTIPLIER

FEW_VALUES = 10  # so few different whole numbers may be labels, as in 1, 2, 3+
_LARGEST = 1e150  # beyond this a square is infinite
_RARE = 0.02  # the share of cells up to which a bound or a footnote is no label of its own
_SCALE = 4  # different numbers that make a scale, at whose ends a bound may lie
_STYLE_OF = {mark: style for style, mark in DECIMAL_MARKS.items()}
_DURATION = re.compile(r"(?i)9:99|9 ?[dhm][a-z, ]*9|9 ?[ap]\.?m|^ *pt?9")
_UNDETECTED = re.compile(r"(?i) *(< ?[a-z]{2,4}|bdl|blq|bql|bloq|trace|not detected) *")


def read_numbers(cells: Cells, context: Context) -> Column:
    """NaN for each cell that is no number, or whose unit does not convert to the usual one."""
    column = _plain(cells, context) or _spelled(cells, context)
    column.values[np.abs(column.values) > _LARGEST] = np.nan
    column.values[column.values == 0] = 0  # and not -0
    return column


def _plain(cells: Cells, context: Context) -> Column | None:
    """The fast way, for numbers as programs write them."""
    style, text = context.style(DECIMAL_MARKS), cells.text
    if "." in text and _point_may_mark_thousands(context):
        return None
    commas = style == "decimal-comma" and "," in text
    if (values := plain_numbers(text.replace(",", ".") if commas else text)) is None:
        return None
    return Column(cells.name, "number", values, style=style if commas else None)


def _point_may_mark_thousands(context: Context) -> bool:
    style = context.style(DECIMAL_MARKS)
    return style == "decimal-comma" if style else context.separator == "semicolon"


def _spelled(cells: Cells, context: Context) -> Column:
    shaped = ShapedCells(cells.text)
    column, footnotes = _in_one_unit(_in_decimals(shaped, cells, context), shaped)
    if any(map(_DURATION.search, shaped.shapes)):
        column = with_durations(column, cells, context)
    qualified = shaped.each(lambda shape: shape.qualified or shape.suffix in footnotes)
    undetected = shaped.matching(_UNDETECTED)
    marked = (qualified & ~column.missing) | undetected
    if not marked.any() or column.missing.all():
        return column
    if not (context.kind or _are_amounts(column, marked)):
        return replace(column, values=np.where(marked, np.nan, column.values))
    lowest = np.nanmin(np.append((context.first or column).values, column.values))
    column = replace(column, values=np.where(undetected, lowest, column.values))
    row, others = marked.argmax(), marked.sum() - 1
    more = f", and {others:,} more with a bound or a footnote likewise" if others else ""
    where, value = cells.locate(cells.all()[row]), column.show(column.values[row])
    return _noted(column, f"read {where} as {value}{more}.")


def _in_decimals(shaped: ShapedCells, cells: Cells, context: Context) -> Column:
    """The numbers as they are written, whatever their units."""
    pointed = [shape for shape in shaped.shapes.values() if shape.separators]
    if not pointed:
        return Column(cells.name, "number", shaped.numbers("."))
    stated = any(style in DECIMAL_MARKS for style in context.stated)
    if {shape.marks for shape in pointed} == {".", ","} and not stated:  # 1,5 and 2.5
        both = Column(cells.name, "number", np.fmax(shaped.numbers("."), shaped.numbers(",")))
        return _noted(both, "read both the point and the comma as decimal marks.")
    shown = _STYLE_OF.get(shaped.shown_mark() or "")
    if style := context.style(DECIMAL_MARKS, shown) or _likely_style(shaped, context):
        return Column(cells.name, "number", shaped.numbers(DECIMAL_MARKS[style]), style=style)
    row = shaped.each(lambda shape: bool(shape.separators)).argmax()
    problem = (
        f"In {cells.name}, {cells.locate(cells.all()[row])} may have decimals or thousands. "
        f"Say which, with {' or '.join(option('kinds', cells.name, s) for s in DECIMAL_MARKS)}."
    )
    return Column(cells.name, "number", shaped.numbers("."), problem=problem)


def _likely_style(shaped: ShapedCells, context: Context) -> str | None:
    """For 1,234 or 1.234, where nothing in the file shows the decimal mark."""
    separators = "".join(shaped.tally("separators"))
    # Beside 987, a mark that is followed by three digits marks thousands.
    hundreds = any("999" in n and s.marks and not s.separators for n, s in shaped.shapes.items())
    if separators == ".":
        point = not (hundreds and _point_may_mark_thousands(context))
    else:
        english = context.separator == "comma" or shaped.tally("currency").keys() - {"€"}
        point = separators == "," and bool(english or hundreds)
    return "decimal-point" if point else None


def _in_one_unit(column: Column, shaped: ShapedCells) -> tuple[Column, set[str]]:
    """The column in its commonest unit, and the suffixes that are only footnotes."""
    suffixes, currency = shaped.tally("suffix"), _commonest(shaped.tally("currency"))
    measure = _measure(column, shaped, suffixes, bool(currency))
    meanings = {suffix: units.meanings(suffix) for suffix in suffixes}
    sizes = {s: of[measure] for s, of in meanings.items() if measure in of and measure != FOOTNOTE}
    footnotes = {s for s, of in meanings.items() if FOOTNOTE in of and s not in sizes}
    mixed = len(set(sizes.values())) > 1
    unit = "" if measure == MULTIPLIER else _commonest({s: suffixes[s] for s in sizes})
    if measure == BYTES and mixed:  # so that a bare number is bytes too
        unit = "B"
    factors = {s: size / units.meanings(unit).get(measure, 1) for s, size in sizes.items()}
    factors |= dict.fromkeys(["", *footnotes], 1)
    by_cell = shaped.each(lambda shape: factors.get(shape.suffix, np.nan))
    foreign = shaped.each(lambda shape: shape.currency not in ("", currency))
    values = units.scaled(column.values, np.where(foreign, np.nan, by_cell))
    column = replace(column, values=values, unit=currency or unit)
    if mixed and unit:
        column = _noted(column, f"converted {', '.join(sorted(sizes.keys() - {unit}))} to {unit}.")
    if not mixed and units.worth(unit) != 1:
        column = _with_bare_numbers(column, shaped.each(lambda shape: not shape.suffix), unit)
    return column, footnotes


def _with_bare_numbers(column: Column, bare: Mask, unit: str) -> Column:
    """Beside 45%, a bare number may be 45 or 0.45; beside 1.2m, it may be 1.5 or 950000."""
    values = column.values
    factor = units.likeliest_factor(values[bare], values[~bare], [1 / units.worth(unit)])
    if factor == 1:
        return column
    column = replace(column, values=units.scaled(values, np.where(bare, factor, 1)))
    return _noted(column, f"multiplied the numbers without {unit} by {factor:g}.")


def _commonest(counts: Mapping[str, int]) -> str:
    return max(sorted(counts), key=counts.__getitem__, default="")


def _measure(column: Column, shaped: ShapedCells, suffixes: Counter[str], money: bool) -> str:
    """What the suffixes stand for. A letter that is alone in its column may be a unit."""
    if len(suffixes) == 1 and not money:
        [(suffix, count)] = suffixes.items()
        spaced = all(shape.spaced for shape in shaped.shapes.values() if shape.suffix)
        kelvin = suffix == "K" and is_named(column.name, "temp|temperature|kelvin")
        if kelvin or suffix in ("G", "T") or (suffix in ("K", "M") and spaced):
            return suffix
        if units.measure_of(suffixes) == FOOTNOTE and count > len(column.known) / 2:
            return suffix
    if suffixes.total() < len(column.known) / 2:  # among bare numbers, 5more is a word
        suffixes = Counter({s: count for s, count in suffixes.items() if units.is_known(s)})
    return units.measure_of(suffixes, prefer=MULTIPLIER if money else "")


def _are_amounts(column: Column, marked: Mask) -> bool:
    """Whether <5, 3+ and 2a are numbers with a mark, and not labels such as <=50K and >50K."""
    plain = column.values[~marked & ~column.missing]
    distinct = np.unique(plain)
    if marked.mean() <= _RARE or (not column.whole and column.distinct >= _SCALE):
        return True
    if len(distinct) > min(FEW_VALUES, max(2, len(plain) / 2)):  # many, or they seldom repeat
        return True
    values = column.values[marked]
    return len(distinct) >= _SCALE and not ((distinct[0] < values) & (values < distinct[-1])).any()


def _noted(column: Column, note: str) -> Column:
    return replace(column, notes=(*column.notes, f"In {column.name}, {note}"))
