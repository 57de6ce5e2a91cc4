"""Random tables, written in random dialects, read back as they were."""

import csv
import gzip
import io
import random
from datetime import date, timedelta

import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from tests.engine.reading import read, shown

WORDS = ["red", "Zoë", "New York", "a, b", "it's", 'say "hi"', "x;y", "p|q", "mass [kg]", "50/50"]
NAMES = ["age", "Größe", "total cost", "rate [/s]", "a, b", "x1", "y", "weight (kg)", "class"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]
MAKERS = {
    "whole": lambda r: r.randrange(-50, 900),
    "real": lambda r: r.randrange(-(10**6), 10**7) / 100,
    "label": lambda r: r.choice(WORDS[: r.choice([3, 10])]),
    "date": lambda r: date(1990, 1, 1) + timedelta(r.randrange(12_000)),
}


def random_table(r):
    """Columns by name. The first row is complete, and settles what could be read two ways."""
    kinds = ["real", *r.choices(list(MAKERS), k=r.randrange(1, 7))]
    r.shuffle(kinds)
    rows, telling = r.choice([5, 12, 40, 300]), {"real": 1234.5, "date": date(2001, 3, 25)}
    return {
        name: [telling.get(kind) or MAKERS[kind](r)]
        + [None if i and r.random() < 0.1 else MAKERS[kind](r) for _ in range(rows)]
        for i, (name, kind) in enumerate(zip(r.sample(NAMES, len(kinds)), kinds, strict=True))
    }


def expected(table):
    def show(value):
        return "?" if value is None else str(value).removesuffix(".0")

    return {name: list(map(show, values)) for name, values in table.items()}


def speller(r, gaps):
    gap, dates, money = r.choice(gaps), r.choice(DATES), r.choice(["{}", "{}", "€{}", "{} %"])
    marks = str.maketrans(",.", r.choice([",.", ".,", " ,", "'."]))
    grouping = r.choice(["", ","])

    def spell(value):
        if isinstance(value, float):
            return money.format(format(value, grouping).translate(marks))
        if isinstance(value, date):
            return value.strftime(dates)
        return gap if value is None else str(value)

    return spell


def as_text(table, r, header=True):
    separator = r.choice(",;\t| ")
    spell = speller(r, ["NA", "?", "n/a", "NULL"] + [""] * 3 * (separator != " "))
    rows = [list(table)] * header + [
        list(map(spell, row)) for row in zip(*table.values(), strict=True)
    ]
    if separator != " ":
        if header and r.random() < 0.2:
            rows = [[str(i or ""), *row] for i, row in enumerate(rows)]
        if r.random() < 0.2:
            rows = [[*row, ""] for row in rows]
        if r.random() < 0.2:
            rows.insert(r.randrange(len(rows)), [""] * len(rows[0]))
    if r.random() < 0.3:
        padding = [""] * r.choice([0, len(rows[0]) - 1]) * (separator != " ")
        rows = [["Results of 2024", *padding], [], *rows]
    csv.writer(
        out := io.StringIO(),
        delimiter=separator,
        quotechar=r.choice('""\''),
        quoting=r.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=r.choice(["\n", "\r\n", "\r"]),
    ).writerows(rows)
    raw = out.getvalue().encode(r.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(raw) if r.random() < 0.1 else raw


seeds = st.integers(0, 2**32).map(random.Random)


@settings(max_examples=200)
@given(seeds)
def test_text_with_a_header(r):
    table = random_table(r)
    assert shown(read(as_text(table, r))) == expected(table)


@settings(max_examples=100)
@given(seeds)
def test_text_without_a_header(r):
    table = {str(i): values for i, values in enumerate(random_table(r).values(), 1)}
    assert shown(read(as_text(table, r, header=False))) == expected(table)


@settings(max_examples=20)
@given(seeds)
def test_workbooks(r):
    table, book, left = random_table(r), openpyxl.Workbook(), [None] * r.randrange(3)
    titles = [[], ["Results"]][: r.randrange(3)]
    for row in [*titles, table, *zip(*table.values(), strict=True)]:
        book.active.append([*left, *row])
    book.save(out := io.BytesIO())
    assert shown(read(out.getvalue())) == expected(table)


PIECES = [*",,,;\t| \n\n\n\"'-.()%#{}?\\", "1", "23", "0,5", "x", "e", "$", "é", "NA", "1/2/2020"]
ARFF = "@relation r\n@attribute a numeric\n@attribute b {x,e}\n"


@settings(max_examples=500)
@given(
    st.sampled_from(["", "", "a,b\n", ARFF, ARFF + "@data\n"]), st.lists(st.sampled_from(PIECES))
)
def test_any_text_gives_a_table_or_a_message(start, pieces):
    try:
        table = read(start + "".join(pieces))
    except InputError:
        return
    assert {len(cells) for cells in shown(table).values()} == {len(table)}
