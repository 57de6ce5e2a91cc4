"""The sealed test set, and the key that opens it."""

from typing import Any

from engine.labs.select.snapshot import SearchRun
from tuiapp.drawing.bars import sparkline
from tuiapp.drawing.text import Line, Span, beside, joined, paragraphs
from tuiapp.views.common.prose import inset
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked, tick
from tuiapp.views.select.words import named, value

_NARROWEST = 24  # columns of a block of rows, which its heading needs
_QUESTION = "How good is the pick?"
_RESEALS = "Turning a knob seals it again. But a look can steer your next choice."


def look(scene: Scene[Any]) -> dict[str, Any]:
    """From another page, go to the test set; there, open it."""
    run = scene.run
    if run.settings.view != "test" or run.seal.is_open:
        return {"view": "test"}
    return {"looks": (*run.settings.looks, run.seal.stamp)}


def sentence(scene: Scene[SearchRun]) -> Line:
    run, seal = scene.run, scene.run.seal
    if not seal.is_open:
        return asked(
            _QUESTION,
            f"Sealed away are {seal.rows:,} examples that nothing has touched. ",
            "Settle on your settings, then press Enter (or pass --open) to score them once.",
        )
    if not seal.score:
        return "Making the choice first. The test set is scored after that."
    score = value(run, seal.score.error)
    if seal.looks == 1:
        return asked(
            _QUESTION,
            Span("First look: ", "good bold"),
            f"the test error is {score}. It is unbiased, since nothing was chosen by it.",
        )
    return asked(
        _QUESTION,
        Span(f"Look {seal.looks}: ", "bad bold"),
        f"the test error is {score}. Keeping your best look is a choice too, "
        f"and may be too low by up to about {value(run, seal.selection_bias)}.",
    )


def picture(scene: Scene[SearchRun]) -> Picture:
    """A cell for each row, as far as they fit."""
    run, seal, free = scene.run, scene.run.seal, len(scene.run.labels)
    chosen = named(run, run.chosen) if run.chosen and run.search.selection else "…"
    looks = Span(str(seal.looks), "bad bold" if seal.looks > 1 else "bold")
    facts: Line = [Span("Picked: ", "faint"), chosen, Span(". Looks at the test set: ", "faint")]
    warning = [Span(_RESEALS, "faint")] if seal.is_open else []
    words = paragraphs([[facts, looks], *warning], scene.width - 2)
    width, height = scene.width - 4, max(scene.height - len(words) - 2, 1)
    left = min(max(round(width * free / (free + seal.rows)), _NARROWEST), width - _NARROWEST)
    sealed = [Span("?", "accent")] * seal.rows
    opened, key = _opened(run)
    state = Span(f"{seal.rows:,} examples, {'open' if seal.is_open else 'sealed'}", "key")
    zoom = 2 if 4 * (free + seal.rows) <= width * height else 1
    blocks = [
        [f"{free:,} to pick with", *_cells([Span("•", "train")] * free, left, height, zoom)],
        [state, *_cells(opened or sealed, width - left, height, zoom)],
    ]
    lines = inset([*beside(blocks, 2), "", *words])
    return Picture("The test set", lines, legend=key if opened else "")


def _opened(run: SearchRun) -> tuple[list[Span], Line]:
    """A cell for each test row that has been scored, and their legend."""
    errors = run.seal.errors
    if run.labels.classes:
        return [tick(not each) for each in errors], [tick(True), " right  ", tick(False), " wrong"]
    top = 1.5 * max(errors, default=0) or 1  # the bars stay clear of the line above
    return [sparkline([(each / top) ** 0.5], "accent") for each in errors], "a bar for each error"


def _cells(cells: list[Span], width: int, height: int, zoom: int) -> list[Line]:
    across = min(width // zoom, max(-(-len(cells) * zoom // height), _NARROWEST // zoom))
    starts = range(0, len(cells), across)[: max(height // zoom, 1)]
    rows = (joined(cells[start : start + across], " " * (zoom - 1)) for start in starts)
    return [line for row in rows for line in ("", row)[-zoom:]]
