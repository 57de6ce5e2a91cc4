"""Textual's terminal driver, made to survive stray bytes and to notice a dropped line."""

import io
import os
import re
import select
import signal
from codecs import getincrementaldecoder
from contextlib import suppress
from typing import Any

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

# A terminal can fall back to these after tmux reattaches. Textual would read them as keys.
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)


class _Line(io.FileIO):
    """Output that is lost quietly once the terminal is gone, so that the app can still exit."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


class SturdyDriver(LinuxDriver):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._file = io.TextIOWrapper(
            io.BufferedWriter(_Line(2, "w", closefd=False)), "utf-8", "replace"
        )
        self._parent = os.getppid()
        self._woken, self._wake = os.pipe()

    @property
    def backlog(self) -> int:
        """Writes that are waiting for the terminal."""
        return self._writer_thread._queue.qsize() if self._writer_thread else 0

    def disable_input(self) -> None:
        os.write(self._wake, b".")
        super().disable_input()

    def run_input_thread(self) -> None:
        parser, decode = XTermParser(), getincrementaldecoder("utf-8")("ignore").decode
        raw = b""
        while not self.exit_event.is_set():
            # Only an unfinished escape sequence needs a quick look back; at rest, this sleeps.
            ready = select.select([self.fileno, self._woken], [], [], 0.11 if raw else 1)[0]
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
