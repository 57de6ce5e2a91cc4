"""The labs. Each is a module, or a package, that defines LAB."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.errors import InputError, suggest

if TYPE_CHECKING:
    from engine.labs.common.lab import Lab

# In teaching order, each with the question that it answers.
SECTIONS = {
    "See overfitting, and cure it": {
        "train": "What does overfitting look like, and what stops it?",
        "capacity": "How large should the model be?",
        "cures": "What should I do about it, and which cure works best?",
        "regularize": "What does a penalty do to a curve and its weights?",
        "shrink": "What does lambda mean, for one number alone?",
        "tree": "How does a tree overfit, and what does pruning save?",
    },
    "Measure the error honestly": {
        "coin": "Is leave-one-out right on average?",
        "estimate": "Which estimate of the error can be trusted?",
        "select": "How much does the best of many scores flatter?",
    },
    "Look inside a network": {
        "encoder": "What code do hidden units invent?",
        "faces": "What do hidden units learn from pictures?",
        "concepts": "How does a network discover plants and animals?",
    },
    "Use your own table": {
        "data": "How was my file read?",
        "report": "What error should I expect, and is there a leak?",
    },
}
LABS = {name: question for labs in SECTIONS.values() for name, question in labs.items()}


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
