"""What the current lambda means: as a prior, beside other choices, and in other libraries."""

from engine.labs.regularize.snapshot import Run
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, number, paragraphs
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.regularize.paths import held_out_name

_RULES = {
    "cv": "cv: lowest held-out error",
    "one-se": "one-se: within a standard error",
    "evidence": "evidence: marginal likelihood",
}


def prior(scene: Scene[Run]) -> Picture:
    run, point, bits = scene.run, scene.run.point, scene.run.point.bits
    rows: list[list[Line]] = [
        [Span("data", "train"), number(point.loss_term), number(bits.data_bits)],
        [Span("model", "class3"), number(point.penalty_term), _bits(bits.model_bits)],
        [Span("sum", "bold"), number(point.loss_term + point.penalty_term), _bits(bits.total_bits)],
    ]
    noise = f" The noise is taken to be σ = {number(bits.noise)}." if bits.noise else ""
    words: list[Line] = [
        "",
        f"Lambda {number(point.lam)} stands for {_belief(run)}.{noise}",
        "",
        Span(
            "The objective alone always prefers lambda 0. In bits, a wider prior costs more.",
            "faint",
        ),
    ]
    lines = [
        *table(["", "objective", "bits"], rows, scene.width - 2, "<>>"),
        *paragraphs(words, scene.width - 2),
    ]
    return Picture("The prior", inset(lines))


def bits_sentence(scene: Scene[Run]) -> Line:
    run, bits = scene.run, scene.run.point.bits
    best = run.points[run.bits("total").argmin()]
    least = number(best.bits.total_bits)
    shortest = f"Lambda {number(best.lam)} gives the shortest message, {least} bits."
    if not run.point.lam:
        return f"Lambda 0 lets a weight be anything, so naming one takes endless bits. {shortest}"
    return (
        f"Sending the weights takes {number(bits.model_bits)} bits, and then the targets take "
        f"{number(bits.data_bits)}. {shortest}"
    )


def choices(scene: Scene[Run]) -> Picture:
    run, by_lambda = scene.run, {point.lam: point for point in scene.run.points}
    named: list[tuple[Line, float]] = [
        (Span("now", "accent"), run.point.lam),
        *((_RULES[r], lam) for r, lam in run.learned.items()),
    ]
    shown = ("train", "cv", "true") if run.world else ("train", "cv")
    rows: list[list[Line]] = [
        [name, number(lam), *(number(getattr(by_lambda[lam], each), 4) for each in shown)]
        for name, lam in named
    ]
    header = ["chosen by", "lambda", "train", held_out_name(run), "true"][: len(rows[0])]
    loo = "computing…" if run.progress < 1 else "needs --folds loo"
    if run.loo is not None:
        digits = 4 if run.loo_method == "approximation" else 7
        loo = f"{number(run.loo, digits)} by {run.loo_method}"
    fixed = ""
    if run.fixed_design_loo is not None:
        fixed = f" (fixed design: {number(run.fixed_design_loo, 7)})"
    return Picture(
        "Ways to choose lambda",
        inset(table(header, rows, scene.width - 2, "<>>>>")),
        legend=[Span("leave-one-out now: ", "faint"), loo, Span(fixed, "faint")],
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


def _bits(value: float) -> str:
    return "endless" if value == float("inf") else number(value)


def _belief(run: Run) -> str:
    bits = run.point.bits
    shapes = [
        f"a Gaussian prior (deviation {number(bits.gaussian)})" if bits.gaussian else "",
        f"a Laplace prior (scale {number(bits.laplace)})" if bits.laplace else "",
    ]
    if not any(shapes):
        return "a flat prior: any weight is as likely as any other"
    return (
        f"{' times '.join(filter(None, shapes))} on each weight, around {run.settings.prior_mean:g}"
    )
