"""The knobs on a model's weights: the penalty and the scaling. A tree has none of them."""

from typing import Any

from engine.errors import InputError
from engine.labs.common.knob import Settings

_ON_WEIGHTS = ("penalty", "l1_share", "prior_mean", "penalty_version", "no_scale")
PRUNES = "Lambda is the strength of pruning. A tree has no penalty, and so no penalty version."


def describe_penalty(kind: str = "l2", version: int = 0) -> str:
    charged = "once for each example" if version == 1 else "once"
    return f"Penalty: {kind}, version {version}, which charges lambda {charged}."


def weight_options(settings: Settings) -> dict[str, Any]:
    """The penalty and the scaling, as `MLP` and `Linear` take them."""
    options = {name: getattr(settings, name) for name in _ON_WEIGHTS}
    scale = not options.pop("no_scale")
    return options | {"scale": scale}


def weight_flags(settings: Settings) -> list[str]:
    """Those of the same knobs that are off their defaults, which rules out a tree."""
    changed = (n for n in _ON_WEIGHTS if getattr(settings, n) != getattr(type(settings), n))
    return [f"--{settings.knobs()[name].flag}" for name in changed]


def check_for_tree(settings: Settings) -> None:
    if flags := weight_flags(settings):
        raise InputError(
            f"A tree has no weights, and its lambda only prunes. Leave out {' and '.join(flags)}, "
            "or choose another learner."
        )
