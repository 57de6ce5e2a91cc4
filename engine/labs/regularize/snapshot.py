"""The lab's snapshot: the path, and the place on it that lambda marks."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.data.worlds import World
from engine.evaluation.overfitting import Verdict
from engine.labs.common.lab import Snapshot
from engine.labs.common.weight_options import describe_penalty
from engine.labs.regularize.path import Point
from engine.labs.regularize.settings import SYNONYMS, Settings
from engine.models.linear.translation import Translation

_CURVES = ("train", "cv", "cv_standard_error", "true", "train_loss", "cv_loss", "true_loss")


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Snapshot):
    settings: Settings
    world: World | None
    shown: Dataset  # the rows to draw: all of them, unless they are very many
    extent: Dataset  # two rows, with the least and the most that a plot must take in
    points: tuple[Point, ...]
    at: int
    rule: str | None  # that chose lambda, as it was typed
    learned: dict[str, float]
    translation: Translation
    verdict: Verdict | None = None  # once the other degrees have been tried
    loo: float | None = None
    loo_method: str | None = None  # "closed form", "refitting" or "approximation"
    fixed_design_loo: float | None = None

    @property
    def lambda_meaning(self) -> str:
        return describe_penalty(self.settings.penalty, self.settings.penalty_version)

    @property
    def point(self) -> Point:
        return self.points[self.at]

    @property
    def separable(self) -> bool:
        return not (self.point.lam or self.point.fit.converged.all())

    @property
    def names(self) -> list[str]:
        return self.point.fit.basis.terms.names

    @property
    def units(self) -> tuple[str, ...]:
        """What each weighted sum speaks for: the target, the second of two classes, or a class."""
        return (self.shown.classes or (self.shown.target,))[-self.point.fit.bias.size :]

    @property
    def next_rule(self) -> str:
        """The rule after the one that chose lambda, going round."""
        rules = list(self.learned)
        if self.rule is None:
            return rules[0]
        return rules[(rules.index(SYNONYMS.get(self.rule, self.rule)) + 1) % len(rules)]

    def curve(self, name: str) -> Floats:
        return np.array([getattr(point, name) for point in self.points])

    def bits(self, name: str) -> Floats:
        return np.array([getattr(point.bits, f"{name}_bits") for point in self.points])

    @cached_property
    def weights(self) -> Floats:
        """(lambdas, units, terms), as the penalty sees them."""
        return np.array([point.fit.weights[0, 0] for point in self.points])

    @cached_property
    def coefficients(self) -> tuple[Floats, Floats]:
        """(units, terms) and (units,) in the file's units."""
        fit = self.point.fit
        return fit.basis.in_file_units(fit.weights[0, 0], fit.bias[0, 0])

    def predict(self, X: Floats) -> Floats:
        """(rows, outputs) at the current lambda."""
        return self.point.fit.predict(replace(self.shown, X=X).design())[0, 0]

    def table(self) -> dict[str, Any]:
        return self._curves() | {
            f"weight {name} for {unit}" if len(self.units) > 1 else f"weight {name}": path
            for unit, paths in zip(self.units, self.weights.transpose(1, 2, 0), strict=True)
            for name, path in zip(self.names, paths, strict=True)
        }

    def results(self) -> dict[str, Any]:
        point, (coefficients, intercept) = self.point, self.coefficients
        sure = point.confidence
        return {
            "lambda": point.lam,
            "lambda_rule": self.rule,
            "learned_lambdas": self.learned
            | {word: self.learned[r] for word, r in SYNONYMS.items()},
            "classes": self.shown.classes or None,
            "intercept": self._by_unit(intercept),
            "coefficients": self._by_term(coefficients),
            "weights": self._by_term(point.fit.weights[0, 0]),
            "separable": self.separable,
            "train_error": point.train,
            "loo_error": self.loo,
            "loo_method": self.loo_method,
            "loo_error_fixed_design": self.fixed_design_loo,
            "cv_error": point.cv,
            "true_error": point.true,
            "verdict": self.verdict and self.verdict.results(),
            "objective": {"loss": point.loss_term, "penalty": point.penalty_term},
            "description": vars(point.bits) | {"total_bits": point.bits.total_bits},
            "reliability": sure and sure.held_out.results(),
            "translation": vars(self.translation),
            "path": self._curves() | {"weights": self._by_term(self.weights.transpose(1, 2, 0))},
        }

    def _curves(self) -> dict[str, Any]:
        return {
            "lambda": self.curve("lam"),
            **{name: self.curve(name) for name in _CURVES},
            **{f"{name}_bits": self.bits(name) for name in ("data", "model")},
        }

    def _by_unit(self, values: Floats) -> Any:
        return values[0] if len(values) == 1 else dict(zip(self.units, values, strict=True))

    def _by_term(self, values: Floats) -> dict[str, Any]:
        return dict(zip(self.names, map(self._by_unit, values.swapaxes(0, 1)), strict=True))
