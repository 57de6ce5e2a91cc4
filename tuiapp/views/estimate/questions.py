"""The lecture's first two questions: when to stop, and how to divide the examples."""

from engine.labs.estimate.snapshot import RULES, Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.bars import bar
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, number
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked
from tuiapp.views.estimate.curves import along_stages, around_the_dip
from tuiapp.views.estimate.words import amount, unit_name

# Each rule's name in the table, and in a sentence.
_RULES = {
    "end": ("Never", "not stopping"),
    "first_rise": ("When validation first rises", "stopping at the first rise"),
    "lowest": ("Where validation is lowest", "stopping at validation's lowest"),
    "end_on_all": ("Never; train on all", "not stopping, on all examples"),
    "folds": ("Cross-validate; train on all", "stopping by cross-validation"),
    "oracle": ("Ideal: knowing the true error", ""),
}
_MARKED = {"first_rise": "first rise", "lowest": "lowest"}
_BESIDE_BARS = 62  # columns


def mean_curves(scene: Scene[Run], run: Run) -> Picture:
    x, _ = along_stages(run)
    series = [Series(x, run.curve(name), name, name) for name in ("validation", "true")]
    across, up = around_the_dip(run, *map(scene.run.curve, ("validation", "true")))
    title = f"Average curves, training on {run.settings.n} examples"
    return Picture(title, chart(scene, series, across, up), legend=legend(series))


def one_sample(scene: Scene[Run], run: Run) -> Picture:
    (x, across), curves, figures = along_stages(run), run.found.curves, run.found.figures
    series = [Series(x, curves[name][-1], name, name) for name in ("train", "validation", "true")]
    stops = [Rule(name, x=x[int(figures[f"{rule}_stage"][-1])]) for rule, name in _MARKED.items()]
    up = Axis(unit_name(run), 0, 1.3 * scene.run.curve("true")[0])
    lines = chart(scene, series, across, up, stops)
    return Picture(f"Sample {run.done} alone", lines, legend=legend(series))


def rules(scene: Scene[Run], run: Run) -> Picture:
    n, best, size = run.settings.n, run.best_rules()[0], max(scene.width - _BESIDE_BARS, 0)
    lost = {rule: run.figure(rule).mean - run.figure("oracle").mean for rule in _RULES}
    rows: list[list[Line]] = [
        [
            Span(f"{'▸' if rule == best else ' '}{name}", "good bold" if rule == best else ""),
            str(n if rule in RULES[:3] else n + run.settings.validation),
            number(run.usual_stop(rule)),
            amount(run, run.figure(rule).mean),
            bar(lost[rule] / (max(lost.values()) or 1), size, "good" if rule == best else "bad"),
        ]
        for rule, (name, _) in _RULES.items()
    ]
    names = [" when to stop", "examples", run.unit, "true error", "above the ideal" if size else ""]
    header, *lines = table(names, rows, scene.width, "<>>>")
    return Picture("Five ways to stop", lines, [header], Span("▸ best", "good"))


def stopping_answer(run: Run) -> Line:
    best, *close = run.best_rules()
    usual_rival = "lowest" if best == "first_rise" else "first_rise"
    other = close[0] if close else usual_rival
    return asked(
        "When to stop?" if run.unit == "step" else "How close a fit?",
        f"Best is {_RULES[best][1]}, with true error {amount(run, run.figure(best).mean)}; ",
        f"{_RULES[other][1]} gives {amount(run, run.figure(other).mean)}",
        ", not clearly worse." if close else ".",
    )


def split_errors(scene: Scene[Run], run: Run) -> Picture:
    return _by_split(scene, run, "true", "How wrong the model is", "true error")


def split_misses(scene: Scene[Run], run: Run) -> Picture:
    return _by_split(scene, run, "miss", "How far off its estimate is", "typical miss")


def _by_split(scene: Scene[Run], run: Run, curve: str, title: str, name: str) -> Picture:
    ink = "true" if curve == "true" else "validation"
    series = [
        Series(run.stages, run.curve(curve), f"{ink} bold"),
        Series(run.stages, run.curve(curve), f"{ink} bold", style="points"),
    ]
    across = Axis("validation examples", 0, run.settings.n + run.settings.validation)
    best = Rule("best model", x=run.best_splits()[0])
    lines = chart(scene, series, across, Axis.around(name, scene.run.curve(curve)), [best])
    return Picture(title, lines)


def split_table(scene: Scene[Run], run: Run) -> Picture:
    total, best = run.settings.n + run.settings.validation, run.best_splits()[0]
    columns = {
        " to validate": map(number, run.stages),
        " to train": map(number, total - run.stages),
        " true error": (amount(run, value) for value in run.curve("true")),
        " typical miss": (amount(run, value) for value in run.curve("miss")),
    }
    inks = ["good bold" if size == best else "" for size in run.stages]
    rows: list[list[Line]] = [[name, *map(Span, cells, inks)] for name, cells in columns.items()]
    lines = table(rows[0], rows[1:], scene.width, "<" + ">" * len(inks), scene.width // 32)
    return Picture(f"Each way to divide {total} examples", lines)


def split_answer(run: Run) -> Line:
    best, low, high = run.best_splits()
    close = f", and {low} to {high} are close" if low < high else ""
    few, many = (amount(run, run.curve("miss")[end]) for end in (0, -1))
    return asked(
        "How many to validate with?",
        f"{best} give the best model{close}. ",
        f"Its estimate typically misses by {few} with {run.stages[0]:g}, ",
        f"and {many} with {run.stages[-1]:g}.",
    )
