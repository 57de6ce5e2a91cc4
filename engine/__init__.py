"""The numbers behind overfit-tui. Nothing here needs a terminal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from engine.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # The public names load on first use, so that `overfit-tui --help` never waits for numpy.
    if name == "sklearn":
        return import_module("engine.sklearn")
    api = import_module("engine.api")
    if name == "__all__" or name in api.__all__:
        return getattr(api, name)
    raise AttributeError(f"module 'engine' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
