"""The page on which the user adds, moves, removes and relabels examples, and the fit answers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.errors import counted
from engine.labs.common.edits import can_edit, rewritten
from tuiapp.drawing.chart import Chart, Series
from tuiapp.drawing.text import Line, Span
from tuiapp.views.common.plane import Fit, example_mark, fit_picture
from tuiapp.views.common.view import Action, Cell, Cursor, Page, Pane, Picture, Row, Scene
from tuiapp.views.common.words import asked

_ACROSS, _DOWN = 33, 17  # the places at which the crosshair stops

CROSSHAIR = [
    Cursor[Any](
        "across",
        lambda run: _ACROSS,
        lambda run, at: counted(len(run.settings.edits), "edit"),
        start=_ACROSS // 2,
    ),
    Cursor[Any]("down", lambda run: _DOWN, lambda run, at: "", start=_DOWN // 2),
]
HELP = """Edit, for data with one or two inputs: the arrows move the crosshair, and the example
nearest to it is picked out. + adds an example that the model now gets wrong, - removes the nearest,
* gives it the next label, and / moves it to the crosshair. With the mouse, click an empty place to
add, click an example to relabel it, drag it to move it, and drag it off the plot to remove it."""

Changes = Mapping[str, Any]


@dataclass(frozen=True)
class Editor:
    """A place is (x, y) on the plot: two inputs, or one input and the target."""

    scene: Scene[Any]
    fit: Fit

    @property
    def crosshair(self) -> Floats:
        across, down = self.scene.at["across"] / (_ACROSS - 1), self.scene.at["down"] / (_DOWN - 1)
        low, high = self._bounds
        return low + np.array([across, 1 - down]) * (high - low)

    def nearest(self, place: Floats) -> int:
        low, high = self._bounds
        distances = np.square((_places(self.fit.data) - place) / (high - low)).sum(1)
        return int(np.nan_to_num(distances, nan=np.inf).argmin())

    def add(self, place: Floats) -> Changes:
        """On a plane it takes the runner-up class, so that the fit has something to answer."""
        if len(self.fit.data.features) == 1:
            return self._change(None, self._point(place, 0))
        prediction = self.fit.predict(place[None])[0]
        label = prediction.argsort()[-2] if self.fit.data.classes else self.fit.data.y.max()
        return self._change(None, self._point(place, label))

    def move(self, index: int, place: Floats) -> Changes:
        return self._change(index, self._point(place, self.fit.data.y[index]))

    def remove(self, index: int) -> Changes:
        return self._change(index, ())

    def relabel(self, index: int) -> Changes:
        data = self.fit.data
        if not data.classes:
            return {}
        return self._change(index, (*data.X[index], (data.y[index] + 1) % len(data.classes)))

    @property
    def _bounds(self) -> tuple[Floats, Floats]:
        places = _places(self.fit.extent)
        low, high = np.nanmin(places, 0), np.nanmax(places, 0)
        return low, np.where(high > low, high, low + 1)

    def _point(self, place: Floats, label: float) -> tuple[float, ...]:
        """Within the plot, so that its axes stay still, and with no more digits than it shows."""
        low, high = self._bounds
        digits = [2 - math.floor(math.log10(size)) for size in high - low]
        x, y = map(round, place.clip(low, high).tolist(), digits)
        if len(self.fit.data.features) == 2:
            return x, y, label
        return x, round(y) if self.fit.data.classes else y

    def _change(self, index: int | None, point: tuple[float, ...]) -> Changes:
        return {"edits": rewritten(self.scene.run.settings.edits, self.fit.data, index, point)}


def _nearest_mark(editor: Editor) -> Span:
    data, picked = editor.fit.data, editor.nearest(editor.crosshair)
    on_plane = data.classes and len(data.features) == 2
    return Span(example_mark(int(data.y[picked]), False).text if on_plane else "●", "key reverse")


def _invitation(editor: Editor) -> Line:
    return asked(
        "How much can one example change the fit?",
        ["Move ", Span("┼", "key"), " with the arrows. Press + to add an example there, "],
        ["or - to remove the nearest one, ", _nearest_mark(editor), "."],
    )


def _places(data: Dataset) -> Floats:
    return np.column_stack([data.X, data.y])[:, :2]


def _picture(editor: Editor) -> Picture:
    data, (x, y) = editor.fit.data, editor.crosshair
    picked, places = editor.nearest(editor.crosshair), _places(data)
    mark = _nearest_mark(editor)
    on_top = [
        Series(x, y, "key", marker="┼", style="points"),
        Series(places[picked, 0], places[picked, 1], mark.ink, marker=mark.text, style="points"),
    ]
    picture = fit_picture(editor.scene, editor.fit, on_top)
    chart = picture.lines
    assert isinstance(chart, Chart)

    def example_at(cell: Cell) -> int | None:
        found = np.flatnonzero(chart.is_in_cell(places[:, 0], places[:, 1], *cell))
        return int(found[-1]) if found.size else None

    def click(column: int, line: int) -> Changes:
        index, place = example_at((column, line)), chart.point_at(column, line)
        if index is not None:
            return editor.relabel(index)
        return editor.add(np.array(place)) if place else {}

    def drag(start: Cell, end: Cell) -> Changes:
        index, place = example_at(start), chart.point_at(*end)
        if index is None:
            return {}
        return editor.move(index, np.array(place)) if place else editor.remove(index)

    return replace(picture, click=click, drag=drag)


def edit_page(
    fit_of: Callable[[Scene[Any]], Fit],
    data_of: Callable[[Any], Dataset],
    beside: Pane[Any],
    verdict: Callable[[Scene[Any]], Line],
) -> Page[Any]:
    """For a lab with the knob `edits`. Its view must also have the cursors `CROSSHAIR`."""

    def action(
        key: str, label: str, help: str, do: Callable[[Editor, int], Changes]
    ) -> Action[Any]:
        def changes(scene: Scene[Any]) -> Changes:
            editor = Editor(scene, fit_of(scene))
            return do(editor, editor.nearest(editor.crosshair))

        return Action(key, label, help, changes)

    add = action("+", "add", "Add an example at the crosshair", lambda e, _: e.add(e.crosshair))
    remove = action("-", "remove", "Remove the nearest example", Editor.remove)
    relabel = action("*", "relabel", "Give the nearest example the next label", Editor.relabel)
    move = action("/", "move here", "Move the nearest example", lambda e, i: e.move(i, e.crosshair))

    def draw(scene: Scene[Any]) -> Picture:
        return _picture(Editor(scene, fit_of(scene)))

    def sentence(scene: Scene[Any]) -> Line:
        if scene.run.settings.edits:
            return verdict(scene)
        return _invitation(Editor(scene, fit_of(scene)))

    plane = Pane(draw, share=6, cursor="across", selects="down")
    return Page(
        "Edit",
        [Row([plane, replace(beside, share=5)])],
        sentence=sentence,
        when=lambda run: can_edit(data_of(run)),
        actions=[add, remove, replace(relabel, when=lambda run: bool(data_of(run).classes)), move],
    )
