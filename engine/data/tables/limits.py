"""The largest tables that are read. Past these, a file is refused before it can fill memory."""

from engine.errors import InputError

LIMITS = {"bytes": 500_000_000, "lines": 1_200_000, "columns": 5_500, "cells": 100_000_000}


def check_size(**sizes: int) -> None:
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise InputError(
                f"The table has more than {LIMITS[unit]:,} {unit}, which is the limit. "
                "Use a sample of its rows, or fewer columns."
            )
