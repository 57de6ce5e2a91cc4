"""What a slow or dropped line needs beyond Textual's own driver. The app is right without it.

This is the only file that uses Textual's private names, and the reason that its version is bounded.
"""

import io
import os
import re
import select
import signal
import time
from codecs import getincrementaldecoder
from contextlib import suppress
from typing import Any

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

_LINK_RATE = 110_000  # bytes a second that we take the line to carry: a little under 1 Mbit/s
_MOST_BEHIND = 0.1  # seconds of output that may be waiting
# A terminal can fall back to these after tmux reattaches. Textual would read them as keys.
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)
_COLOUR = r"8;(?:2;\d+;\d+|5);\d+"
_STYLED_TEXT = re.compile(rf"\x1b\[((?:\d;)*)(3{_COLOUR});(4{_COLOUR})m([^\x1b]*)\x1b\[0m")


class Link(io.FileIO):
    """The way to the terminal. It counts what it sends, and loses it quietly if the line drops."""

    def __init__(self) -> None:
        super().__init__(2, "w", closefd=False)
        self.sent = 0
        self._clear_at = 0.0  # when all that was sent will have arrived

    @property
    def is_behind(self) -> bool:
        return self._clear_at - time.monotonic() > _MOST_BEHIND

    def write(self, data: Any) -> int:
        count, clear_at = len(data), self._clear_at
        self._clear_at = float("inf")  # for as long as a terminal that is not reading holds us up
        with suppress(OSError):
            count = super().write(data)
        self.sent += count
        self._clear_at = max(clear_at, time.monotonic()) + count / _LINK_RATE
        return count


class SturdyDriver(LinuxDriver):
    def __init__(self, app: Any, **options: Any) -> None:
        super().__init__(app, **options)
        self._file = io.TextIOWrapper(io.BufferedWriter(app.link), "utf-8", "replace")
        self._parent = os.getppid()
        self._woken, self._wake = os.pipe()

    def write(self, data: str) -> None:
        super().write(without_repeated_colours(data))

    def disable_input(self) -> None:
        os.write(self._wake, b".")
        super().disable_input()

    def run_input_thread(self) -> None:
        """As Textual's, but stray bytes are skipped, and a line that drops ends the app."""
        parser, decode = XTermParser(), getincrementaldecoder("utf-8")("ignore").decode
        raw = b""
        while not self.exit_event.is_set():
            # Only an unfinished escape sequence needs a quick look back; at rest, this sleeps.
            ready = select.select([self.fileno, self._woken], [], [], 0.11 if raw else 1)[0]
            if self._woken in ready:
                os.read(self._woken, 64)
                self.exit_event.wait(0.1)
            raw = self._read() if self.fileno in ready else b""
            if (self.fileno in ready and not raw) or os.getppid() != self._parent:
                return os.kill(os.getpid(), signal.SIGTERM)
            text = decode(_OLD_MOUSE_REPORT.sub(b"", raw))
            try:
                for event in [*(parser.feed(text) if text else ()), *parser.tick()]:
                    self.process_message(event)
            except (ValueError, ArithmeticError, LookupError):
                parser = XTermParser()
        return None

    def _read(self) -> bytes:
        with suppress(OSError):
            return os.read(self.fileno, 4096)
        return b""


def without_repeated_colours(frame: str) -> str:
    """Textual sets both colours before each piece of text, which is over half of a frame."""
    parts, end, before = [], 0, None
    for piece in _STYLED_TEXT.finditer(frame):
        attributes, *colours, text = piece.groups()
        if before and piece.start() == end and attributes == before[0]:
            new = ";".join(colour for colour in colours if colour not in before)
            parts[-1] = parts[-1].removesuffix("\x1b[0m")
            parts.append(f"\x1b[{new}m{text}\x1b[0m" if new else f"{text}\x1b[0m")
        else:
            parts.append(frame[end : piece.end()])
        end, before = piece.end(), piece.groups()[:3]
    return "".join(parts) + frame[end:]
