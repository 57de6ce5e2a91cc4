"""The report from Python, with the model that it chose."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from engine.labs.report import LAB
from engine.labs.report.audit import audit
from engine.labs.report.fitted import FittedModel
from engine.labs.report.script import as_run
from engine.labs.report.settings import Settings
from engine.models.families.recipe import Recipe


@dataclass(frozen=True)
class Analysis:
    results: dict[str, Any] = field(repr=False)  # what --json prints
    model: FittedModel  # the chosen one, fitted to all rows


def report(data: Any, **settings: Any) -> Analysis:
    """Report on a path or a data frame. Settings are named as in `run_lab`.

    `model` enters your own: a scikit-learn estimator, a list of them, or a dict of them by name.

    >>> found = report("circle", only="tree")
    >>> found.results["verdict"], found.model.classes_.tolist()
    ('signal', [0, 1])
    """
    asked = LAB.defaults.changed({"data": data, **settings}, may_run_code=True)
    run = LAB.finish(asked)
    assert run.outcome
    return Analysis(LAB.as_json(run), _fit(as_run(asked, run), run.outcome.recipe))


def refit(data: Any, recipe: Mapping[str, Any], **settings: Any) -> FittedModel:
    """Fit a report's `recipe` to all rows of a table, with no search."""
    return _fit(LAB.defaults.changed({"data": data, **settings}), Recipe.read(recipe))


def _fit(settings: Settings, recipe: Recipe) -> FittedModel:
    audited = audit(settings)
    return FittedModel(recipe, audited.data, audited.table, replace(settings, group=audited.group))
