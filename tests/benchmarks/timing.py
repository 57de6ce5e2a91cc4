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
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
        printed.append(row)
    return printed
