"""The leave-one-out pane: a strip of verdicts, then a line for each held-out example."""

from collections.abc import Callable
from typing import Any

from engine.arrays import Mask
from engine.data.worlds import World, flipped
from engine.labs.common.trace import Trace
from tuiapp.drawing.bars import sparkline
from tuiapp.drawing.text import Lazy, Line, Span, fit, joined, measure, number
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Cursor, Picture, Scene
from tuiapp.views.common.words import FLIPPED, answer, error_figure, example, tick

HELD = "held"
_NARROW = 66  # columns, in which a whole line does not fit


def trace_cursor(trace_of: Callable[[Any], Trace]) -> Cursor[Any]:
    return Cursor(
        HELD,
        count=lambda run: len(trace_of(run)),
        label=lambda run, at: f"left out {at + 1} of {len(trace_of(run).data)}",
        seconds=6,
    )


def trace_picture(
    scene: Scene[Any], trace: Trace, world: World | None, stage: int = -1, when: str = ""
) -> Picture:
    """The trace up to the cursor, for the learner as it stood at `stage`."""
    name = _name(trace) + when
    if not len(trace):
        return message(scene, name, "Training without each example in turn…")
    seen, running = scene.at[HELD] + 1, trace.running_errors(stage)
    e = number(running[seen - 1], 4 if trace.data.classes else 3)
    mean = running[seen - 1] / seen
    first = _first_in_strip(trace, seen, scene.width - 2)
    noisy = flipped(world, trace.data)[trace.rows]
    return Picture(
        name,
        Lazy(seen, _line_drawer(trace, stage, noisy, scene.width)),
        header=[[" ", _strip(trace, stage, noisy, seen, scene.width - 2)]],
        legend=[
            f"e/m = {e}/{seen} = ",
            Span(error_figure(mean, bool(trace.data.classes)), "validation bold"),
            ["  ", FLIPPED, " flipped label"] if noisy.any() and scene.width > _NARROW else "",
        ],
        follow=seen - 1,
        click=lambda column, line: {HELD: min(line, seen - 1) if line >= 0 else first + column - 1},
    )


def _name(trace: Trace) -> str:
    if trace.data.time is not None:
        return "Folds forward in time"
    if trace.data.groups is not None:
        return "Leave one group out" if trace.folds == "loo" else f"{trace.folds}-fold by group"
    return "Leave one out" if trace.folds == "loo" else f"{trace.folds}-fold cross-validation"


def _first_in_strip(trace: Trace, seen: int, width: int) -> int:
    """Of many examples, the strip shows the stretch in which the cursor is."""
    return max(min((seen - 1) // width * width, len(trace.data) - width), 0)


def _strip(trace: Trace, stage: int, noisy: Mask, seen: int, width: int) -> Line:
    """One cell for each example."""
    first = _first_in_strip(trace, seen, width)
    errors = trace.errors[stage, first:seen]
    waiting = Span("·" * (min(len(trace.data) - first, width) - len(errors)), "ghost")
    if trace.data.classes:
        ticks = zip((tick(error == 0) for error in errors), noisy[first:], strict=False)
        return [[Span(t.text, "flipped") if is_noisy else t for t, is_noisy in ticks], waiting]
    return [sparkline((errors / (trace.errors[stage].max() or 1)) ** 0.5, "validation"), waiting]


def _line_drawer(trace: Trace, stage: int, noisy: Mask, width: int) -> Callable[[int], Line]:
    data, running = trace.data, trace.running_errors(stage)
    label = min(max(map(measure, data.classes), default=7), max((width - 62) // 2, 4))
    digits, total = len(str(data.row_numbers.max() + 1)), len(number(running[-1], 4))
    typical = max(measure(example(data, row)) for row in trace.rows[:20])

    def draw(at: int) -> Line:
        row, error = trace.rows[at], trace.errors[stage, at]
        chance = Span(f" ({trace.chances[stage, at]:.2f})", "faint") if data.classes else ""
        outcome = joined(
            [
                [
                    Span("predict ", "faint"),
                    fit(answer(data, trace.answers[stage, at]), label),
                    chance,
                ],
                [
                    Span("label ", "faint"),
                    fit(answer(data, data.y[row]), label),
                    FLIPPED if noisy[at] else " ",
                ],
                tick(error == 0) if data.classes else "",
                [
                    Span("e = ", "faint"),
                    fit(number(running[at], 4 if data.classes else 3), total + 1),
                ],
            ]
        )
        action = f"fold {trace.fold[at] + 1:<2} hides"
        if trace.folds == "loo":
            action = "train without" if width > _NARROW else "without"
        start: Line = [Span(f" {action} row ", "faint"), f"{data.row_numbers[row] + 1:<{digits}}"]
        room = min(width - measure([start, outcome]) - 4, typical)
        return joined([start, fit(example(data, row), room) if room > 5 else "", outcome])

    return draw
