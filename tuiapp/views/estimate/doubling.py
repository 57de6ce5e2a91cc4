"""The lecture's third and fourth questions: what twice the examples do to the curves."""

from engine.labs.common.simulation import FEWEST_SAMPLES
from engine.labs.estimate.snapshot import Run
from tuiapp.drawing.chart import Series, band, chart, legend
from tuiapp.drawing.inks import MARKERS, tint
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, joined, number
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked
from tuiapp.views.estimate.curves import along_stages, around_the_dip
from tuiapp.views.estimate.words import amount, size

_TIMES = ("before", "after")
_FIGURES = {
    "train": "Training error at the end",
    "best": "True error, each sample at its best",
    "final": "True error at the end",
    "mean": "Validation error",
    "noise": "Validation's typical miss",
    "optimism": "Optimism of its lowest point",
    "chosen": "True error, if stopped there",
}
_DIRECTIONS = {0: "no clear change", 1: "↑ rises", -1: "↓ falls"}


def _sizes(run: Run) -> tuple[int, int]:
    rows = run.settings.n if run.settings.view == "double-train" else run.settings.validation
    return rows, 2 * rows


def training_errors(scene: Scene[Run], run: Run) -> Picture:
    return _both_sizes(scene, run, "train", "Training error")


def true_errors(scene: Scene[Run], run: Run) -> Picture:
    return _both_sizes(scene, run, "true", "True error")


def _both_sizes(scene: Scene[Run], run: Run, name: str, title: str) -> Picture:
    x, (few, many) = along_stages(run)[0], _sizes(run)
    series = [
        Series(x, run.curve(f"{name}_before"), "faint", f"{few} examples", "x"),
        Series(x, run.curve(f"{name}_after"), name, f"{many} examples", MARKERS[name]),
    ]
    across, up = around_the_dip(run, *(scene.run.curve(f"{name}_{when}") for when in _TIMES))
    return Picture(title, chart(scene, series, across, up), legend=legend(series))


def before(scene: Scene[Run], run: Run) -> Picture:
    return _noise(scene, run, 0)


def after(scene: Scene[Run], run: Run) -> Picture:
    return _noise(scene, run, 1)


def _noise(scene: Scene[Run], run: Run, time: int) -> Picture:
    """The band in which most validation curves lie. Both times have one axis."""
    x, when = along_stages(run)[0], _TIMES[time]
    low, high = run.noise_band(f"validation_{when}", f"true_{when}")
    series = [
        Series(x, low, "validation"),
        Series(x, high, "validation"),
        Series(x, run.curve(f"true_{when}"), "true", "true"),
    ]
    across, up = around_the_dip(run, *scene.run.noise_band("validation_before", "true_before"))
    lines = chart(scene, series, across, up, backdrop=band(x, low, high, tint(1)))
    key = joined([Span("+ 80% of validations", f"validation {tint(1)}"), legend(series)])
    return Picture(f"With {_sizes(run)[time]} validation examples", lines, legend=key)


def changes(scene: Scene[Run], run: Run) -> Picture:
    rows: list[list[Line]] = []
    for key, name in _FIGURES.items():
        if f"{key}_change" in run.found.figures:
            change = run.figure(f"{key}_change")
            sign = change.sign if run.done >= FEWEST_SAMPLES else 0
            means = (amount(run, run.figure(f"{key}_{when}").mean) for when in _TIMES)
            rows.append([f" {name}", *means, Span(_DIRECTIONS[sign], "bold" if sign else "")])
    names = ["", *(f"with {count}" for count in _sizes(run)), ""]
    header, *lines = table(names, rows, scene.width, "<>>")
    return Picture("On average", lines, [header])


def _moves(run: Run, key: str) -> str:
    change = run.figure(f"{key}_change")
    by = size(run, change)
    return {0: "shows no clear change", 1: f"rises by {by}", -1: f"falls by {by}"}[change.sign]


def double_train_answer(run: Run) -> Line:
    return asked(
        "Double the training set?",
        f"Training error {_moves(run, 'train')}; the lowest true error {_moves(run, 'best')}; "
        f"the final one {_moves(run, 'final')}.",
    )


def double_validation_answer(run: Run) -> Line:
    old, new = (run.figure(f"noise_{when}").mean for when in _TIMES)
    return asked(
        "Double the validation set?",
        f"Its average error {_moves(run, 'mean')}.",
        f" Its typical miss is divided by {number(old / new, 2)} (in theory 1.4)." if new else "",
    )
