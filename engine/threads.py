"""How many cores the engine uses."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral

import numpy  # noqa: F401  (threadpoolctl can only limit a BLAS that is loaded)
from threadpoolctl import threadpool_limits

from engine.errors import InputError

FEW = 4  # the default leaves room for others on a shared server

_limit = FEW


def cores() -> int:
    """How many cores the engine may keep busy now."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(_limit, available or 1)


@contextmanager
def limit_threads(n: int | None) -> Iterator[None]:
    """Use at most n cores inside a `with` block. None means the default, which is up to 4.

    >>> with limit_threads(1):
    ...     cores()
    1
    """
    global _limit
    if n is not None and not (isinstance(n, Integral) and n >= 1):
        raise InputError(f"The number of threads is a whole number from 1 up, not {n!r}.")
    before, _limit = _limit, FEW if n is None else int(n)
    try:
        with threadpool_limits(cores(), "blas"):
            yield
    finally:
        _limit = before
