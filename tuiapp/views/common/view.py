"""The form of a view: pages of panes, the cursors that move through a run, and its words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from engine.labs.common.knob import Settings
from engine.labs.common.lab import Snapshot
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import Line

R = TypeVar("R", bound=Snapshot)
S = TypeVar("S", bound=Settings)

TITLE_MARGIN = 4  # the columns of a pane that its title or legend cannot use

# From a column and an index into a picture's lines (negative in its header), to what a click there
# asks for: places by the name of a cursor, and values by the name of a setting.
Click = Callable[[int, int], Mapping[str, Any]]
Cell = tuple[int, int]  # such a column and index


@dataclass(frozen=True, eq=False)
class Scene(Generic[R]):
    """All that a pane draws from."""

    run: R
    ghost: R | None  # the run before the last change of a knob, on the same data
    at: Mapping[str, int]  # where each cursor stands, by name; always in range
    marks: frozenset[int] = frozenset()  # the selections toggled with Enter
    width: int = 80
    height: int = 16
    look: Look = field(default_factory=Look)
    enter_is_free: bool = False  # it is not on paper, nor in a lesson, which keeps it for itself


@dataclass(frozen=True)
class Picture:
    """What a pane shows. Lines beyond its height scroll beneath the header."""

    title: Line
    lines: Sequence[Line]
    header: Sequence[Line] = ()
    legend: Line = ""  # beside the title, or in the lower border if that is too short
    follow: int | None = None  # a line to keep in sight
    click: Click | None = None
    drag: Callable[[Cell, Cell], Mapping[str, Any]] | None = None  # from one cell to another


@dataclass(frozen=True)
class Cursor(Generic[R]):
    """A place within a run. Moving it redraws the screen and computes nothing."""

    name: str
    count: Callable[[R], int]
    label: Callable[[R, int], str]  # the whole phrase, as in "step 60 of 2000"
    seconds: float = 0  # how long it takes to play through; 0 if it does not play
    key: str = ""  # a letter that steps it round, as a knob's does
    help: str = ""
    page: str = ""  # the only page on which its key is shown, if there is one
    start: int | Callable[[R], int] = 0  # where one that does not play begins; -1 is the end

    def resting_place(self, run: R) -> int:
        """Where it comes to stand if nobody moves it."""
        start = self.start(run) if callable(self.start) else self.start
        return (-1 if self.seconds else start) % max(self.count(run), 1)


@dataclass(frozen=True)
class Action(Generic[R]):
    """A key that changes settings according to what is on screen, or that opens another lab.

    If it cannot be done now, `changes` raises InputError to say why.
    """

    key: str
    label: str
    help: str
    changes: Callable[[Scene[R]], Mapping[str, Any]]
    when: Callable[[R], bool] = lambda run: True  # whether its key is shown among the knobs
    lab: str = ""  # to open, with the changes made to its defaults


@dataclass(frozen=True)
class Pane(Generic[R]):
    draw: Callable[[Scene[R]], Picture]
    share: int = 1  # of its row's width
    wants: Callable[[R], int] | None = None  # or the columns it needs, up to half of the row
    cursor: str = ""  # what ← and → move while it has the focus
    selects: str = ""  # a cursor that ↑ and ↓ move, in place of scrolling
    places: Callable[[Scene[R]], Sequence[int]] | None = None  # where it may stop, in rising order


@dataclass(frozen=True)
class Row(Generic[R]):
    panes: Sequence[Pane[R]]
    share: int = 1  # of the page's height


@dataclass(frozen=True)
class Page(Generic[R]):
    name: str
    rows: Sequence[Row[R]]
    large: Sequence[Row[R]] = ()  # the rows to use instead in a large window
    sentence: Callable[[Scene[R]], Line] | None = None  # in place of the view's
    when: Callable[[R], bool] = lambda run: True
    actions: Sequence[Action[R]] = ()  # besides the view's
    short: str = ""  # for its tab, if the name is too long for that

    @property
    def tab(self) -> str:
        return self.short or self.name.capitalize()


@dataclass(frozen=True)
class View(Generic[R]):
    title: Callable[[R], Line]  # what follows the lab's name: the data, its target, the model
    sentence: Callable[[Scene[R]], Line]  # what the picture means now; 150 characters fit
    pages: Sequence[Page[R]]
    about: str  # for the help screen, in paragraphs
    cursors: Sequence[Cursor[R]] = ()
    actions: Sequence[Action[R]] = ()
    page_setting: str = ""  # if each page is a run of its own: the setting that names the page
    web_pages: Sequence[Page[R]] = ()  # for --html, if that is read by others than the lab's user

    def at_page(self, settings: S, page: str) -> S:
        """The settings that compute a page."""
        if page and self.page_setting:
            return settings.changed({self.page_setting: page})
        return settings

    def pages_of(self, run: R) -> list[Page[R]]:
        return [page for page in self.pages if page.when(run)]

    def result_scene(self, run: R, look: Look, width: int = 80, height: int = 16) -> Scene[R]:
        """The run as it stands when everything has played."""
        at = {c.name: c.resting_place(run) for c in self.cursors}
        return Scene(run, None, at, frozenset(), width, height, look)
