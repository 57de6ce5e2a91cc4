"""The labs. Each is a module, or a package, that defines LAB."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.errors import InputError, suggest

if TYPE_CHECKING:
    from engine.labs.common.lab import Lab

LABS = {
    "train": "Watch a network overfit, and cure it",
    "encoder": "The 8-3-8 network invents a code",
    "shrink": "Regularization of one number",
    "regularize": "Linear, polynomial and logistic fits along lambda",
    "tree": "Grow and prune decision trees; read their rules",
    "coin": "Leave-one-out on coin flips, exactly",
    "estimate": "Each error estimate beside the truth",
    "select": "Choose by cross-validation, and see what it costs",
    "faces": "What hidden units learn from pictures",
    "concepts": "A network discovers plants and animals",
    "data": "How a file was read",
    "report": "An honest verdict on your own table",
}


def find_lab(name: str) -> "Lab[Any, Any]":
    if name not in LABS:
        raise InputError(f"There is no lab {name!r}. {suggest(name, LABS)}")
    return import_module(f"engine.labs.{name}").LAB


def run_lab(name: str, /, **settings: Any) -> dict[str, Any]:
    """Run a lab to its end, and return what `overfit-tui NAME --json` prints.

    Settings are named as the flags are, with underscores; `lam` stands for --lambda.

    >>> run_lab("coin", flips="HTHT")["loo"]["error"]
    1.0
    """
    lab = find_lab(name)
    return lab.as_json(lab.result(**settings))
