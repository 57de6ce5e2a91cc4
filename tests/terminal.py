"""Drive a command in a pseudo-terminal, as a user would."""

import contextlib
import os
import re
import select
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

COMMAND = str(Path(sys.executable).with_name("overfit-tui"))
ENVIRONMENT = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
UP, DOWN, RIGHT, LEFT, END = (f"\x1b[{letter}" for letter in "ABCDF")
_KEYBOARD_MODE = re.compile(rb"\x1b\[[<>]\d*u")  # unknown to pyte


class Terminal:
    def __init__(self, *args, size=(80, 24), env=None, command=COMMAND, before=None):
        self.fd, self.device = os.openpty()
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.received = b""
        self.resize(*size)
        self.modes_at_start = self.modes

        def take_terminal():
            os.login_tty(self.device)
            if before:
                before()

        self.process = subprocess.Popen(
            [command, *map(str, args)],
            env=os.environ | ENVIRONMENT | (env or {}),
            preexec_fn=take_terminal,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.hang_up()

    @property
    def text(self):
        return "\n".join(self.screen.display)

    @property
    def modes(self):
        return termios.tcgetattr(self.fd)[:4]

    def type(self, keys):
        os.write(self.fd, keys if isinstance(keys, bytes) else keys.encode())

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        termios.tcsetwinsize(self.fd, (rows, columns))

    def read(self, seconds, most=1 << 16):
        """Take in one chunk of output, if any comes in time."""
        if not select.select([self.fd], [], [], max(seconds, 0))[0]:
            return b""
        chunk = os.read(self.fd, most)
        self.received, self.read_at = self.received + chunk, time.perf_counter()
        self._stream.feed(_KEYBOARD_MODE.sub(b"", chunk))
        return chunk

    def wait_for(self, wanted, seconds=60):
        """Wait until the screen shows some text, or until a test of the screen's text passes."""
        deadline = time.monotonic() + seconds
        while not (wanted(self.text) if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"never saw {wanted!r} in\n{self.text}"
            assert self.read(0.05) or self.process.poll() is None, f"it ended with\n{self.text}"

    def wait_for_rest(self, quiet=0.6):
        self.wait_for(lambda text: "quit" in text and not re.search("computing|Starting", text))
        while self.read(quiet):
            pass

    def exit_code(self, seconds=30):
        deadline = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < deadline:
            self.read(0.05)
        while self.read(0.05):
            pass
        return self.process.returncode

    def hang_up(self):
        for fd in {self.fd, self.device} - {None}:
            os.close(fd)
        self.fd = self.device = None


def descendants(pid):
    listing = subprocess.run(["ps", "-Ao", "pid=,ppid="], capture_output=True, text=True).stdout
    pairs = [tuple(map(int, line.split())) for line in listing.splitlines()]
    found = [pid]
    for parent in found:
        found += [child for child, its_parent in pairs if its_parent == parent]
    return found[1:]


def cpu_seconds(*pids):
    """Linux only."""
    fields = (Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split() for pid in pids)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def all_end(pids, seconds=20):
    """Whether these processes end in time. One that only awaits its parent has ended."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        listing = ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))]
        states = subprocess.run(listing, capture_output=True, text=True).stdout.split()
        if all(state.startswith("Z") for state in states):
            return True
        time.sleep(0.05)
    return False
