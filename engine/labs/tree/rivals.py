"""The trees that this one is judged against, besides those of its own history."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine.data.dataset import Dataset
from engine.evaluation.rivals import Hypothesis
from engine.labs.tree.settings import has_rare_classes
from engine.models.tree import Tree

_LAMBDAS = (0.0, 0.3, 1.0, 2.0, 3.0, 5.0, 10.0)
_FEW_LAMBDAS = (1.0, 3.0)  # on many rows


def settings_of(tree: Tree) -> dict[str, Any]:
    named = {name: getattr(tree, name) for name in ("algorithm", "pruning", "lam")}
    return named | {"depth": tree.depth or math.inf}


def rivals(own: Tree, data: Dataset, is_small: bool) -> Iterator[tuple[Tree, list[Hypothesis]]]:
    """Each learner, and its hypotheses. On many rows, only those that no history stands in for."""
    plain = Tree(own.algorithm, own.lam, own.min_cases, own.pruning, own.raising, seed=own.seed)
    limited, others = replace(plain, depth=own.depth), {}
    if is_small:
        algorithm = "id3" if own.algorithm == "c4.5" else "c4.5"
        others[""] = replace(own, rules=False)
        others[f"{algorithm.upper()} with "] = replace(limited, algorithm=algorithm)
    if own.depth:
        others["a deeper tree with "] = plain
    if own.pruning == "pessimistic" and has_rare_classes(data):
        others["log-loss pruning with "] = replace(limited, pruning="log-loss")
    for name, tree in others.items():
        named = [
            Hypothesis(f"{name}lambda {lam:g}", settings_of(tree) | {"lam": lam})
            for lam in (_LAMBDAS if is_small else _FEW_LAMBDAS)
        ]
        yield tree, [each for each in named if each.settings != settings_of(own)]
