"""How a lesson refers to a run's own numbers: by their path in the lab's JSON."""

import operator
import re
from collections.abc import Mapping
from typing import Any

from engine.errors import InputError, suggest
from tuiapp.drawing.text import number

_PATH = r"(?:before|after)(?:\.[\w/^-]+)+"
_QUOTE = re.compile(rf"\{{({_PATH})(?::(\.\d[f%]))?\}}")
_TERM = rf"{_PATH}|-?\d+(?:\.\d+)?"
_CLAIM = re.compile(rf"({_TERM}) *(<=|>=|<|>|=) *({_TERM})")
_TESTS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}


def check_quotes(text: str) -> None:
    if stray := re.search(r"\{[^}]*\}?|\}", _QUOTE.sub("", text)):
        raise InputError(
            f"{stray[0]} is not a number from a run. Write it as {{after.loo.error}}, "
            "or as {before.loo.error:.2f} or {after.loo.error:.0%}."
        )


def check_claim(claim: str) -> None:
    if not _CLAIM.fullmatch(claim):
        raise InputError(f"The claim {claim!r} is not like 'after.loo.error < before.loo.error'.")


def quotes_a_run(text: str) -> bool:
    return bool(_QUOTE.search(text))


def filled(text: str, runs: Mapping[str, Any]) -> str:
    def quoted(match: re.Match[str]) -> str:
        value = _find(match[1], runs)
        if isinstance(value, str | bool):
            return str(value)
        if value is not None and match[2]:
            return format(value, match[2])
        return f"{value:,}" if isinstance(value, int) else number(value)

    return _QUOTE.sub(quoted, text)


def holds(claim: str, runs: Mapping[str, Any]) -> bool:
    match = _CLAIM.fullmatch(claim)
    assert match
    left, right = (
        _find(term, runs) if term[0].isalpha() else float(term) for term in (match[1], match[3])
    )
    if not (isinstance(left, int | float) and isinstance(right, int | float)):
        return False
    return abs(left - right) < 1e-6 if match[2] == "=" else _TESTS[match[2]](left, right)


def _find(path: str, runs: Mapping[str, Any]) -> Any:
    found: Any = runs
    for part in path.split("."):
        if (
            isinstance(found, list)
            and re.fullmatch(r"-?\d+", part)
            and -len(found) <= int(part) < len(found)
        ):
            found = found[int(part)]
        elif isinstance(found, Mapping) and part in found:
            found = found[part]
        else:
            advice = suggest(part, found) if isinstance(found, Mapping) else "See the lab's --json."
            raise InputError(f"The run has no {part!r} in {path}. {advice}")
    if isinstance(found, list | Mapping):
        raise InputError(f"{path} is not one value. Add a name, or a position such as .0 or .-1.")
    return found
