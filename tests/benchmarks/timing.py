"""Timing and printing, shared by the benchmarks."""

import math
import time


def best_of(call, repeats=3):
    """The shortest of several runs in seconds, and what the last one returned."""
    seconds = math.inf
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        seconds = min(seconds, time.perf_counter() - start)
    return seconds, result


def print_table(title, header, rows):
    """Print a Markdown table, each row as soon as it is measured. Returns the rows."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    printed = []
    for row in rows:
        print(f"| {' | '.join(map(_written, row))} |", flush=True)
        printed.append(row)
    return printed


def _written(cell):
    if not isinstance(cell, float):
        return str(cell)
    return "" if math.isnan(cell) else f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"
