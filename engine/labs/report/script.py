"""A script that fits the chosen model again, and predicts a file."""

import os
from dataclasses import fields, replace
from pprint import pformat

from engine.data.catalogue import is_path
from engine.labs.common.source import WorldOrFile
from engine.labs.report.settings import Settings
from engine.labs.report.snapshot import Report
from engine.models.families.model import Model
from engine.models.families.own import Own, split_source

# Whatever the user wrote goes in as a literal, and never into a comment.
_SCRIPT = '''"""Fit the model that `overfit-tui report` chose, with no search, and predict a file.

    python THIS.py NEW.csv > predictions.csv
"""

import sys

import engine

TABLE = {table!r}

# How the table is read, as the report's options said.
SETTINGS = {settings}

# The prediction is the mean of these models, by their weights. For classes, the chances are
# raised to any sharpness, and the class with the largest chance times its favour is named.
RECIPE = {recipe}

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"Usage: python {{sys.argv[0]}} NEW.csv")
    try:
        model = engine.refit(TABLE, RECIPE, **SETTINGS)
        sys.stdout.buffer.write(model.csv(sys.argv[1]).encode())
    except engine.InputError as error:
        print(f"Error: {{error}}", file=sys.stderr)
        sys.exit(2)
'''
_OF_THE_DATA = [*(each.name for each in fields(WorldOrFile)), "trust", "repeats", "in_order"]


def as_run(asked: Settings, run: Report) -> Settings:
    """Settings that give the run's own rows and inputs, with no second file."""
    settings = replace(asked, target=run.settings.target, task=run.settings.task, predict=None)
    if asked.time and asked.time.casefold() not in map(str.casefold, run.inputs):
        return replace(settings, ignore=(*asked.ignore, asked.time))
    return settings


def script(asked: Settings, run: Report) -> str:
    assert run.outcome
    given = as_run(asked, run)
    names = [name for name in (*_OF_THE_DATA, "n") if name != "data"]
    settings = {n: getattr(given, n) for n in names if getattr(given, n) != getattr(Settings, n)}
    recipe = run.outcome.recipe
    described = replace(recipe, members=tuple(map(_from_anywhere, recipe.members))).described()
    models = "".join(f"        {each!r},\n" for each in described.pop("models"))
    rest = "".join(f"    {name!r}: {value!r},\n" for name, value in described.items())
    return _SCRIPT.format(
        table=os.path.abspath(os.path.expanduser(asked.data))
        if is_path(asked.data)
        else asked.data,
        settings=pformat(settings, width=88, sort_dicts=False),
        recipe=f"{{\n    'models': [\n{models}    ],\n{rest}}}",
    )


def _from_anywhere(model: Model) -> Model:
    if not isinstance(model, Own):
        return model
    path, name = split_source(model.source)
    return replace(model, source=f"{os.path.abspath(path)}:{name}")
