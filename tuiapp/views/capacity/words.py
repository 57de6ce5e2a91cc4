"""What the pages on bias and variance, and on double descent, say of a run."""

from engine.labs.capacity.snapshot import Run
from tuiapp.drawing.text import Line, Span, number
from tuiapp.views.capacity.axes import SIZE, ghost_of
from tuiapp.views.common.view import Scene
from tuiapp.views.common.words import error_figure

_MOSTLY = 2  # times the other part
_SMALL_SHARE = 0.25  # of the noise: bias and variance that add less than this leave little to gain


def parts_sentence(scene: Scene[Run]) -> Line:
    run, at = scene.run, scene.at[SIZE]
    point, name, noise = run.points[at], run.names[at], run.noise
    variance, bias = point.variance, point.bias2
    if noise is None:
        return [
            Span(f"Variance {_figure(run, variance)}: ", "bold"),
            f"so much do fits of {name} differ when the rows are resampled. ",
            _change(scene) or "Bias and noise need the truth, so a file cannot show them.",
        ]
    if variance + bias <= _SMALL_SHARE * noise:
        head, why = Span("Mostly noise: ", "good bold"), "No model could do much better."
    elif variance > max(_MOSTLY * bias, noise):
        head, why = (
            Span("Mostly variance: ", "class6 bold"),
            "Each sample gives another fit. Press L or N.",
        )
    elif bias > max(_MOSTLY * variance, noise):
        head, why = Span("Mostly bias: ", "class5 bold"), "The fits agree, but all miss the truth."
    else:
        larger = "bias" if bias > variance else "variance"
        head, why = Span("A mix: ", "bold"), f"Besides the noise, the larger part is the {larger}."
    measure = "Brier score" if run.sketch.train.classes else "mean error"
    parts = (("bias²", bias), ("variance", variance), ("noise", noise))
    sum_ = " + ".join(f"{part} {_figure(run, value)}" for part, value in parts)
    total = _figure(run, bias + variance + noise)
    return [head, f"{sum_} = {measure} {total}. ", _change(scene) or why]


def _change(scene: Scene[Run]) -> str:
    """What the last turn of lambda, or of n, did to the parts at this size."""
    run, ghost, size = scene.run, ghost_of(scene), scene.run.sizes[scene.at[SIZE]]
    if not ghost or size not in ghost.sizes[: len(ghost.points)]:
        return ""
    old, new = ghost.settings, run.settings
    if (old.lam == new.lam) == (old.n == new.n) or old.noise != new.noise:
        return ""
    turned = f"n {old.n}" if old.lam == new.lam else f"lambda {old.lam:g}"
    before = ghost.points[ghost.sizes.index(size)]
    variance = f"the variance was {_figure(run, before.variance)}"
    if run.noise is None:
        return f"At {turned} {variance}."
    if before.variance > before.bias2 and not before.shows_bias:
        return f"At {turned} {variance}, with no clear bias."
    return f"At {turned} {variance}, and bias² {_figure(run, before.bias2)}."


def descent_sentence(scene: Scene[Run]) -> Line:
    run, found = scene.run, scene.run.descent
    if found is None:
        return (
            f"The peak comes where the weights just outnumber the {run.rows} examples, and these "
            "sizes do not lie on both sides of that. Press n for fewer examples."
        )

    def at(place: int) -> str:
        error = error_figure(run.telling[place], bool(run.sketch.train.classes))
        return f"{run.names[place]} ({error})"

    if found.far_wins:
        outcome = "which beats"
    elif run.telling[found.far] < run.telling[found.first]:
        outcome = "about level with"
    else:
        outcome = "which does not beat"
    ending = f"{at(found.far)}, {outcome} the first minimum, {at(found.first)}."
    if found.has_peak:
        return [
            Span("Double descent: ", "bold"),
            f"a peak at {at(found.peak)}, then a fall to {ending}",
        ]
    head = f"No peak at lambda {run.settings.lam:g}" if run.settings.lam else "No second descent"
    return [Span(f"{head}: ", "bold"), f"on the far side the best is {ending}"]


def _figure(run: Run, value: float) -> str:
    """Three places where they suffice, so that the parts are seen to add up."""
    return (
        f"{value:.3f}" if 0.01 <= run.points[0].held_out_loss < 10 and value < 10 else number(value)
    )
