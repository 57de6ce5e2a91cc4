"""What the pages on bias and variance, and on double descent, say of a run."""

from functools import partial

from engine.labs.capacity.snapshot import Run
from tuiapp.drawing.text import Line, Span, number
from tuiapp.views.capacity.axes import SIZE, ghost_of
from tuiapp.views.common.view import Scene
from tuiapp.views.common.words import asked, error_figure, first_that_fits

_CURES = " Press L or N."
_THREE_PLACES = 0.01, 10  # suit errors between these
_MOSTLY = 2  # times the other part
_SMALL_SHARE = 0.25  # of the noise: bias and variance that add less than this leave little to gain


def parts_sentence(scene: Scene[Run]) -> Line:
    run, at = scene.run, scene.at[SIZE]
    point, name, noise = run.points[at], run.names[at], run.noise
    variance, bias = point.variance, point.bias2
    if noise is None:
        remark = "Bias and noise need the truth, so a file cannot show them."
        if variance > point.held_out_loss:  # of which it should be only a part
            remark = "That exceeds the held-out error: resampling tends to overstate it."
        return asked(
            "How much does the fit depend on the rows?",
            f"At {name} its variance is {_figure(run, variance)}. ",
            _change(scene) or remark,
        )
    if variance + bias <= _SMALL_SHARE * noise:
        head = Span("Mostly noise: " if noise else "No error: ", "good bold")
        why = "No model could do much better."
    elif variance > max(_MOSTLY * bias, noise):
        head, why = Span("Mostly variance: ", "class6 bold"), _why_variance(run, at)
    elif bias > max(_MOSTLY * variance, noise):
        head, why = Span("Mostly bias: ", "class5 bold"), "The fits agree, but all miss the truth."
    else:
        larger = "bias" if bias > variance else "variance"
        head, why = Span("A mix: ", "bold"), f"Besides the noise, the larger part is the {larger}."
    measure = "Brier score" if run.sketch.train.classes else "mean error"
    parts = (("bias²", bias), ("variance", variance), ("noise", noise))
    write = number if bias + variance + noise < _THREE_PLACES[0] else partial(_figure, run)
    sum_ = " + ".join(f"{part} {write(value)}" for part, value in parts)
    total = write(bias + variance + noise)
    endings = [_change(scene) or why, why.removesuffix(_CURES), ""]
    return first_that_fits([[head, f"{sum_} = {measure} {total}. ", each] for each in endings])


def _why_variance(run: Run, at: int) -> str:
    """The first page gives the median error, which can be far below this page's mean."""
    median = run.telling[at]
    if not run.sketch.train.classes and run.points[at].true.mean() > _MOSTLY * median:
        return f"Wild fits inflate it, and the bias too: the median is {number(median)}.{_CURES}"
    return f"Each sample gives another fit.{_CURES}"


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
        return [
            Span("No double descent here: ", "bold"),
            f"it takes sizes with fewer weights than the {run.rows} examples, and sizes with more.",
            " Press n for fewer examples." if run.weights[-1] < run.rows else "",
        ]

    def at(place: int) -> str:
        error = error_figure(run.telling[place], bool(run.sketch.train.classes))
        return f"{run.names[place]} ({error})"

    if found.far_wins:
        outcome = "which beats"
    elif run.telling[found.far] < run.telling[found.first]:
        outcome = "not clearly below"
    else:
        outcome = "which does not beat"
    ending = f"{at(found.far)}, {outcome} the first minimum, {at(found.first)}."
    if found.has_peak:
        return [
            Span("Double descent: ", "bold"),
            f"a peak at {at(found.peak)}, then a fall to {ending}",
        ]
    no, lam = "No" if run.sketch.world else "No clear", run.settings.lam
    head = f"{no} peak at lambda {lam:g}" if lam else f"{no} second descent"
    return [Span(f"{head}: ", "bold"), f"on the far side the best is {ending}"]


def _figure(run: Run, value: float) -> str:
    """Three places where they suffice, so that the parts are seen to add up."""
    low, high = _THREE_PLACES
    suffice = low <= run.points[0].held_out_loss < high and value < high
    return f"{value:.3f}" if suffice else number(value)
