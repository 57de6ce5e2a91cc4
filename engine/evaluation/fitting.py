"""Where a report's fits run: on this machine's threads, or wherever joblib is told to send them."""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from engine.data.dataset import Dataset
from engine.threads import cores, parallel_map

Task = TypeVar("Task")
Result = TypeVar("Result")

_QUICK_ROWS = 10_000  # in a table whose fits are so quick that no progress need be shown


def each_result(
    function: Callable[[Task], Result], tasks: Sequence[Task], data: Dataset, threads: bool = True
) -> Iterator[Result]:
    """The result of each task, in order. The function and the tasks must be fit to pickle."""
    if _has_other_processes():
        from joblib import Parallel, delayed

        yield from Parallel()(map(delayed(function), tasks))
    elif threads:
        size = (8 if len(data) <= _QUICK_ROWS else 2) * cores()
        for start in range(0, len(tasks), size):
            # scikit-learn sets and restores the warning filters, which threads do out of turn.
            with warnings.catch_warnings(record=True):
                results = parallel_map(function, tasks[start : start + size])
            yield from results
    else:
        yield from map(function, tasks)


def _has_other_processes() -> bool:
    """Whether we are inside `joblib.parallel_config(backend=...)`, for Dask or the like."""
    if "joblib" not in sys.modules:  # then we are not, and it is slow to import
        return False
    from joblib.parallel import get_active_backend

    backend, _ = get_active_backend(prefer="threads")
    return not getattr(backend, "supports_sharedmem", False)
