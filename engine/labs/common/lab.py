"""A lab is its settings and a generator of snapshots."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from engine.labs.common.knob import Settings

DIVERGED = "Training diverged: use a smaller --rate."  # a note, in the labs that have a rate


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """All that a run has computed so far, history included. The last snapshot is the result."""

    settings: Settings  # with the values that the lab chose in place of None
    progress: float = 1.0
    notes: tuple[str, ...] = ()  # what the user must be told: columns left out, limits applied
    stops: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # that suit this data

    @property
    def lambda_meaning(self) -> str:
        """Which penalty lambda weighs, and in which version. Empty for a run without one."""
        return ""

    def results(self) -> dict[str, Any]:
        """The lab's own JSON fields. Arrays may stay arrays."""
        raise NotImplementedError

    def table(self) -> dict[str, Any]:
        """The run's main series, as columns of one length, for export as CSV."""
        raise NotImplementedError


S = TypeVar("S", bound=Settings)
R = TypeVar("R", bound=Snapshot)


@dataclass(frozen=True)
class Lab(Generic[S, R]):
    name: str
    defaults: S
    run: Callable[[S], Iterator[R]]
    verdicts: tuple[str, ...] = ()  # that a snapshot's `verdict` can be, for --fail-on
    script: Callable[[S, R], str] | None = None  # from what was asked and the result, for --script

    def result(self, **changes: Any) -> R:
        """Run to the end, with these settings changed by a caller in Python."""
        return self.finish(self.defaults.changed(changes, may_run_code=True))

    def finish(self, settings: S) -> R:
        return deque(self.run(settings), maxlen=1)[0]

    def as_json(self, snapshot: R) -> dict[str, Any]:
        head = {"lab": self.name, "settings": snapshot.settings.by_flag()}
        return plain(head | snapshot.results() | {"notes": snapshot.notes})


def plain(value: Any) -> Any:
    """The value in strict JSON's terms: lists for arrays, and None for what is not finite."""
    if type(value) in (str, int):  # most of a large result, so these are settled first
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "biuf" and np.isfinite(value).all():
            return value.tolist()
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
