"""How many cores the engine uses."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from numbers import Integral
from threading import RLock

import numpy  # noqa: F401  (threadpoolctl finds only a BLAS that is already loaded)
from threadpoolctl import ThreadpoolController

from engine.errors import InputError

FEW = 4  # the default leaves room for others on a shared server

_limit, _processes = FEW, True


def cores() -> int:
    """How many cores the engine may keep busy now."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(_limit, available or 1)


def may_start_processes() -> bool:
    return _processes


@contextmanager
def limit_threads(n: int | None, processes: bool = False) -> Iterator[None]:
    """Use at most n cores inside a `with` block. None means the default, which is up to 4.

    The work stays in this process unless `processes` allows helpers, as it does outside the block.
    They train small networks faster than threads can, and take about 35 MB each.

    >>> with limit_threads(1):
    ...     cores()
    1
    """
    global _limit, _processes
    if n is not None and not (isinstance(n, Integral) and n >= 1):
        raise InputError(f"The number of threads is a whole number from 1 up, not {n!r}.")
    before = _limit, _processes
    try:
        _limit, _processes = FEW if n is None else int(n), processes
        # Never more than BLAS has: on a busy machine, its spinning threads slow small products.
        with blas().limit(limits=min([cores(), *(each["num_threads"] for each in blas().info())])):
            yield
    finally:
        _limit, _processes = before


@cache
def blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


_lock, _holders, _restore = RLock(), set[object](), ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS has one setting for the whole process, so the last thread to leave restores it."""
    holder = object()
    try:
        with _lock:
            if not _holders:
                _restore.enter_context(blas().limit(limits=1))
            _holders.add(holder)
        yield
    finally:
        with _lock:
            _holders.discard(holder)
            if not _holders:
                _restore.close()
