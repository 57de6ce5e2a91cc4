"""The largest tables that are read. Past these, a file is refused before it can fill memory."""

from engine.errors import InputError

LIMITS = {
    "bytes": 500_000_000,
    "lines": 1_200_000,
    "columns": 5_500,
    "cells": 100_000_000,
    "cells_in_a_sheet": 25_000_000,  # each takes about four times the memory of one in a text file
}


def check_size(**sizes: int) -> None:
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise InputError(
                f"The table has more than {LIMITS[unit]:,} {unit.replace('_', ' ')}, which is the "
                "limit. Use a sample of its rows, or fewer columns."
            )
