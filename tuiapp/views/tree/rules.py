"""The rules of the leaves, and the post-pruned list."""

import math
from functools import lru_cache

from engine.errors import counted
from engine.labs.tree.snapshot import Run
from engine.models.tree.rules import Rule
from tuiapp.drawing.bars import bar
from tuiapp.drawing.inks import class_ink
from tuiapp.drawing.text import Line, Span, inked, joined, wrap
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked, error_figure
from tuiapp.views.tree.outline import cases, label

MOST_SHOWN = 500
_ROOMY = 70  # columns, which leave room for a bar of each rule's cases


def leaf_rules(scene: Scene[Run]) -> Picture:
    return _picture(scene.run, scene.width, listed=False)


def rule_list(scene: Scene[Run]) -> Picture:
    if not scene.run.rule_list:
        why = "Pruning the rules…" if scene.run.progress < 1 else "--rules makes this list."
        return message(scene, "Pruned rules", why)
    return _picture(scene.run, scene.width, listed=True)


def sentence(scene: Scene[Run]) -> Line:
    run, errors = scene.run, scene.run.rule_errors
    if errors is None:
        return asked("How does a tree become rules?", "Each leaf gives one: the way down to it.")
    measures = {"true": "True", "validation": "Validation", "train": "Training"}
    name = next(name for name in measures if math.isfinite(getattr(errors, name)))
    by_list, by_tree = getattr(errors, name), getattr(run.curves, name)[-1]
    before, after = (sum(len(r.conditions) for r in each) for each in (run.rules, run.rule_list))
    return asked(
        "Can the tree's rules be shorter?",
        f"Pruning leaves {after:,} of {counted(before, 'condition')}. ",
        Span(f"{measures[name]} error: ", f"{name} bold"),
        f"{error_figure(by_list, True)} by the pruned rules, ",
        f"{error_figure(by_tree, True)} by the tree.",
        "" if run.settings.lam else " Press L to prune.",
    )


@lru_cache(maxsize=4)
def _picture(run: Run, width: int, listed: bool) -> Picture:
    rules = run.rule_list if listed else run.rules
    strip, most = width // 8 if width > _ROOMY else 0, max(rule.coverage for rule in rules)
    lines: list[Line] = []
    for rule in rules[:MOST_SHOWN]:
        right = f"{rule.accuracy:.0%}" if rule.coverage else "-"
        covers = bar(rule.coverage / most, strip, class_ink(rule.label)) if strip else ""
        first, *rest = wrap(
            _words(rule, run, alone=len(rules) == 1), width - 17 - strip, 3, whole=True
        )
        lines += [
            [f"{cases(rule.coverage):>8} ", covers, f"{right:>5}  ", first],
            *([" " * (16 + strip), r] for r in rest),
        ]
    if len(rules) > MOST_SHOWN:
        lines.append(
            Span(f" … and {len(rules) - MOST_SHOWN:,} more; --json has them all.", "faint")
        )
    title = (
        "Pruned rules may overlap: the first that matches decides"
        if listed
        else "One rule for each leaf"
    )
    return Picture(title, lines, [inked(f"{'matches':>8} {'right':>{5 + strip}}  rule", "faint")])


def _words(rule: Rule, run: Run, alone: bool) -> Line:
    data = run.sample.train
    if not rule.conditions:
        return [Span("always " if alone else "otherwise ", "faint"), label(data, rule.label)]
    tests = joined(map(run.thresholds.show, rule.conditions), Span(" and ", "faint"))
    return [Span("if ", "faint"), tests, Span(" then ", "faint"), label(data, rule.label)]
