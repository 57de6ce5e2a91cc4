"""The cures for overfitting, head to head."""

from collections.abc import Callable, Mapping
from typing import Any

from engine.errors import InputError
from engine.labs.cures.snapshot import Run
from tuiapp.drawing.text import Line
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Action, Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import problem_title
from tuiapp.views.cures import comparing, words
from tuiapp.views.cures.ranking import ranking
from tuiapp.views.cures.words import CURE, NAMES

ABOUT = """
One network overfits, and every cure is tried on it, on the same samples. No cure wins everywhere:
press o for another world, and the ranking changes.

Ranking: each bar is the error that a cure saves, and the line across it is a 95% interval. A cure
is green if that is wholly above zero, red if it is wholly below, and grey if it could be luck. The
up and down arrows select a cure, whose mean curves are drawn over those of the uncured network.

Each cure's strength, such as lambda or the step to stop at, is chosen by cross-validation within
the training rows, as you would have to choose it. That choice is sometimes poor, so a cure saves
less than it could with hindsight, and may hurt. On a file there is no true error, and the whole
procedure is scored on rows that were held out of it.

Regions: the uncured and the cured network on the first sample. One sample can go against the
average. Enter opens that cured network in the train lab; bagging has several, and cannot go there.
"""
_WAIT = "Training the network without a cure…"


def _pane(draw: Callable[[Scene[Run]], Picture], share: int = 1) -> Pane[Run]:
    def drawn(scene: Scene[Run]) -> Picture:
        return draw(scene) if scene.run.outcomes else message(scene, "", _WAIT)

    return Pane(drawn, share, cursor=CURE, selects=CURE)


def _cure_sentence(scene: Scene[Run]) -> Line:
    return words.cure_sentence(scene) if scene.run.outcomes else _WAIT


def _open(scene: Scene[Run]) -> Mapping[str, Any]:
    if not scene.run.outcomes:
        raise InputError("There is no cure to open yet.")
    return comparing.in_train(scene.run, words.selected(scene))


RANKING, CURVES = _pane(ranking, 3), _pane(comparing.curves, 2)
BEFORE = _pane(lambda scene: comparing.regions(scene, scene.run.outcomes[0]))
AFTER = _pane(lambda scene: comparing.regions(scene, words.selected(scene)))
COMMANDS = _pane(comparing.commands)

VIEW = View(
    lambda run: problem_title(run.settings.data, run.sketch.train, run.sketch.world),
    words.ranking_sentence,
    [
        Page(
            "Ranking",
            [Row([RANKING, CURVES])],
            [Row([RANKING, CURVES], 16), Row([BEFORE, AFTER], 24)],
        ),
        Page(
            "Regions",
            [Row([BEFORE, AFTER])],
            [Row([BEFORE, AFTER], 24), Row([RANKING, CURVES], 16)],
            sentence=_cure_sentence,
            short="Before and after",
        ),
        Page("Why", [Row([COMMANDS])], [Row([COMMANDS]), Row([BEFORE, AFTER])], _cure_sentence),
    ],
    ABOUT,
    [
        Cursor(
            CURE,
            lambda run: len(run.outcomes),
            lambda run, at: f"↑↓ {NAMES[run.ranking[at].name]}" if run.outcomes else "",
            start=lambda run: 1 if run.sketch.world else 0,  # there, more data tends to come first
        )
    ],
    [
        Action(
            "enter", "open in train", "Open the selected cure in the train lab", _open, lab="train"
        )
    ],
)
