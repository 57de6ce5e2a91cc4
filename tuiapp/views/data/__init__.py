"""How a file was read, with keys that say what its columns are, and what they are for."""

from dataclasses import replace
from pathlib import Path

from engine.data.summary import MOST_VALUES
from engine.data.worlds import WORLDS
from engine.errors import counted
from engine.labs.data import LAB, Run
from tuiapp.drawing.text import Line, Span
from tuiapp.views.common.view import Cursor, Page, Pane, Row, Scene, View
from tuiapp.views.common.words import asked, problem_title
from tuiapp.views.data.keys import ACTIONS, MISSING
from tuiapp.views.data.panes import (
    column_list,
    every_column,
    first_rows,
    one_column,
    reading,
    value_list,
)

ABOUT = """
Every lab reads a table in the same way, and this one shows how. Press o to open your own: CSV and
its kin, ARFF or xlsx. Check that each column has the kind you expect, and that the target is the
thing you want to predict. Then press m: the file and the roles go with you to the next lab.

The target is the column to predict, from the inputs. Rows that share a group, such as one
patient's visits, are never split between training and testing. With a time column, a model is
tested only on rows later than those it learned from.

Identifiers, free text and constant columns are left out, since a model could only memorise them;
press i to use one anyway. Rows without a target are set aside. A missing input is filled in from
the training rows (impute), unless you choose to set those rows aside too (drop).

If a column was misread, press # to change its kind, or % to change its form: day or month first,
a decimal point or comma. On the Values page, Enter makes a value missing, or real again.
"""


def title(run: Run) -> Line:
    size = f"{counted(run.rows, 'row')}, {counted(len(run.columns), 'column')}"
    if world := WORLDS.get(run.settings.data.casefold()):
        return problem_title(world.name, world.population, world)
    return f"{Path(run.settings.data).name} → {run.settings.target} · {size}"


def sentence(scene: Scene[Run]) -> Line:
    run = scene.run
    if run.problem:
        return [Span("Not usable yet: ", "bad bold"), run.problem]
    kind = f"one of {len(run.classes)} classes" if run.classes else "a number"
    rows = counted(run.rows, "row")
    if run.usable_rows < run.rows:
        rows = f"{run.usable_rows:,} of the {rows}"
    inputs = counted(run.roles.count("input"), "input")
    return asked(
        "What is the task?",
        Span(f"Ready for {run.settings.task}: ", "good bold"),
        f"predict {run.settings.target}, {kind}, from {inputs}, with {rows}.",
        " Press o to open your own file." if run.settings.data == LAB.defaults.data else "",
    )


def rows_sentence(scene: Scene[Run]) -> Line:
    if scene.run.problem:
        return sentence(scene)
    return asked(
        "Was it read as you meant?",
        "Each row should be one example. A model will predict the target column from the "
        "input columns.",
    )


def values_sentence(scene: Scene[Run]) -> Line:
    if scene.run.problem:
        return sentence(scene)
    missing = scene.run.columns[scene.at["column"]].missing
    return asked(
        "Does some value mean 'unknown', as -999 often does?",
        f"This column has {missing:,} missing. Choose a value with ↑↓, and Enter switches it "
        "between real and missing.",
    )


COLUMNS = Pane(column_list, share=3, cursor="column", selects="column")
COLUMN = Pane(one_column, share=2, cursor="column")
EVERY = Pane(every_column, share=3, cursor="column")
READING = Pane(reading, share=2, cursor="column")
ROWS = Pane(first_rows, share=3, cursor="column")
NARROW_ROWS = replace(ROWS, share=2)
VALUES = Pane(
    value_list,
    share=2,
    cursor="column",
    selects="value",
    places=lambda scene: range(len(scene.run.columns[scene.at["column"]].values)),
)

VIEW = View(
    title,
    sentence,
    [
        Page(
            "Columns",
            [Row([COLUMNS], 10), Row([COLUMN, READING], 8)],
            large=[Row([replace(COLUMNS, share=5), READING], 2), Row([EVERY, NARROW_ROWS], 4)],
        ),
        Page("Rows", [Row([ROWS])], [Row([ROWS]), Row([EVERY])], rows_sentence),
        Page(
            "Values",
            [Row([VALUES, COLUMN])],
            large=[Row([VALUES, COLUMN], 17), Row([COLUMNS, NARROW_ROWS], 23)],
            sentence=values_sentence,
            actions=[MISSING],
        ),
    ],
    ABOUT,
    [
        Cursor(
            "column",
            count=lambda run: len(run.columns),
            label=lambda run, at: f"column {at + 1} of {len(run.columns)}",
            start=lambda run: run.roles.index("target"),
        ),
        Cursor("value", count=lambda run: MOST_VALUES, label=lambda run, at: ""),
    ],
    ACTIONS,
)
