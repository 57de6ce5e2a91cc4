"""Each model's score, how the choice was made, and each fold's result."""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine.evaluation.scoring import RANKINGS, Score
from engine.labs.report.outcome import ModelScores
from engine.labs.report.snapshot import Report
from tuiapp.drawing.bars import bar
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, measure, number, paragraphs
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.report import words
from tuiapp.views.report.words import SHORT, amount, figure, model_name

Cells = dict[str, Line]

_FITS = {
    "overfit": Span("overfits", "bad bold"),
    "underfit": Span("underfits", "validation"),
    "guessing": Span("guesses", "faint"),
    "fits": Span("fits", "good"),
    "cannot-tell": Span("unclear", "faint"),
}
_GIVE_WAY = ("won", "step", "95% interval", "true", "lambda", "weight")  # in a narrow window
_LEAST_PLOT, _MOST_PLOT = 12, 44  # columns, for drawing the intervals
_ROOMY = 110  # columns that leave room to name the model that does better
_WHOLE = "best of all"


def scores(scene: Scene[Report]) -> Picture:
    """The headline's metric for each model, and the choice in words."""
    run, name = scene.run, SHORT[scene.run.metric.name]
    entries = _entries(run)
    rows: list[Cells] = [
        {
            "model": _name(run, entry),
            name: Span(figure(run, entry.score.value), _ink(entry)),
            "95% interval": f"{figure(run, entry.score.low)}–{figure(run, entry.score.high)}",
        }
        for entry in entries
    ]
    heads = ["model", name, "95% interval"]
    if _spare(heads, rows, scene.width) < 0:
        heads.pop()
    known = [end for entry in entries for end in entry.score[1:] if math.isfinite(end)]
    if known and (room := min(_spare(heads, rows, scene.width) - 2, _MOST_PLOT)) >= _LEAST_PLOT:
        least, most = min(known), max(known)
        left, right = figure(run, least), figure(run, most)
        heads.append(axis := f"{left} {'─' * (room - len(left + right) - 2)} {right}")
        for row, entry in zip(rows, entries, strict=True):
            row[axis] = _range(entry.score, least, most, room)
    header, *lines = _table(run, heads, rows, scene.width)
    if said := choice_sentence(scene) if run.outcome else "":
        lines += ["", *paragraphs([said], scene.width)]
    better = "higher" if run.metric.name in RANKINGS else "lower"
    return Picture("Models", lines, [header], Span(f"{better} is better", "faint"))


def choice_sentence(scene: Scene[Report]) -> Line:
    run, outcome = scene.run, scene.run.outcome
    if outcome is None:
        return words.WAIT
    simple = ""
    if outcome.recipe.name == "baseline":
        simple = " No model is clearly better."
    elif outcome.as_good == outcome.recipe.name:
        simple = " No more complex model is clearly better."
    elif outcome.as_good:
        simple = f" The {model_name(outcome.as_good)} is as good, and simpler."
    if outcome.scores.true is not None:
        simple = (
            f" Its true {words.error_words(run)} is {amount(run, outcome.scores.true)}.{simple}"
        )
    chosen = words.recipe_words(outcome.recipe)
    return [Span("* ", "bold"), f"Chosen by {run.chosen_by.words}: {chosen}.{simple}"]


def method_sentence(scene: Scene[Report]) -> Line:
    count = len(scene.run.outcome.fold_choices) if scene.run.outcome else 0
    return (
        f"The rows were divided into {count} folds, and each fold was predicted by models that had "
        "never seen it. The last line scores the whole procedure, which also picks the model."
    )


def details(scene: Scene[Report]) -> Picture:
    """Each model's errors, from the most flattering to the honest one, and its settings."""
    run = scene.run
    rows = [_details(run, entry, scene.width >= _ROOMY) for entry in _entries(run)]
    heads = ["model", "train", "best CV", "nested", "95% interval", "true"]
    heads += ["lambda", "step", "weight", "won", "fit"]
    if run.floor is None:
        heads.remove("true")
    for head in _GIVE_WAY:
        if _spare(heads, rows, scene.width) < 0 and head in heads:
            heads.remove(head)
    header, *lines = _table(run, heads, rows, scene.width)
    title = "Error rates" if run.labels.classes else "Root mean squared errors"
    return Picture(title, lines, [header], Span("* chosen", "faint"))


def details_sentence(scene: Scene[Report]) -> Line:
    run, outcome = scene.run, scene.run.outcome
    if outcome is None:
        return words.WAIT
    return (
        f"In training the {words.error_words(run)} is {amount(run, outcome.scores.train)}, and the "
        f"luckiest cross-validation score is {amount(run, run.best_cv)}. Nesting every choice "
        f"gives the honest figure, {amount(run, outcome.estimate.error)}."
    )


def folds(scene: Scene[Report]) -> Picture:
    """Across the pane if they fit, and else one to a line."""
    run, outcome = scene.run, scene.run.outcome
    if outcome is None:
        return words.waiting(scene, "Each fold")
    values = outcome.fold_scores.tolist()
    columns: list[list[Line]] = [
        ["fold", *(str(fold + 1) for fold in range(len(values)))],
        [SHORT[run.metric.name], *(Span(figure(run, each), "validation") for each in values)],
        ["chose", *outcome.fold_choices],
    ]
    rows = [*zip(*columns, strict=True)]
    across = sum(max(map(measure, row)) + 2 for row in rows) - 2
    if scene.height <= len(values) and across <= scene.width:
        header, *lines = table(columns[0], columns[1:], scene.width, "<" + ">" * len(values))
    else:
        top = max(filter(math.isfinite, values), default=0) or 1
        bars = (bar(value / top, scene.width // 3, "validation") for value in values)
        body = [[*row, each] for row, each in zip(rows[1:], bars, strict=True)]
        header, *lines = table([*rows[0], ""], body, scene.width, ">><<")
    return Picture("Each fold", lines, [header])


def _entries(run: Report) -> list[ModelScores]:
    if run.outcome is None:
        return [*run.entries]
    return [*run.entries, replace(run.outcome.scores, name=_WHOLE, best_cv=run.best_cv)]


def _name(run: Report, entry: ModelScores) -> Line:
    if run.outcome and run.outcome.recipe.name == entry.name:
        return Span(f"* {entry.name}", "bold")
    return Span(f"  {entry.name}", "bold" if entry.name == _WHOLE else "")


def _ink(entry: ModelScores) -> str:
    return "validation bold" if entry.name == _WHOLE else "validation"


def _details(run: Report, entry: ModelScores, roomy: bool) -> Cells:
    error, low, high = (amount(run, each) for each in entry.nested)
    fit: Line = ""
    if entry.fit:
        fit = _FITS[entry.fit.kind]
        if roomy and entry.fit.kind in ("overfit", "underfit"):
            fit = [fit, Span(f": {entry.fit.rival.name} does better", "faint")]
    return {
        "model": _name(run, entry),
        "train": Span(amount(run, entry.train), "train"),
        "best CV": "" if entry.best_cv is None else amount(run, entry.best_cv),
        "nested": Span(error, _ink(entry)),
        "95% interval": f"{low}–{high}",
        "true": Span(amount(run, entry.true), "true"),
        "lambda": "" if entry.lam is None else number(entry.lam),
        "step": str(entry.step or ""),
        "weight": "" if entry.weight is None else f"{entry.weight:.0%}",
        "won": "" if entry.folds_won is None else str(entry.folds_won),
        "fit": fit,
    }


def _spare(heads: Sequence[str], rows: Sequence[Cells], width: int) -> int:
    widths = (max(map(measure, [head, *(row.get(head, "") for row in rows)])) for head in heads)
    return width - sum(widths) - 2 * (len(heads) - 1)


def _table(run: Report, heads: list[str], rows: list[Cells], width: int) -> list[Line]:
    waiting: list[Cells] = [{"model": Span(f"  {name}", "faint")} for name in run.waiting]
    align = "".join("<" if head in ("model", "fit") else ">" for head in heads)
    return table(heads, [[row.get(h, "") for h in heads] for row in rows + waiting], width, align)


def _range(score: Score, least: float, most: float, width: int) -> Line:
    if not math.isfinite(score.value):
        return ""
    at, low, high = (round((x - least) / (most - least or 1) * (width - 1)) for x in score[1:])
    drawn = " " * low + "─" * (at - low) + "●" + "─" * (high - at)
    return Span(drawn.ljust(width), "validation")
