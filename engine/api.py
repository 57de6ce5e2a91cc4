"""The public Python names, which users reach as `engine.NAME`."""

from engine.errors import InputError
from engine.evaluation.cross_validation import cross_validate
from engine.evaluation.splitters import (
    ForwardSplit,
    GroupKFold,
    Holdout,
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    StratifiedKFold,
)
from engine.labs import run_lab
from engine.models.linear import Linear
from engine.models.tree import Tree

__all__ = [
    "ForwardSplit",
    "GroupKFold",
    "Holdout",
    "InputError",
    "KFold",
    "LeaveOneOut",
    "Linear",
    "RepeatedKFold",
    "StratifiedKFold",
    "Tree",
    "cross_validate",
    "run_lab",
]
