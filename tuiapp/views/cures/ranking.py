"""The cures in order, each with its gain and that gain's interval."""

import numpy as np

from engine.evaluation.intervals import Interval
from engine.labs.cures.measuring import Outcome
from engine.labs.cures.remedies import NONE
from engine.labs.cures.snapshot import Run
from tuiapp.drawing.axis import Axis, Scale
from tuiapp.drawing.canvas import Canvas
from tuiapp.drawing.inks import tint
from tuiapp.drawing.text import Line, Span, fit, inked, joined, measure, paragraphs
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.cures import words
from tuiapp.views.cures.words import CURE, INKS, NAMES, WHY, figure

_NAME = 2 + max(map(len, NAMES.values()))  # columns, with the pointer
_FOR_ERROR, _FOR_STRENGTH = 56, 70  # columns of the pane, from which it has these too
_BARS = {"helps": tint(2, True), "cannot-tell": tint(8, True), "hurts": tint(5, True)}
_LEAST_SIDE = 0.4  # of the gains' range lies on each side of zero, for its label


def ranking(scene: Scene[Run]) -> Picture:
    run, at = scene.run, scene.at[CURE]
    gains = [run.gain(each) for each in run.ranking]
    columns = {
        "saves": [
            "" if c.name == NONE else figure(run, g.error, "+")
            for c, g in zip(run.ranking, gains, strict=True)
        ]
    }
    if scene.width >= _FOR_ERROR:
        columns["error"] = [figure(run, each.error) for each in run.ranking]
    if scene.width >= _FOR_STRENGTH:
        columns["usually chosen"] = [words.strength(each) for each in run.ranking]
    widths = [1 + max(map(len, [name, *cells])) for name, cells in columns.items()]
    room = max(scene.width - _NAME - sum(widths) - len(widths) - 2, 5)
    scale = _scale(gains)

    def line(name: Line, plot: Line, cells: list[Line]) -> Line:
        return joined(
            [fit(name, _NAME), plot, *(fit(c, w, ">") for c, w in zip(cells, widths, strict=True))],
            " ",
        )

    lines: list[Line] = []
    for place, (cure, gain) in enumerate(zip(run.ranking, gains, strict=True)):
        effect = run.effect(cure)
        ink = "faint" if cure.name == NONE else INKS[effect]
        name = Span(f"{'▸' if place == at else ' '} {NAMES[cure.name]}", ink)
        cells = [
            Span(each[place], ink if key == "saves" else "faint") for key, each in columns.items()
        ]
        plot = _whisker(gain, scale, room, effect, cure.name == NONE)
        lines.append(
            line(inked(fit(name, _NAME), "selected") if place == at else name, plot, [*cells])
        )
    lines += [Span(f"  {NAMES[name]}…", "ghost") for name in run.names[len(run.outcomes) :]]
    header = inked(line(" ", _sides(scale, room), [*columns]), "faint")
    details = inset(paragraphs(_details(run, words.selected(scene)), scene.width - 2))
    lines += ["", *details][: max(scene.height - 1 - len(lines), 0)]
    what = "True error saved" if run.sketch.world else "Held-out error saved"
    title = f"{what}, over {run.settings.samples} samples" if run.sketch.world else what
    key = joined([Span("● gain", "faint"), Span("├─┤ its 95% interval", "faint")])
    return Picture(title, lines, [header], key, at, by_line(CURE, range(len(run.ranking))))


def _scale(gains: list[Interval]) -> Scale:
    low, high = min(each.low for each in gains), max(each.high for each in gains)
    least = _LEAST_SIDE * (high - low) or 1
    return Axis("", min(low, -least), max(high, least)).fitted([])


def _column(scale: Scale, value: float, room: int) -> int:
    return int(np.rint(scale.place(value) * (room - 1)))


def _whisker(gain: Interval, scale: Scale, room: int, effect: str, is_none: bool) -> Line:
    """A bar from zero to the gain, under the interval."""
    canvas, ink = Canvas(room, 1), INKS[effect] or "faint"
    zero, middle, low, high = (_column(scale, value, room) for value in (0, *gain))
    canvas.put(zero, 0, "┊", "faint")
    if not is_none:
        # An interval that is clear of zero is drawn clear of it.
        side = {"helps": (zero + 1, room), "hurts": (0, zero - 1)}.get(effect, (0, room))
        middle, low, high = np.clip([middle, low, high], *side).tolist()
        canvas.put(low, 0, f"├{'─' * (high - low - 1)}┤"[: high - low + 1], ink)
        canvas.put(middle, 0, "●", f"{INKS[effect]} bold")
        for column in range(min(zero + 1, middle), max(zero, middle + 1)):
            canvas.inks[0][column] += f" {_BARS[effect]}"
    return canvas.lines()[0]


def _sides(scale: Scale, room: int) -> Line:
    canvas, zero = Canvas(room, 1), _column(scale, 0, room)
    left = next((each for each in ("← hurts ", "hurts ", "← ") if measure(each) <= zero), "")
    right = next((e for e in (" helps →", " helps", " →") if measure(e) < room - zero), "")
    canvas.put(zero - measure(left), 0, f"{left}0{right}")
    return canvas.lines()[0]


def _details(run: Run, cure: Outcome) -> list[Line]:
    if cure.name == NONE:
        return [[Span("No cure: ", "bold"), WHY[NONE]]]
    gain, ties = run.gain(cure), run.ties(cure)
    amount = f"it saves {words.span_of(run, gain)}."
    if run.effect(cure) == "hurts":
        amount = f"it costs {figure(run, -gain.high)} to {figure(run, -gain.low)}."
    elif gain.low < 0 < gain.high:
        amount = f"it may cost {figure(run, -gain.low)}, or save {figure(run, gain.high)}."
    unclear = (
        [Span(f"It cannot be told from {words.listed(ties, 'or', 3)}.", "faint")] if ties else []
    )
    return [[words.head(run, cure), amount], words.why(run, cure), *unclear]
