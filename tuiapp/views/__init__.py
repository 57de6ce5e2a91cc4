"""How each lab looks. A view is pure functions from a snapshot to lines, and defines VIEW."""

from importlib import import_module
from typing import Any

from tuiapp.views.common.view import View


def find_view(lab: str) -> View[Any]:
    return import_module(f"tuiapp.views.{lab}").VIEW
