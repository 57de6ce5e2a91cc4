"""Work shared between the calling thread and a few others.

Each other thread hands its tasks to a helper process if it has one, and otherwise does them itself.
Threads start at once and share memory, but they queue for the interpreter between numpy calls, so
they need large tasks to gain anything.
"""

import atexit
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

from engine.models.network.helper import Helper

Check = Callable[[], None]
Work = Callable[..., Any]  # takes a task, and optionally a Check to call often

_AHEAD = 3  # tasks for each core that may be under way, or done and not yet asked for
_GLANCE = 0.02  # seconds between looks for a reason to stop waiting


@dataclass(frozen=True)
class Crew:
    size: int  # the caller included
    processes: bool

    def map(self, work: Work, tasks: Iterable[Any]) -> Generator[Any, None, None]:
        """The result of each task in turn. An exception, or closing, stops all the work."""
        shift, numbered = _Shift(work), enumerate(tasks)
        try:
            atexit.register(shift.end)  # an unfinished generator is closed too late to join threads
            for wanted in count():
                for item in islice(numbered, wanted + self.size * _AHEAD - shift.given):
                    shift.give(item)
                if wanted == shift.given:
                    return
                while len(shift.threads) + 1 < min(self.size, shift.given):
                    shift.add_thread(self.processes)
                yield shift.result(wanted)
        finally:
            shift.end()


class _Stopped(Exception):
    pass


class _Shift:
    """The queues and threads of one `map`."""

    def __init__(self, work: Work) -> None:
        self.given, self.threads = 0, list[Thread]()
        self._work, self._over, self._helpers = work, Event(), list[Helper]()
        self._todo: SimpleQueue[tuple[int, Any] | None] = SimpleQueue()
        self._done: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        self._results: dict[int, Any] = {}
        self._returned = 0

    def give(self, numbered_task: tuple[int, Any]) -> None:
        self.given += 1
        self._todo.put(numbered_task)

    def add_thread(self, with_helper: bool) -> None:
        helper = None
        if with_helper:
            with suppress(OSError):  # as when the user may start no more processes
                self._helpers.append(helper := Helper.hire())
        thread = Thread(target=self._serve, args=[helper], daemon=True)
        thread.start()
        self.threads.append(thread)

    def result(self, wanted: int) -> Any:
        """Work on whatever is next until this task is done."""
        while wanted not in self._results:
            number, result = self._next_result()
            if isinstance(result, BaseException):
                raise result
            self._results[number] = result
        self._returned += 1
        return self._results.pop(wanted)

    def end(self) -> None:
        if self._over.is_set():
            return
        atexit.unregister(self.end)
        self._over.set()
        unfinished = self._returned + len(self._results) < self.given
        for _ in range(len(self.threads) + 1):
            self._todo.put(None)
        for helper in self._helpers:
            helper.kill() if unfinished else helper.release()
        if unfinished:
            for thread in self.threads:
                thread.join()
            for helper in self._helpers:
                helper.close()

    def _next_result(self) -> tuple[int, Any]:
        item = None
        with suppress(Empty):
            item = self._todo.get_nowait() if self._done.empty() else None
        if item:
            return item[0], self._work(item[1])
        while True:
            with suppress(Empty):
                return self._done.get(timeout=_GLANCE)

    def _serve(self, helper: Helper | None) -> None:
        while helper and not helper.started.wait(_GLANCE):
            if self._over.is_set():
                return
        while (item := self._todo.get()) and not self._over.is_set():
            try:
                self._done.put((item[0], self._do(item[1], helper)))
            except BaseException as error:
                self._done.put((item[0], error))

    def _do(self, task: Any, helper: Helper | None) -> Any:
        if helper:
            with suppress(Exception):  # whatever went wrong there is met again here, or mended
                return helper.call(self._work, task)
        self._check()
        return self._work(task, self._check)

    def _check(self) -> None:
        if self._over.is_set():
            raise _Stopped
