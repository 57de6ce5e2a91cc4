"""The two versions side by side, with the numbers filled in."""

from engine.labs.shrink.snapshot import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.chart import Rule, Series, chart
from tuiapp.drawing.text import Line, Span, joined, number, paragraphs
from tuiapp.views.common.clicks import along
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked

INKS = ("class0", "class1")
_LOSSES = {"squared": "(p − d)²", "log": "logloss(p, d)", "absolute": "|p − d|"}
_PENALTIES = {
    "l2": "(p − m)²",
    "l1": "|p − m|",
    "elastic": " elastic(p − m)",
    "entropy": " logloss(p, m)",
    "logit": "(logit p − logit m)²",
}


def figure(value: float | None) -> str:
    return number(value, 4)


def operand(value: float) -> str:
    return f"({figure(value)})" if value < 0 else figure(value)


def version0(scene: Scene[Run]) -> Picture:
    run, lam, m = scene.run, scene.run.settings.lam, scene.run.settings.prior_mean
    lines = [
        "p = (λm + Σd)/(λ + n)",
        f"  = ({figure(lam)}×{operand(m)} + {operand(run.total)})/({figure(lam)} + {run.stream.n})",
    ]
    return _side(scene, 0, lines, lam)


def version1(scene: Scene[Run]) -> Picture:
    run, lam, m = scene.run, scene.run.settings.lam, scene.run.settings.prior_mean
    lines = [
        "p = (λm + Σd/n)/(1 + λ)",
        f"  = ({figure(lam)}×{operand(m)} + {operand(run.mean)})/(1 + {figure(lam)})",
    ]
    return _side(scene, 1, lines, lam * run.stream.n)


def _side(scene: Scene[Run], version: int, formula: list[str], pseudo: float) -> Picture:
    run, settings = scene.run, scene.run.settings
    loss, penalty = _LOSSES[settings.loss], _PENALTIES[settings.penalty]
    goal = f"Σ [{loss} + λ{penalty}]" if version else f"Σ {loss} + λ{penalty}"
    result = Span(figure(run.estimates[version]), f"{INKS[version]} bold")
    verb = "minimise " if len(f" minimise {goal}") < scene.width else ""
    lines: list[Line] = [[Span(verb, "faint"), goal]]
    if settings.objective.mixes:
        weight = pseudo / (pseudo + run.stream.n)
        lines += [
            formula[0],
            [formula[1], " = ", result],
            [
                Span("as if ", "faint"),
                f"{figure(pseudo)} more values, each {figure(settings.prior_mean)}",
            ],
            [
                Span("a mix ", "faint"),
                f"{weight:.0%} m + {1 - weight:.0%} mean ({figure(run.mean)})",
            ],
        ]
    else:
        lines += [["p = ", result], Span(_how(run), "faint")]
    title = f"Version {version}: lambda (λ) " + ("per value" if version else "once")
    return Picture(title, inset(paragraphs(lines, scene.width - 1, 2)))


def _how(run: Run) -> str:
    if run.settings.loss == "absolute":
        return "A median of the values, with m weighed in."
    if run.settings.penalty == "l1" and run.settings.loss == "squared":
        return "The mean moves toward m by a fixed step, and can stop exactly on it."
    return "No mixture this time: p is where the data and the penalty pull equally."


def as_n_grows(scene: Scene[Run]) -> Picture:
    run, sizes = scene.run, scene.run.stream.sizes()
    m, mean, n = run.settings.prior_mean, run.stream.mean, run.stream.n
    ghosts = (
        [Series(scene.ghost.stream.sizes(), c, "ghost") for c in scene.ghost.growth]
        if scene.ghost
        else []
    )
    series = [Series(sizes, curve, INKS[i], marker=str(i)) for i, curve in enumerate(run.growth)]
    now = [Series(n, p, f"{INKS[i]} bold", style="points") for i, p in enumerate(run.estimates)]
    rules = [
        Rule(f"{mean_name(run)}, {figure(mean)}", y=mean),
        Rule(f"the guess m, {figure(m)}", y=m),
    ]
    x, y = Axis("number of values n", log=True), Axis.around("estimate p", m, mean, *run.growth)
    key = joined([*(Span(f"version {i}", ink) for i, ink in enumerate(INKS)), f"● now, at n {n}"])
    lines = chart(scene, [*ghosts, *series, *now], x, y, rules)
    return Picture(
        "With more and more values",
        lines,
        legend=key,
        click=along(lines, "n", sizes, sizes.tolist()),
    )


def mean_name(run: Run) -> str:
    return "the values' mean" if run.settings.p is None else "the coin's chance"


def sentence(scene: Scene[Run]) -> Line:
    run, (once, each) = scene.run, map(figure, scene.run.estimates)
    question, n = "Why pull p toward a guess m?", run.stream.n
    if not run.settings.lam:
        return asked(question, f"Few values can mislead. Lambda 0 trusts them: {once}. Press L.")
    most, (far_once, far_each) = run.stream.sizes()[-1], (figure(c[-1]) for c in run.growth)
    later = f"; with {number(most)} they give {far_once} and {far_each}. Press N."
    return asked(
        question,
        f"Few values can mislead. With {number(n)}, the two versions give {once} and {each}",
        later if most > n else ".",
    )
