"""The coin: one sequence flip by flip, then every sequence at once."""

from math import comb

from engine.arrays import ROUNDING
from engine.labs.coin import Run
from tuiapp.drawing.axis import Axis
from tuiapp.drawing.bars import bar
from tuiapp.drawing.chart import Rule, Series, chart, legend
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Lazy, Line, Span, fit, number, paragraphs
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.view import Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import tick

ABOUT = """
The learner predicts the side that it has seen more often; a tie counts as half an error.
Leave-one-out hides each flip in turn, predicts it from the others, and counts the errors e.
Press f to type your own flips, and E to bend the coin.

On HTHT it is wrong every time, because hiding a head leaves tails in the majority. But one
sequence shows no bias. Weigh every sequence by its chance, and the average score is exactly the
true error of the learner after m − 1 flips. Page 2 shows this for every m.
"""
_BESIDE_FLIPS, _BESIDE_BARS = 58, 46  # columns that the rest of a line takes


def sentence(scene: Scene[Run]) -> Line:
    run, expected = scene.run, scene.run.expected
    return [
        f"These flips score {run.error:.3g}. Over every sequence of {run.m} the average score is ",
        Span(f"{expected['loo']:.5g}", "validation bold"),
        f": exactly the true error after {run.m - 1}. After {run.m} it is ",
        Span(f"{expected['true_m']:.5g}", "true bold"),
        ".",
    ]


def trace(scene: Scene[Run]) -> Picture:
    run, seen, running = scene.run, scene.at["flip"] + 1, scene.run.running_errors
    flips, shown = run.settings.flips, min(run.m, max(scene.width - _BESIDE_FLIPS, 1))
    digits = len(str(run.m))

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
    total: Line = [f"e/m = {e:g}/{seen} = ", Span(f"{e / seen:.3g}", "bold")]
    lines, click = Lazy(seen, line), by_line("flip", range(seen))
    return Picture("Hide each flip in turn", lines, legend=total, follow=seen - 1, click=click)


def sequences(scene: Scene[Run]) -> Picture:
    run, size = scene.run, max((scene.width - _BESIDE_BARS) // 2, 3)
    likeliest = run.chances.max()
    rows: list[list[Line]] = [
        [
            Span(f"▸ {heads}", "key") if heads == run.heads else f" {heads}",
            number(comb(run.m, heads)),
            f"{chance:.4f}",
            bar(chance / likeliest, size, "faint"),
            f"{score:.3f}",
            bar(score, size, "validation"),
        ]
        for heads, (chance, score) in enumerate(zip(run.chances, run.scores, strict=True))
    ]
    names = [" heads", "sequences", "chance", "", "score e/m", ""]
    header, *lines = table(names, rows, scene.width, ">>><><")
    average = f"▸ yours  average {run.expected['loo']:.5g}, spread {run.expected['spread']:.2f}"
    title = f"Every sequence of {run.m} flips"
    return Picture(title, lines, [header], average, follow=run.heads + scene.height // 2)


def by_size(scene: Scene[Run]) -> Picture:
    run = scene.run
    series = [
        Series(run.sizes, run.expected_scores, "validation", "average score"),
        Series(run.sizes, run.true_errors, "true", "true error"),
    ]
    if len(run.sizes) < scene.width / 3:  # few enough to mark each, with the scores a little aside
        aside = run.sizes + 1.2 * len(run.sizes) / scene.width
        series = [
            Series(run.sizes, run.true_errors, "ghost"),
            Series(aside, run.expected_scores, "validation", "average score", style="points"),
            Series(run.sizes, run.true_errors, "true", "true error", style="points"),
        ]
    best = min(run.settings.p, 1 - run.settings.p)
    floor = "knowing the coin" if best < 0.5 else "a fair coin cannot be learned: press E"
    rules = [Rule(f"m = {run.m}", x=run.m), Rule(floor, y=best)]
    x, y = (
        Axis("flips", 0.5, len(run.sizes) + 0.5),
        Axis("error", min(max(best - 0.02, 0), 0.28), 0.52),
    )
    return Picture("For each m", chart(scene, series, x, y, rules), legend=legend(series))


def slide(scene: Scene[Run]) -> Picture:
    words = (
        " It calls leave-one-out pessimistic for m − 1 examples, since HTHT scores 1 where the "
        "truth is 0.5. But that is one unlucky sample: on average it is right."
    )
    return Picture("Where the lecture's slide is wrong", paragraphs([words], scene.width - 1, 1))


def verdicts(scene: Scene[Run]) -> Picture:
    run, expected = scene.run, scene.run.expected
    gap = expected["loo"] - expected["true_m"]
    against_m = f"too high by {gap:.3g}, which is what the last flip teaches."
    if gap < ROUNDING:
        against_m = f"no gap, as flip {run.m} teaches nothing. Try HTHTH at p 0.7."
    parts: list[Line] = [
        [
            Span(f" Against m − 1 = {run.m - 1}: ", "bold"),
            "exactly right on average, for any coin.",
        ],
        [Span(f" Against m = {run.m}: ", "bold"), against_m],
        [
            Span(" On one sample: ", "bold"),
            f"scores run from {run.scores.min():.2g} to {run.scores.max():.2g}, "
            f"with a spread of {expected['spread']:.2f}.",
        ],
    ]
    return Picture("Is it pessimistic?", paragraphs(parts, scene.width - 1, indent=3))


TRACE, SEQUENCES, SLIDE = Pane(trace, cursor="flip"), Pane(sequences), Pane(slide)
BY_SIZE, VERDICTS = Pane(by_size), Pane(verdicts)

VIEW = View(
    lambda run: f"{run.m} flips of a coin with P(H) = {run.settings.p:g}",
    sentence,
    [
        Page(
            "Flips",
            [Row([TRACE], 6), Row([SEQUENCES], 8), Row([SLIDE], 5)],
            large=[Row([TRACE, SEQUENCES], 14), Row([BY_SIZE], 23), Row([SLIDE, VERDICTS], 6)],
        ),
        Page(
            "Bias",
            [Row([BY_SIZE], 14), Row([VERDICTS], 5)],
            large=[Row([BY_SIZE], 7), Row([VERDICTS], 1)],
        ),
    ],
    ABOUT,
    [Cursor("flip", lambda run: run.m, lambda run, at: f"flip {at + 1} of {run.m}", seconds=3)],
)
