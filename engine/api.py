"""The public Python names, which users reach as `engine.NAME`."""

from engine.errors import InputError
from engine.labs import run_lab

__all__ = [
    "InputError",
    "run_lab",
]
