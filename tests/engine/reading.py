"""Shared by the tests of reading tables."""

from engine.data.tables.columns import to_table
from engine.data.tables.files import read_grid
from engine.data.tables.hints import Hints


def read(content, **hints):
    """The table in these bytes, or this text."""
    raw = content.encode() if isinstance(content, str) else content
    return to_table(read_grid(raw, Hints(**hints)), Hints(**hints))


def shown(table):
    """Each column's cells as they were understood, with ? for a missing one."""
    return {c.name: [c.show(value) for value in c.values] for c in table.columns}


def column_of(*cells, name="x", separator="\t", **hints):
    """These cells, read as the second column of a file."""
    rows = [f"{'ab'[i % 2]}{separator}{cell}{separator}{i}" for i, cell in enumerate(cells)]
    return read("\n".join([separator.join(["key", name, "y"]), *rows]), **hints).column(name)
