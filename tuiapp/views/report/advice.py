"""The findings, and what to do next."""

from collections.abc import Iterator

from engine.evaluation.findings.finding import named, option
from engine.labs.report.outcome import Outcome
from engine.labs.report.plan import has_rare_class
from engine.labs.report.snapshot import Report
from tuiapp.drawing.text import Line, Span, paragraphs
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.report.words import amount, figure, model_name

_URGENT = ("model", "shift", "overlap")


def findings(scene: Scene[Report]) -> Picture:
    return _titled(scene, "Findings", [*_found(scene.run), *_passed(scene.run)])


def next_steps(scene: Scene[Report]) -> Picture:
    steps: list[Line] = [[Span(f"{i}. ", "accent"), s] for i, s in enumerate(_steps(scene.run), 1)]
    return Picture("What to do next", paragraphs(steps, scene.width, 3))


def findings_and_steps(scene: Scene[Report]) -> Picture:
    """For a window with room for one pane of words."""
    steps: list[Line] = [[Span("→ ", "accent"), step] for step in _steps(scene.run)]
    parts = [*_found(scene.run), *steps, *_passed(scene.run)]
    return _titled(scene, "Findings, and what to do next", parts)


def notes(scene: Scene[Report]) -> Picture:
    return Picture("How the table was read", paragraphs(scene.run.notes, scene.width))


def _titled(scene: Scene[Report], title: str, parts: list[Line]) -> Picture:
    legend = Span("! may make the estimate too good", "faint") if scene.run.suspects else ""
    return Picture(title, paragraphs(parts, scene.width, 2), legend=legend)


def _found(run: Report) -> Iterator[Line]:
    for each in sorted(run.findings, key=lambda f: (not f.suspect, f.kind not in _URGENT)):
        mark = Span(f"! {each.kind}: ", "bad bold") if each.suspect else None
        yield [mark or Span(f"• {each.kind}: ", "accent"), each.message]
    if run.floor is not None:
        yield [
            Span("• world: ", "accent"),
            "These rows are drawn from a built-in world, so each model's true error is known. "
            f"None can get below {amount(run, run.floor)}. Another seed draws another sample: see "
            "how often the interval holds the truth.",
        ]


def _passed(run: Report) -> list[Line]:
    """The checks that were made and found nothing. None of them clears a table."""
    if run.floor is not None:
        return []
    settings, found = run.settings, {finding.kind for finding in run.findings}
    is_shuffled = run.labels.time is None and "synthetic" not in found
    if any(each.is_clear for each in run.both_ways):  # which may well account for these too
        found |= {"near-duplicates", "sorted"}
    other = "other " if settings.trust else ""
    checks = [
        (f"any one {other}column that all but equals the target", {"leak", "unused-leak"}, True),
        ("a sum, share or product that does", {"leak", "unused-leak", "formula"}, True),
        ("a column of the target's own means", {"target-mean"}, True),
        ("copied rows", {"duplicates", "near-duplicates"}, True),
        ("synthetic rows", {"synthetic"}, run.labels.classes and settings.repeats != "apart"),
        (
            f"{other}groups whose rows share their targets",
            {"group"},
            is_shuffled and not settings.group,
        ),
        (f"{other}signs of time order", {"date", "sorted"}, is_shuffled and not settings.any_order),
        ("old rows or moved columns in the second file", {"shift", "overlap"}, settings.predict),
    ]
    passed = "; ".join(what for what, kinds, is_made in checks if is_made and not kinds & found)
    said = (
        f"Looked for, and not found: {passed}. That does not clear the table: no test can tell "
        "whether a column is known in advance."
    )
    return [Span(f"· {said}", "faint")] if passed else []


def _steps(run: Report) -> Iterator[str]:
    if run.floor is not None:
        yield (
            "For a table of your own, press o, or run overfit-tui report FILE --target COLUMN. A "
            "file is also checked for leaks, copied rows, identifiers and dates."
        )
    elif run.suspects:
        yield "Settle each finding marked !, and run the report again. Until then, quote no figure."
    elif run.outcome:
        yield from _after_the_estimate(run, run.outcome)


def _after_the_estimate(run: Report, outcome: Outcome) -> Iterator[str]:
    if not outcome.signal.is_learned:
        wanted = (
            "other inputs" if run.verdict == "no-signal" or outcome.signal.is_walk else "more rows"
        )
        yield f"Do not rely on a model of this table yet. Look for {wanted}."
        return
    if run.is_unexpected or any(each.kind == "shift" for each in run.findings):
        yield "Find out why the second file differs before you use its predictions."
    if run.lean:
        they = "is" if len(run.lean.columns) == 1 else "are"
        yield (
            f"Make sure that {named(run.lean.columns)} {they} known when a prediction is needed. "
            f"If not, use {option('ignore', ','.join(run.lean.columns))}."
        )
    elif run.reliance and (first := run.reliance[0]).is_clear and len(run.inputs) > 1:
        yield (
            f"Make sure that {first.column} is known when a prediction is needed. Without it the "
            f"{run.metric.words} is about {figure(run, first.score_without)}: try "
            f"{option('ignore', first.column)}."
        )
    if outcome.alarms and has_rare_class(run.labels) and not outcome.recipe.favour:
        yield (
            "Say how many false alarms one missed case is worth, as in --cost 10, and the "
            "threshold will be chosen for that."
        )
    if outcome.as_good not in (None, outcome.recipe.name):
        name = model_name(str(outcome.as_good))
        yield f"If the model must be explained, use the {name}: --only {outcome.as_good}."
    if run.curve and run.curve.more_data == "helps":
        yield "Get more rows if you can: the error is still falling as they are added."
    if run.settings.predict:
        yield "Save the predictions with --csv FILE, or the model with --script FILE.py."
    else:
        yield "Predict new rows with --predict FILE, or keep the model with --script FILE.py."
