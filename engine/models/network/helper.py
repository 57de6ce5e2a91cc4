"""A helper process, which calls functions for its parent.

It is a fresh interpreter and not a fork, and it never imports the parent's script. It ends when its
pipe closes, so it cannot outlive the parent, and also after a while with nothing to do.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import IO, Any

_IDLE_SECONDS = 120
_PROGRAM = f"import engine.models.mlp, numpy.random, {__name__}; {__name__}.serve()"


class Helper:
    """The parent's handle on a helper."""

    def __init__(self) -> None:
        path = os.pathsep.join([*map(str, sys.path), str(Path(__file__).parents[3])])
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-S", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
        )
        assert self._child.stdin and self._child.stdout
        self._requests, self._answers = self._child.stdin, self._child.stdout
        self._function: object = None
        self.started = Event()
        Thread(target=self._await_start, daemon=True).start()

    @classmethod
    def hire(cls) -> "Helper":
        """An idle helper, or a new one, which takes a moment to have `started`."""
        with suppress(IndexError):
            while (helper := _idle.pop())._child.poll() is not None:
                helper.close()
            return helper
        return cls()

    def call(self, function: Callable[[Any], Any], argument: object) -> Any:
        """The function, which may hold much data, is sent only when it is a new one."""
        _send((None if function is self._function else function, argument), self._requests)
        self._function = function
        return pickle.load(self._answers)

    def release(self) -> None:
        self._function = None
        _idle.append(self)

    def kill(self) -> None:
        self._child.kill()

    def close(self) -> None:
        with suppress(OSError), self._child:
            self.kill()

    def _await_start(self) -> None:
        with suppress(Exception):  # a helper that is dead fails again when it is called
            pickle.load(self._answers)
        self.started.set()

    def _disown(self) -> None:
        """In a forked copy of the parent, leave the pipes to the original."""
        with open(os.devnull, "r+b") as nowhere:
            for pipe in self._requests, self._answers:
                os.dup2(nowhere.fileno(), pipe.fileno(), inheritable=False)
        _disowned.append(self)


_idle: list[Helper] = []
_disowned: list[Helper] = []  # kept, because closing a pipe waits for a thread that a fork lacks


@atexit.register
def dismiss() -> None:
    """End the idle helpers now."""
    while _idle:
        _idle.pop().close()


def _after_fork() -> None:
    while _idle:
        _idle.pop()._disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def serve() -> None:
    """The helper's main loop. Any error ends it, and the parent then does the work itself."""
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=[requests], daemon=True).start()
    try:
        _send("started", sys.stdout.buffer)
        function: Any = None
        while True:
            new, argument = requests.get(timeout=_IDLE_SECONDS)
            function = new or function
            _send(function(argument), sys.stdout.buffer)
    finally:
        os._exit(0)


def _listen(requests: SimpleQueue[Any]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()
