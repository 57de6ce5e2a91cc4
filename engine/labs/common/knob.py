"""Knobs are data. The front ends derive each flag, key, form field and range check from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypeVar

from engine.errors import InputError, suggest
from engine.given import name_of

T = TypeVar("T")


@dataclass(frozen=True)
class Knob:
    """One setting. `flag` is its name everywhere: --flag, the screen, JSON and lessons."""

    flag: str
    help: str
    kind: type = float  # float, int, str or bool; a bool is a flag that takes no value
    low: float = -1e9
    high: float = 1e9
    words: tuple[str, ...] = ()  # a str's choices, or words allowed in place of a number
    synonyms: tuple[str, ...] = ()  # other words that are taken, but never offered
    many: bool = False  # a tuple, typed with commas
    key: str = ""  # a letter, whose lower case steps down and upper case up; or two signs
    stops: tuple[Any, ...] = ()  # where the key stops; its words, if there are none
    is_input: bool = False  # it names something to read: a path, or built-in data
    built_in: tuple[str, ...] = ()  # the names that it takes besides paths
    runs_code: bool = False  # so only the command line and Python may set it

    def at(self, default: T, **changes: Any) -> T:
        """Declare a field of Settings. A default of None is filled in by the lab."""
        return field(default=default, metadata={"knob": replace(self, **changes)})

    @property
    def keys(self) -> tuple[str, ...]:
        """Those that step it down and up."""
        return (self.key, self.key.upper()) if len(self.key) == 1 else tuple(self.key)

    @property
    def typed(self) -> bool:
        """Whether it has no stops to step through, so that its key asks for a value."""
        return (self.many or self.kind is str) and not (self.words or self.stops)

    def read(self, given: Any) -> Any:
        """The checked value of what was typed, or passed from Python."""
        if self.runs_code:
            return _code(given)
        if self.is_input:
            return name_of(given, "data frame")
        if not self.many:
            return self._read_one(given)
        parts = given if isinstance(given, list | tuple) else str(given).split(",")
        return tuple(self._read_one(str(part).strip()) for part in parts if str(part).strip())

    def write(self, value: Any) -> str:
        """Text that `read` turns back into the value."""
        if isinstance(value, tuple):
            return ",".join(map(self.write, value))
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            return str(value).removesuffix(".0")
        return "" if value is None else str(value)

    def turn(self, value: Any, up: bool, stops: Sequence[Any] = ()) -> Any:
        """The next stop. Numbers end at the last one; choices go round."""
        stops = stops or self.stops or self.words or ((False, True) if self.kind is bool else ())
        if self.kind in (str, bool) or isinstance(value, str):
            if value not in stops:
                return stops[0 if up else -1]
            return stops[(stops.index(value) + (1 if up else -1)) % len(stops)]
        if not stops:
            return min(max(value + (1 if up else -1), int(self.low)), int(self.high))
        beyond = [s for s in stops if not isinstance(s, str) and (s > value if up else s < value)]
        return (min if up else max)(beyond, default=value)

    def _read_one(self, given: Any) -> Any:
        word = str(given).strip().casefold()
        if word in self.words or word in self.synonyms:
            return word
        if self.kind is str and not self.words:
            return str(given)
        if self.kind is bool and word in _TRUTHS:
            return _TRUTHS[word]
        if self.kind in (int, float) and (number := self._number(word)) is not None:
            return number
        raise InputError(f"--{self.flag} takes {self.allowed}, not {str(given)!r}.")

    def _number(self, word: str) -> float | None:
        try:
            number = float(word)
        except ValueError:
            return None
        fits = self.low <= number <= self.high and (self.kind is float or number.is_integer())
        return self.kind(number) if fits else None

    @property
    def allowed(self) -> str:
        span = f"from {self.low:,.12g} to {self.high:,.12g}"
        kinds = {int: f"a whole number {span}", float: f"a number {span}", bool: "yes or no"}
        return " or ".join(filter(None, [kinds.get(self.kind), *self.words]))


_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}


def _code(given: Any) -> tuple[str, ...]:
    """FILE.py:NAME for each that is typed. Python may give objects: one, a list or a dict."""
    if isinstance(given, str):
        return tuple(filter(None, map(str.strip, given.split(","))))
    if isinstance(given, Mapping):
        return tuple(name_of(each, str(name)) for name, each in given.items())
    every = given if isinstance(given, list | tuple) else [given]
    return tuple(name_of(each, type(each).__name__) for each in every)


@dataclass(frozen=True)
class Settings:
    """The base of each lab's settings. Every field is declared with `Knob.at`, and is checked."""

    def __post_init__(self) -> None:
        for name, knob in self.knobs().items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, knob.read(value))

    @classmethod
    def knobs(cls) -> dict[str, Knob]:
        return {each.name: each.metadata["knob"] for each in fields(cls)}

    @classmethod
    def field_of(cls, given: str) -> str:
        """The field that is meant by a field's name or a flag."""
        names = {knob.flag: name for name, knob in cls.knobs().items()}
        name = given if given in cls.knobs() else names.get(given.replace("_", "-"))
        if name is None:
            raise InputError(f"This lab has no setting {given!r}. {suggest(given, names)}")
        return name

    def changed(self, changes: Mapping[str, Any], may_run_code: bool = False) -> Self:
        """A copy with changes, named by field or by flag. None restores the default.

        Lessons, saved work and hand-ins may come from anyone, so by default no change runs code.
        """
        values = {self.field_of(given): value for given, value in changes.items()}
        for name, knob in self.knobs().items():
            if knob.runs_code and values.get(name) is not None and not may_run_code:
                raise InputError(
                    f"--{knob.flag} runs code, so only the command line or Python can ask for it."
                )
        defaults = {
            name: getattr(type(self), name) for name, value in values.items() if value is None
        }
        return replace(self, **values | defaults)

    def inputs(self) -> dict[str, str]:
        """The names of what the run reads, by flag."""
        named = ((knob, getattr(self, name)) for name, knob in self.knobs().items())
        return {knob.flag: value for knob, value in named if knob.is_input and value}

    def code_files(self) -> list[str]:
        """The paths of the code that the run loads."""
        named = (getattr(self, name) for name, knob in self.knobs().items() if knob.runs_code)
        return [each.rpartition(":")[0] for value in named for each in value]

    def by_flag(self) -> dict[str, Any]:
        """The values as JSON names them."""
        return {k.flag.replace("-", "_"): getattr(self, name) for name, k in self.knobs().items()}


def log_grid(low: float, high: float) -> tuple[float, ...]:
    """Stops at 1 and 3 times the powers of ten, from low to high."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = (float(f"{digit}e{power}") for power in powers for digit in (1, 3))
    return tuple(stop for stop in stops if low <= stop <= high)
