"""The app as a user meets it, in a pseudo-terminal: waits, traffic, rest and memory. Linux only."""

import random
import re
import sys
import time
from pathlib import Path

import numpy as np

from engine.labs import LABS
from tests.benchmarks.timing import print_table
from tests.terminal import END, Terminal, cpu_seconds, descendants

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("quit")
Empty().run()
"""
SIZE = (120, 40)


def line(terminal, row):
    return "".join(terminal.screen.buffer[row][x].data for x in range(terminal.screen.columns))


def knobs(terminal):
    return line(terminal, terminal.screen.lines - 2)


def computing(terminal):
    return "computing" in line(terminal, 0)


def seconds_until(terminal, shown, start, most=1 << 16):
    """From `start` to the arrival of the output that makes `shown()` true."""
    arrived = time.perf_counter()
    while not shown():
        if not terminal.read(60, most):
            raise TimeoutError(terminal.text)
        arrived = terminal.read_at
    return arrived - start


def press(terminal, key):
    """Seconds to the key's first visible effect, and to its finished result."""
    before, start = knobs(terminal), time.perf_counter()
    terminal.type(key)
    effect = seconds_until(terminal, lambda: knobs(terminal) != before, start)
    return effect, seconds_until(terminal, lambda: not computing(terminal), start)


def watch(terminal, seconds):
    """The bytes that arrive in this long."""
    before, deadline = len(terminal.received), time.perf_counter() + seconds
    while (left := deadline - time.perf_counter()) > 0:
        terminal.read(left)
    return len(terminal.received) - before


def family(terminal):
    return [terminal.process.pid, *descendants(terminal.process.pid)]


def megabytes(pids, kind="Rss"):
    texts = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(re.search(rf"{kind}: +(\d+)", text)[1]) for text in texts) / 1024


def first_frame(*args, **options):
    start = time.perf_counter()
    with Terminal(*args, size=SIZE, **options) as terminal:
        return seconds_until(terminal, lambda: "quit" in terminal.text, start)


def visit(lab):
    frame = min(first_frame(lab) for _ in range(3))
    start = time.perf_counter()
    with Terminal(lab, size=SIZE) as terminal:
        picture = seconds_until(terminal, lambda: "╭" in line(terminal, 1), start)
        terminal.type(END)
        terminal.wait_for_rest()
        terminal.type(" ")
        traffic = watch(terminal, 3) / 3000
        terminal.type(END)
        terminal.wait_for_rest()
        cpu = cpu_seconds(*(pids := family(terminal)))
        at_rest, cpu = watch(terminal, 3), cpu_seconds(*pids) - cpu
        waits = [np.nan]
        if turned := re.search(r"\b([lnhpsd])/([LNHPSD]) ", knobs(terminal)):
            waits = keys_while_computing(terminal, turned[2] + turned[1], presses=30)
        memory = megabytes(family(terminal))
    return (
        lab,
        frame,
        picture,
        1000 * np.percentile(waits, 95),
        traffic,
        at_rest,
        cpu,
        memory,
    )


def keys_while_computing(terminal, keys, presses):
    draw, waits = random.Random(0), []
    for turn in range(presses):
        before, start = knobs(terminal), time.perf_counter()
        terminal.type(keys[turn % len(keys)])
        waits.append(
            seconds_until(terminal, lambda before=before: knobs(terminal) != before, start)
        )
        watch(terminal, draw.uniform(0.03, 0.4))
    return waits


def turns():
    with Terminal(size=SIZE) as terminal:
        terminal.wait_for_rest()
        for up, down in ("Ll", "Nn"):
            waits = []
            for _ in range(10):
                waits.append(press(terminal, up))
                terminal.wait_for_rest(0.2)
                press(terminal, down)
                terminal.wait_for_rest(0.2)
            yield up, *(1000 * np.median(waits, 0)), 1000 * np.max(waits, 0)[1]


def studies(presses=5):
    """The labs that fill in live, after a new seed: their first new picture, and their last."""
    for lab in ("capacity", "cures"):
        with Terminal(lab, size=SIZE) as terminal:
            waits = []
            for _ in range(presses):
                terminal.wait_for_rest()
                start = time.perf_counter()
                terminal.type("S")
                seconds_until(terminal, lambda: computing(terminal), start)
                first = seconds_until(terminal, lambda: " 0%" not in line(terminal, 0), start)
                waits.append(
                    (first, seconds_until(terminal, lambda: not computing(terminal), start))
                )
            yield lab, *(1000 * np.median(waits, 0)), megabytes(family(terminal))


def endurance(presses=1200):
    """An hour's worth of keys, at one every three seconds, pressed without the pauses."""
    draw = random.Random(0)
    with Terminal(size=SIZE) as terminal:
        for turn in range(presses + 1):
            terminal.type(draw.choice(["Ll", "Nn", "Hh", "S", "Ee", "21", "yy"]))
            watch(terminal, 0.05 if turn % 10 else 0.4)
            if turn and turn % (presses // 4) == 0:
                terminal.wait_for_rest()
                yield turn, megabytes(family(terminal))


def main():
    empty = min(first_frame("-c", EMPTY_APP, command=sys.executable) for _ in range(5))
    header = ["Lab", "First frame, s", "First picture, s", "Key, p95 ms"]
    header += ["Playing, kB/s", "Bytes at rest", "CPU s in 3 s of rest", "MB"]
    print_table(
        f"Each lab at 120×40 (an empty Textual app's first frame: {empty:.2f} s)",
        header,
        map(visit, LABS),
    )
    print_table(
        "Turning a knob in train",
        ["Key", "First effect, ms", "Result, ms", "Slowest result, ms"],
        turns(),
    )
    print_table("A new seed", ["Lab", "First picture, ms", "Last, ms", "MB"], studies())
    print_table("Memory over an hour's key presses", ["Presses", "MB"], endurance())


if __name__ == "__main__":
    main()
