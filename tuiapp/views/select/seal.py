"""The sealed test set, and the key that opens it."""

from typing import Any

from engine.labs.select.snapshot import SearchRun
from tuiapp.drawing.text import Line, Span, paragraphs
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.select.words import named, value


def look(scene: Scene[Any]) -> dict[str, Any]:
    """From another page, go to the test set; there, open it."""
    run = scene.run
    if run.settings.view != "test" or run.seal.is_open:
        return {"view": "test"}
    return {"looks": (*run.settings.looks, run.seal.stamp)}


def sentence(scene: Scene[SearchRun]) -> Line:
    run, seal = scene.run, scene.run.seal
    if not seal.is_open:
        return [
            Span("Sealed: ", "bold"),
            f"{seal.rows:,} rows that no training or choosing has touched. ",
            "Settle on your settings, then press Enter (or pass --open) to score them once.",
        ]
    if not seal.score:
        return "Making the choice first. The test set is scored after that."
    score = value(run, seal.score.error)
    if seal.looks == 1:
        return [
            Span("First look: ", "good bold"),
            f"the test error is {score}. It is unbiased, since nothing was chosen by it.",
        ]
    return [
        Span(f"Look {seal.looks}: ", "bad bold"),
        f"the test error is {score}. If you keep your best look, that is a choice too, "
        f"and may be too low by up to about {value(run, seal.selection_bias)}.",
    ]


def picture(scene: Scene[SearchRun]) -> Picture:
    run, seal = scene.run, scene.run.seal
    free, width = len(run.labels), scene.width - 3
    left = min(max(round(width * free / (free + seal.rows)), 22), width - 22)
    state = "open" if seal.is_open else "sealed"
    lines: list[Line] = [
        [
            " ",
            f"{free:,} rows to choose with".ljust(left + 1),
            Span(f"{seal.rows:,} rows, {state}", "key"),
        ],
        [
            " ",
            Span("▒" * left, "train"),
            " ",
            Span(("░" if seal.is_open else "█") * (width - left), "accent"),
        ],
        "",
    ]
    chosen = named(run, run.chosen) if run.chosen and run.search.selection else "…"
    words: list[Line] = [
        [Span(" Chosen without the test set: ", "faint"), chosen],
        [
            Span(" Looks at this test set: ", "faint"),
            Span(str(seal.looks), "bad bold" if seal.looks > 1 else "bold"),
        ],
        "",
        Span(
            " Turning a knob seals it again, and the count stands. Every look can steer your "
            "next choice, so only the first is sure to be honest.",
            "faint",
        ),
    ]
    return Picture("The test set", [*lines, *paragraphs(words, scene.width - 1, 1)])
