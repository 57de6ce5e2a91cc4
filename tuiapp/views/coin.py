"""The coin: one sequence flip by flip, then every sequence at once."""

from itertools import product
from math import comb

import numpy as np

from engine.errors import counted
from engine.labs.coin import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.bars import bar
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Lazy, Line, Span, fit, joined, number, paragraphs
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import asked, error_figure, tick

ABOUT = """
The learner predicts the side that it has seen more often; a tie counts as half an error.
Leave-one-out hides each flip in turn, predicts it from the others, and counts the errors e.
Press f to type your own flips, and E to bend the coin.

On HTHT it is wrong every time, because hiding a head leaves tails in the majority. But one
sequence shows no bias. Weigh every sequence by its chance, and the average of e/m is exactly the
true error of the learner after m − 1 flips. Page 2 shows this for every m; on a bent coin
leave-one-out runs one flip behind the true error.
"""
_BESIDE_FLIPS, _BESIDE_BARS = 48, 28  # columns that the rest of a line takes
_LEAST_WRITTEN = 0.0005  # a smaller gap would be written as zero
_LEAST_VIEW = np.array([-0.01, 0.01])  # around the error, so that flat curves lie in mid-plot


def sentence(scene: Scene[Run]) -> Line:
    run, expected = scene.run, scene.run.expected
    return asked(
        "Is leave-one-out too high?",
        f"On these flips it gives {_rate(run.error)}. But over all sequences it averages ",
        Span(_rate(expected["loo"]), "validation bold"),
        f": exactly the true error after {counted(run.m - 1, 'flip')}, ",
        Span(_rate(expected["true_m_minus_1"]), "true bold"),
        ".",
    )


def bias_sentence(scene: Scene[Run]) -> Line:
    curves = scene.run.curves
    answer = "By one flip: it learns from m − 1, so its curve is the true error's, one flip late."
    if np.ptp(curves.true) < _LEAST_WRITTEN:
        answer = (
            f"Not on this coin: more flips teach nothing, so both lines stay at "
            f"{_rate(curves.true[0])}. Press e or E for another coin."
        )
    return asked("Is leave-one-out biased?", answer)


def trace(scene: Scene[Run]) -> Picture:
    run, seen, running = scene.run, scene.at["flip"] + 1, scene.run.running_errors
    flips, digits = run.settings.flips, len(str(run.m))
    shown = min(run.m, max(scene.width - _BESIDE_FLIPS - 3 * digits, 1))

    def line(at: int) -> Line:
        flip, first = run.trace[at], min(max(at - shown // 2, 0), run.m - shown)
        return [
            [" ", flips[first:at], Span("?", "key"), flips[at + 1 : first + shown]],
            Span(f"  {flip.heads:>{digits}} H, {flip.tails:>{digits}} T", "faint"),
            [Span(" → predict ", "faint"), f"{flip.prediction:3}"],
            [Span("  it was ", "faint"), flip.label, "  "],
            fit("half" if flip.prediction == "tie" else tick(flip.error == 0), 4),
            [Span("  e = ", "faint"), f"{running[at]:g}"],
        ]

    e = running[seen - 1]
    total: Line = [f"errors/flips: e/m = {e:g}/{seen} = ", Span(_rate(e / seen), "validation bold")]
    lines, click = Lazy(seen, line), by_line("flip", range(seen))
    title = "Predict each flip from the others"
    return Picture(title, lines, legend=total, follow=seen - 1, click=click)


def sequences(scene: Scene[Run]) -> Picture:
    """Grouped by their number of heads, and written out if they fit."""
    run, room = scene.run, scene.width - _BESIDE_BARS
    written = comb(run.m, run.m // 2) * (run.m + 1)
    fits, likeliest = written <= 0.75 * room, run.chances.max()
    size = max(room - written if fits else room // 2, 1)

    def row(heads: int) -> list[Line]:
        chance, score = run.chances[heads], run.scores[heads]
        return [
            Span(f"▸ {heads}", "key") if heads == run.heads else f" {heads}",
            _written_out(run, heads) if fits else bar(chance / likeliest, size, "faint"),
            f"{chance:.3f}",
            _rate(score),
            bar(score, size, "validation"),
        ]

    names = [" heads", "sequences" if fits else "", "chance", "e/m", ""]
    header, *lines = table(names, [*map(row, range(run.m + 1))], scene.width, "><>>")
    key: Line = ["average e/m ", Span(_rate(run.expected["loo"]), "validation bold")]
    title = f"All {number(2.0**run.m)} sequences of {run.m} flips (▸ yours)"
    return Picture(title, lines, [header], key, follow=run.heads + scene.height // 2)


def _written_out(run: Run, heads: int) -> Line:
    every = ("".join(each) for each in product("HT", repeat=run.m) if each.count("H") == heads)
    return joined((Span(each, "key" if each == run.settings.flips else "") for each in every), " ")


def by_size(scene: Scene[Run]) -> Picture:
    curves = scene.run.curves
    sizes, true, loo = curves.sizes[1:], curves.true[1:], curves.loo[1:]  # one flip has no others
    series = [
        Series(sizes, true, "true", "true error"),
        Series(sizes, loo, "validation", "average leave-one-out"),
    ]
    key = legend(series)
    if len(sizes) < scene.width / 3:  # few enough to mark each
        series = [Series(s.x, s.y, f"{s.ink} bold") for s in series] + [
            Series(s.x, s.y, f"{s.ink} bold", marker=s.symbol, style="points") for s in series[::-1]
        ]
    x = Axis("flips m", 1.5, sizes[-1] + 0.5)
    y = Axis.around("error rate", true, loo, true.mean() + _LEAST_VIEW)
    lines = chart(scene, series, x, y, [Rule(f"your m = {scene.run.m}", x=scene.run.m)])
    return Picture("With more and more flips", lines, legend=key)


def slide(scene: Scene[Run]) -> Picture:
    words = (
        "It says that leave-one-out is too high on average (pessimistic), because HTHT scores 1 "
        "where the true error is 0.5. But 10 of the 16 sequences score too low, and on average it "
        "is exact."
    )
    return Picture(
        "Where the lecture's slide is wrong", inset(paragraphs([words], scene.width - 1))
    )


def verdicts(scene: Scene[Run]) -> Picture:
    run, expected = scene.run, scene.run.expected
    gap, possible = expected["loo"] - expected["true_m"], run.scores[run.chances > 0]
    against_m = f"{_rate(gap)} too high, which is what flip {run.m} teaches."
    if gap < _LEAST_WRITTEN:
        against_m = f"right too, as flip {run.m} teaches next to nothing."
    parts: list[Line] = [
        [
            Span(f"For learning from {counted(run.m - 1, 'flip')}: ", "bold"),
            "exactly right on average.",
        ],
        [Span(f"From {run.m} flips: ", "bold"), against_m],
        [
            Span("On one sequence: ", "bold"),
            f"from {_rate(possible.min())} to {_rate(possible.max())}, ",
            f"with a typical miss of {_rate(run.typical_miss)}.",
        ],
    ]
    title = f"How good is leave-one-out on {run.m} flips?"
    return Picture(title, inset(paragraphs(parts, scene.width - 1, indent=2)))


def _rate(error: float) -> str:
    return error_figure(error, is_rate=True)


TRACE, SEQUENCES, SLIDE = Pane(trace, cursor="flip"), Pane(sequences), Pane(slide)
BY_SIZE, VERDICTS = Pane(by_size), Pane(verdicts)

VIEW = View(
    lambda run: f"predict the side seen more often, where P(H) = {run.settings.p:g}",
    sentence,
    [
        Page(
            "Flips",
            [Row([TRACE], 6), Row([SEQUENCES], 8), Row([SLIDE], 5)],
            large=[Row([TRACE, SEQUENCES], 9), Row([BY_SIZE], 26), Row([SLIDE, VERDICTS], 5)],
        ),
        Page(
            "Bias",
            [Row([BY_SIZE], 14), Row([VERDICTS], 5)],
            large=[Row([BY_SIZE], 7), Row([VERDICTS], 1)],
            sentence=bias_sentence,
        ),
    ],
    ABOUT,
    [Cursor("flip", lambda run: run.m, lambda run, at: f"flip {at + 1} of {run.m}", seconds=3)],
)
