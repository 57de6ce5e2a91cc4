"""The public Python names, which users reach as `engine.NAME`."""

from engine.data.loading import load_dataset
from engine.data.roles import Roles
from engine.errors import InputError
from engine.evaluation.cross_validation import cross_validate
from engine.evaluation.intervals import error_interval, paired_interval
from engine.evaluation.selection import select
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
from engine.labs.report.python import refit, report
from engine.models.linear import Linear
from engine.models.mlp import MLP
from engine.models.tree import Tree
from engine.threads import limit_threads

__all__ = [
    "MLP",
    "ForwardSplit",
    "GroupKFold",
    "Holdout",
    "InputError",
    "KFold",
    "LeaveOneOut",
    "Linear",
    "RepeatedKFold",
    "Roles",
    "StratifiedKFold",
    "Tree",
    "cross_validate",
    "error_interval",
    "limit_threads",
    "load_dataset",
    "paired_interval",
    "refit",
    "report",
    "run_lab",
    "select",
]
