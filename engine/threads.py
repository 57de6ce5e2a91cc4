"""How many cores the engine uses, and the one pool that shares work among them.

The pool is of threads. numpy and scikit-learn compute outside the interpreter's lock, and threads
start at once, share their data, and end with their process.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import filterfalse
from numbers import Integral
from typing import TypeVar

import numpy  # noqa: F401  (threadpoolctl finds only a BLAS that is already loaded)
from threadpoolctl import LibController, get_cached_controller

from engine.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

DEFAULT_CORES = 4  # which leaves room for others on a shared server
_WAKE_SECONDS = 0.1  # Python misses a signal that comes just as it starts to wait, until it wakes
_PAUSE_SECONDS = 0.05  # many times the usual time between two calls of `check_cancelled`


class _Worker(threading.local):
    cancelled: threading.Event | None = None  # None in a thread that is not the pool's


_worker = _Worker()


def parallel_map(function: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """The result of each task, in order. Up to `cores()` run at once, each on one core.

    An exception or an interrupt cancels the tasks that have not begun, and the others at their
    next `check_cancelled`. To show progress, or to bound memory, map a few tasks at a time.

    >>> parallel_map(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    workers = min(cores(), len(tasks))
    if workers < 2:
        return [function(task) for task in tasks]
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(workers, initializer=_start_worker, initargs=(cancelled,))
    # The caller holds the shared limit: under threadpoolctl, it may be the only thread that can.
    with one_blas_thread():
        try:
            try:
                futures = [pool.submit(function, task) for task in tasks]
            except RuntimeError:  # the main thread has ended, or the user may start no more threads
                cancelled.set()
                return [function(task) for task in tasks]
            pending = set(futures)
            while pending:
                done, pending = wait(pending, _WAKE_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
            pool.shutdown()
            return [future.result() for future in futures]
        finally:
            # No waiting here: a task may be slow to stop, and an interrupt may leave a lock held.
            cancelled.set()
            pool.shutdown(wait=False, cancel_futures=True)


def _start_worker(cancelled: threading.Event) -> None:
    _worker.cancelled = cancelled
    with _lock:
        _limit_own(1)


def check_cancelled() -> None:
    """A long task calls this often, and so ends soon after its `parallel_map` is given up."""
    if _worker.cancelled and _worker.cancelled.is_set():
        raise CancelledError
    if _forking:
        with _lock:  # which the fork holds until it is done
            pass


def cores() -> int:
    """How many cores the caller may keep busy now."""
    if _worker.cancelled:
        return 1
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with _lock:
        asked = min((limit.cores for limit in _limits if limit.cores), default=DEFAULT_CORES)
    return min(asked, available or 1)


def limit_threads(n: int | None, processes: bool = False) -> AbstractContextManager[None]:
    """Use at most n cores inside a `with` block. None means the default, which is up to 4.

    The limit holds for the whole process, and of several the least wins. `processes` is ignored.

    >>> with limit_threads(1):
    ...     cores()
    1
    """
    if n is not None and not (isinstance(n, Integral) and n >= 1):
        raise InputError(f"The number of threads is a whole number from 1 up, not {n!r}.")
    return _holding(_Limit(blas=int(n or DEFAULT_CORES), cores=int(n or DEFAULT_CORES)))


def one_blas_thread() -> AbstractContextManager[None]:
    """Inside a `with` block, BLAS and OpenMP compute on the thread that calls them."""
    return nullcontext() if _worker.cancelled else _holding(_Limit(blas=1))


@dataclass(frozen=True, eq=False)
class _Limit:
    blas: int  # threads, for BLAS and OpenMP. They are never given more than they had
    cores: int | None = None
    holder: int = field(default_factory=threading.get_ident)


_lock, _forking = threading.RLock(), False
_limits: set[_Limit] = set()  # those in force, in any thread
_unlimited: dict[str, int] = {}  # each shared library's threads, from before the first limit


@contextmanager
def _holding(limit: _Limit) -> Iterator[None]:
    """MKL and OpenMP have a setting for each thread, and numpy's OpenBLAS one that all share."""
    own = {}
    try:
        with _lock:
            _limits.add(limit)
            _set_shared()
            own = _limit_own(limit.blas)
        yield
    finally:
        with _lock:
            _limits.discard(limit)
            _set_shared()
            for library, threads in own.items():
                library.set_num_threads(threads)


def _is_shared(library: LibController) -> bool:
    return getattr(library, "threading_layer", None) == "pthreads"


def _limit_own(most: int) -> dict[LibController, int]:
    """Limit the libraries that have a setting for each thread, and return what those were."""
    libraries = filterfalse(_is_shared, get_cached_controller().lib_controllers)
    before = {library: library.num_threads for library in libraries}
    for library, threads in before.items():
        library.set_num_threads(min(most, threads))
    return before


def _set_shared() -> None:
    """Apply the least of the limits in force, whatever the order in which they began and ended."""
    controller = get_cached_controller()
    for library in filter(_is_shared, controller.lib_controllers):
        threads = library.num_threads
        most = _unlimited.setdefault(library.filepath, threads)
        if (wanted := min([most, *(limit.blas for limit in _limits)])) != threads:
            library.set_num_threads(wanted)
            with controller.limit():  # only the end of a block lets another thread set it next
                pass
    if not _limits:
        _unlimited.clear()


def _before_fork() -> None:
    """A child would inherit, held for ever, any lock that another thread holds: ours or BLAS's.

    So take ours, and give other threads the time to leave BLAS and wait in `check_cancelled`.
    """
    global _forking
    _lock.acquire()
    _forking = True
    if any(limit.cores is None and limit.holder != threading.get_ident() for limit in _limits):
        time.sleep(_PAUSE_SECONDS)


def _after_fork() -> None:
    global _forking
    _forking = False
    _lock.release()


def _in_child() -> None:
    """Only the thread that forked is left, so the others' limits would never end."""
    _limits.difference_update([each for each in _limits if each.holder != threading.get_ident()])
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
