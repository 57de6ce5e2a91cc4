"""How a lesson refers to a run's own numbers: by their path in the lab's JSON.

A formula is such paths and plain numbers, with spaced signs between them. It is never run as code.
"""

import math
import operator
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from engine.errors import InputError, suggest
from tuiapp.drawing.text import number

Runs = Callable[[str], Mapping[str, Any]]  # from "before", "after" or "now" to that run's JSON

_PATH = r"(?:before|after|now)(?:\.[\w/^-]+)+"
_TERM = rf"(?:{_PATH}|-?\d+(?:\.\d+)?)"
_FORMULA = rf"{_TERM}(?: [-+*/] {_TERM})*"
_QUOTE = re.compile(rf"\{{\{{|\}}\}}|\{{({_FORMULA})(?::(\.\d[f%]))?\}}")
_CLAIM = re.compile(rf"({_FORMULA}) *(<=|>=|<|>|=) *({_FORMULA})")
_TESTS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_SUMMARIES: dict[str, Callable[[list[Any]], Any]] = {
    "min": min,
    "max": max,
    "count": len,
    "zeros": lambda values: values.count(0),
}
_EQUAL = 1e-6  # far below what a screen shows, and far above rounding


def check_quotes(text: str) -> None:
    if stray := re.search(r"\{[^}]*\}?|\}", _QUOTE.sub("", text)):
        raise InputError(
            f"{stray[0]} is not a number from a run. Write it as {{after.loo.error}}, "
            "or as {before.loo.error:.2f} or {after.loo.error:.0%}. Double a brace to show it."
        )


def check_claim(claim: str) -> None:
    if not _CLAIM.fullmatch(claim):
        raise InputError(f"{claim!r} is not like 'after.loo.error < before.loo.error'.")


def check_formula(formula: str) -> None:
    if not re.fullmatch(_FORMULA, formula):
        raise InputError(f"{formula!r} is neither a number nor like 'after.loo.error'.")


def quotes(text: str) -> list[str]:
    return [match[0] for match in _QUOTE.finditer(text) if match[1]]


def runs_named(formulas: Collection[str]) -> set[str]:
    return {path.partition(".")[0] for each in formulas for path in re.findall(_PATH, each)}


def filled(text: str, runs: Runs | None) -> str:
    """Without runs, each number is left open."""

    def quoted(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0][0]
        if runs is None:
            return "…"
        value = evaluate(match[1], runs)
        if isinstance(value, str | bool):
            return str(value)
        if value is not None and match[2]:
            return format(value, match[2])
        return f"{value:,}" if isinstance(value, int) else number(value)

    return _QUOTE.sub(quoted, text)


def holds(claim: str, runs: Runs) -> bool:
    match = _CLAIM.fullmatch(claim)
    assert match
    left, right = evaluate(match[1], runs), evaluate(match[3], runs)
    if not (isinstance(left, int | float) and isinstance(right, int | float)):
        return False
    return abs(left - right) < _EQUAL if match[2] == "=" else _TESTS[match[2]](left, right)


def evaluate(formula: str, runs: Runs) -> Any:
    """One path gives whatever is there. Arithmetic gives a number, or None if it has none."""
    words = formula.split(" ")
    values = [_find(word, runs) if word[0].isalpha() else float(word) for word in words[::2]]
    if len(values) == 1:
        return values[0]
    if not all(isinstance(value, int | float) for value in values):
        return None
    terms = values[:1]
    for sign, value in zip(words[1::2], values[1:], strict=True):
        if sign == "*":
            terms[-1] *= value
        elif sign == "/":
            terms[-1] = terms[-1] / value if value else math.nan
        else:
            terms.append(value if sign == "+" else -value)
    return sum(terms) if math.isfinite(sum(terms)) else None


def _find(path: str, runs: Runs) -> Any:
    run, *parts = path.split(".")
    found: Any = runs(run)
    for part in parts:
        is_place = isinstance(found, list) and re.fullmatch(r"-?\d+", part)
        if is_place and -len(found) <= int(part) < len(found):
            found = found[int(part)]
        elif isinstance(found, Mapping) and part in found:
            found = found[part]
        elif named := _named(found, part):
            found = named[0]
        elif part in _SUMMARIES and (values := _numbers(found)):
            found = _SUMMARIES[part](values)
        else:
            advice = suggest(part, found) if isinstance(found, Mapping) else "See the lab's --json."
            raise InputError(f"The run has no {part!r} in {path}. {advice}")
    if isinstance(found, list | Mapping):
        raise InputError(f"{path} is not one value. Add a name, or a position such as .0 or .-1.")
    return found


def _named(found: Any, name: str) -> list[Any]:
    entries = found if isinstance(found, list) else []
    return [each for each in entries if isinstance(each, Mapping) and each.get("name") == name]


def _numbers(found: Any) -> list[Any]:
    values = list(found.values()) if isinstance(found, Mapping) else found
    return [v for v in values if isinstance(v, int | float)] if isinstance(values, list) else []
