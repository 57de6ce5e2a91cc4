"""The rules that learn lambda, and the same fit in other libraries."""

from dataclasses import replace

from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, number, paragraphs
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked, error_figure

_RULES = {
    "cv": "the least validation loss (cv)",
    "one-se": "the largest nearly as good (one-se)",
    "evidence": "makes the data likeliest (evidence)",
}


def sentence(scene: Scene[Run]) -> Line:
    run, question = scene.run, "Which lambda should you use?"
    best = next(point for point in run.points if point.lam == run.learned["cv"])
    name, field = ("true", "true") if run.world else ("validation", "cv")
    there, now = (
        error_figure(getattr(p, field), bool(run.shown.classes)) for p in (best, run.point)
    )
    picked = f"Validation picks {number(best.lam)}, where the {name} error is {there}"
    if _needs_a_higher_degree(run, field):
        rescue = f"But no lambda rescues degree {run.settings.degree}: it is too simple. Press D."
        return asked(question, f"{picked}. {rescue}")
    if best is run.point:
        return asked(question, f"{picked}. Press j to try the next rule.")
    return asked(question, f"{picked}, against {now} now. Press j to try each rule.")


def _needs_a_higher_degree(run: Run, field: str) -> bool:
    verdict = run.verdict
    if not verdict or verdict.kind != "underfit" or verdict.measure == "Brier score":
        return False
    is_higher = verdict.rival.settings["degree"] > run.settings.degree
    return is_higher and run.curve(field).min() - verdict.rival_error >= verdict.margin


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
    return Picture(
        f"Ways to choose lambda, and their {'losses' if loss else 'errors'}",
        inset(table(["rule", "lambda", *shown], rows, scene.width - 2, "<>>>>")),
        click=lambda _, line: {"lam": [*run.learned][line - 2]} if 2 <= line <= len(rows) else {},
    )


def choices_above_code(scene: Scene[Run]) -> Picture:
    """In the usual window, the code is out of sight until the pane is scrolled."""
    top, code = choices(scene), other_libraries(scene)
    gap = [""] * (len(_RULES) + 3 - len(top.lines))
    key = Span("below: this fit in other libraries", "faint")
    return replace(top, lines=[*top.lines, *gap, *code.lines], legend=key)


def other_libraries(scene: Scene[Run]) -> Picture:
    found = scene.run.translation
    parts: list[Line] = [
        [Span(f"{library}: ", "accent"), code]
        for library, code in (("scikit-learn", found.sklearn), ("glmnet", found.glmnet))
        if code
    ]
    words: list[Line] = [*parts, _leave_one_out(scene.run), Span(found.remark, "faint")]
    return Picture("The same fit elsewhere", inset(paragraphs(words, scene.width - 1, 2)))


def _leave_one_out(run: Run) -> Line:
    """In full, to compare with published figures."""
    loo = "computing…" if run.progress < 1 else "needs --folds loo"
    if run.loo is not None:
        digits = 4 if run.loo_method == "approximation" else 7
        figure = error_figure(run.loo, True) if run.shown.classes else number(run.loo, digits)
        loo = f"{figure} by {run.loo_method}"
    if run.fixed_design_loo is not None:
        loo += f"; {number(run.fixed_design_loo, 7)} if standardised only once"
    return [Span("leave-one-out error: ", "accent"), loo]
