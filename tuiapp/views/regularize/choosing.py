"""The rules that learn lambda, and the same fit in other libraries."""

from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, number, paragraphs
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import error_figure

_RULES = {
    "cv": "cv: least validation loss",
    "one-se": "one-se: simplest close to that",
    "evidence": "evidence: likeliest data",
}


def choices(scene: Scene[Run]) -> Picture:
    run, by_lambda = scene.run, {point.lam: point for point in scene.run.points}
    named: list[tuple[Line, float]] = [
        (Span("now", "accent"), run.point.lam),
        *((_RULES[r], lam) for r, lam in run.learned.items()),
    ]
    shown = {"train": "train", "validation": "cv"} | ({"true": "true"} if run.world else {})
    loss = "_loss" if run.shown.classes and scene.at["measure"] else ""
    is_rate = bool(run.shown.classes)
    rows: list[list[Line]] = [
        [
            name,
            number(lam),
            *(
                Span(error_figure(getattr(by_lambda[lam], field + loss), is_rate and not loss), ink)
                for ink, field in shown.items()
            ),
        ]
        for name, lam in named
    ]
    loo = "computing…" if run.progress < 1 else "needs --folds loo"
    if run.loo is not None:  # in full, to compare with published figures
        digits = 4 if run.loo_method == "approximation" else 7
        figure = error_figure(run.loo, True) if is_rate else number(run.loo, digits)
        loo = f"{figure} by {run.loo_method}"
    if run.fixed_design_loo is not None:
        loo += f" (fixed design: {number(run.fixed_design_loo, 7)})"
    return Picture(
        f"Ways to choose lambda, and their {'losses' if loss else 'errors'}",
        inset(table(["chosen by", "lambda", *shown], rows, scene.width - 2, "<>>>>")),
        legend=[Span("leave-one-out error: ", "faint"), loo],
        click=lambda _, line: {"lam": [*run.learned][line - 2]} if 2 <= line <= len(rows) else {},
    )


def other_libraries(scene: Scene[Run]) -> Picture:
    found = scene.run.translation
    parts: list[Line] = [
        [Span(f"{library}: ", "accent"), code]
        for library, code in (("scikit-learn", found.sklearn), ("glmnet", found.glmnet))
        if code
    ]
    lines = paragraphs([*parts, Span(found.remark, "faint")], scene.width - 1, 2)
    return Picture("The same fit elsewhere", inset(lines))
