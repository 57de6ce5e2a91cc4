"""Labs run in a child process, so that computing never delays a key.

Requests go down one pipe and updates come up another, both pickled. A new request interrupts the
run before it, and the child ends when its pipe closes, so it cannot outlive the app.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from types import FrameType
from typing import IO

from engine.errors import InputError
from engine.labs import find_lab
from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot

_PAUSE = 0.15  # seconds between the updates of a run; snapshots that come sooner are skipped


@dataclass(frozen=True)
class Request:
    ticket: int
    lab: str
    settings: Settings
    threads: int | None


@dataclass(frozen=True)
class Update:
    ticket: int
    snapshot: Snapshot | None = None
    finished: bool = False
    refusal: str = ""  # what was wrong with the input
    fault: str = ""  # a traceback
    died: bool = False


class Worker:
    """The app's handle on the child."""

    def __init__(
        self, threads: int | None = None, piped: IO[bytes] | None = None, memory: int | None = None
    ) -> None:
        """`piped` is a file to serve as the child's standard input. `memory` limits its bytes."""
        self.ticket, self._threads, self._piped, self._memory = 0, threads, piped, memory
        self._spawn()

    def ask(self, lab: str, settings: Settings) -> int:
        """Start a run in place of the one under way. Its updates bear the ticket returned."""
        self.ticket += 1
        with suppress(OSError):  # the listener reports a dead child
            _send(Request(self.ticket, lab, settings, self._threads), self._requests)
        return self.ticket

    def listen(self, deliver: Callable[[Update], object]) -> None:
        """Call `deliver`, from another thread, with each update of this child, and at its death."""
        pipe = self._child.stdout
        assert pipe

        def read() -> None:
            with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    deliver(pickle.load(pipe))
            deliver(Update(self.ticket, died=True))

        threading.Thread(target=read, daemon=True).start()

    def restart(self) -> None:
        self.close()
        self._spawn()

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        with suppress(OSError):
            self._requests.close()

    def _spawn(self) -> None:
        if self._piped:
            self._piped.seek(0)
        theirs, ours = os.pipe()
        os.set_inheritable(theirs, True)
        # -P keeps a file in the user's folder from standing in for one of our modules.
        self._child = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                f"from tuiapp.worker import Server; Server().serve({theirs}, {self._memory})",
            ],
            stdin=self._piped or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            close_fds=False,  # so that it can read a shell's <(...) too
            start_new_session=True,
        )
        os.close(theirs)
        self._requests = os.fdopen(ours, "wb")


class _Superseded(KeyboardInterrupt):
    """A newer request has arrived."""


class Server:
    """The child: one thread takes requests, the main one computes, and one sends updates."""

    def __init__(self) -> None:
        self._requests: SimpleQueue[Request] = SimpleQueue()
        self._newest = 0
        self._running: int | None = None
        self._outbox: SimpleQueue[Update] = SimpleQueue()

    def serve(self, requests: int, memory: int | None) -> None:
        if memory:
            with suppress(ValueError):  # a lower limit is in force
                resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # a library's print must not reach the pipe
        os.nice(5)
        signal.signal(signal.SIGUSR1, self._interrupt)
        threading.Thread(
            target=self._take_requests, args=[os.fdopen(requests, "rb")], daemon=True
        ).start()
        threading.Thread(target=self._send_updates, args=[pipe], daemon=True).start()
        while True:
            request = self._requests.get()
            try:
                self._run(request)
            except _Superseded:
                pass
            except InputError as error:
                self._outbox.put(Update(request.ticket, finished=True, refusal=str(error)))
            except Exception:
                self._outbox.put(
                    Update(request.ticket, finished=True, fault=traceback.format_exc())
                )

    def _run(self, request: Request) -> None:
        from engine.threads import limit_threads

        snapshot = None
        with limit_threads(request.threads):
            try:
                self._running = request.ticket
                self._give_way()
                for snapshot in find_lab(request.lab).run(request.settings):
                    if request.ticket != self._newest:  # Python swallows an interrupt now and then
                        return
                    self._outbox.put(Update(request.ticket, snapshot))
            finally:
                self._running = None
        self._outbox.put(Update(request.ticket, snapshot, finished=True))

    def _give_way(self) -> None:
        if self._running not in (None, self._newest):
            self._running = None
            raise _Superseded

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        # An import that is broken off leaves its module unusable.
        if not any("importlib" in f.f_code.co_filename for f, _ in traceback.walk_stack(frame)):
            self._give_way()

    def _take_requests(self, pipe: IO[bytes]) -> None:
        try:
            while True:
                request = pickle.load(pipe)
                self._newest = request.ticket
                self._requests.put(request)
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
        finally:
            os._exit(0)

    def _send_updates(self, pipe: IO[bytes]) -> None:
        try:
            while True:
                _send(self._next_update(), pipe)
        finally:
            os._exit(1)

    def _next_update(self) -> Update:
        """The newest update after a pause, or at once one that ends its run."""
        update = self._outbox.get()
        deadline = time.monotonic() + _PAUSE
        with suppress(Empty):
            while not update.finished and (left := deadline - time.monotonic()) > 0:
                update = self._outbox.get(timeout=left)
        return update


def _send(message: Request | Update, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()
