"""Columns as the text of a CSV file."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!(\d+\.?\d*)?$)|[\t\r]")  # a sign or a number is not one


def csv_text(columns: Mapping[str, Sequence[Any]]) -> str:
    text, rows = io.StringIO(), [columns, *zip(*columns.values(), strict=True)]
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: Any) -> Any:
    """A cell that a spreadsheet would run as a formula stays text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
