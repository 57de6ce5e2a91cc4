"""Shared by the tests of reading tables."""

from engine.data.tables.columns import to_table
from engine.data.tables.files import read_grid


def read(content):
    """The table in these bytes, or this text."""
    return to_table(read_grid(content.encode() if isinstance(content, str) else content))


def shown(table):
    """Each column's cells as they were understood, with ? for a missing one."""
    return {c.name: [c.show(value) for value in c.values] for c in table.columns}


def column_of(*cells, separator="\t"):
    """These cells, read as the second column of a file."""
    rows = [f"{'ab'[i % 2]}{separator}{cell}{separator}{i}" for i, cell in enumerate(cells)]
    return read("\n".join([separator.join(["key", "x", "y"]), *rows])).column("x")
