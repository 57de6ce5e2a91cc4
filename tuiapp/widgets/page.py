"""A page of a lab: its rows of panes, and the tabs that lead to the other pages."""

from collections.abc import Sequence
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, HorizontalGroup, Vertical
from textual.content import Content
from textual.widgets import Static, Tab, Tabs

from tuiapp.views.common.view import Row, Scene
from tuiapp.widgets.pane import PaneView, Passing

_FRAME = 3  # the columns that a pane's borders and scroll bar take


class _Row(Horizontal, Passing):
    pass


class PageView(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row[Any]] = ()
        self.panes: list[PaneView] = []
        self._instead = ""

    def compose(self) -> ComposeResult:
        if not self.rows:
            yield Static(self._instead, id="instead")
        panes = iter(self.panes)
        for row in self.rows:
            strip = _Row(*(next(panes) for _ in row.panes))
            strip.styles.height = f"{row.share}fr"
            yield strip

    async def lay_out(self, rows: Sequence[Row[Any]], instead: str) -> None:
        """Show these rows or, if there are none, a few words instead."""
        if rows != self.rows or (not rows and instead != self._instead):
            self.screen.minimize()
            self.rows, self._instead = rows, instead
            self.panes = [PaneView(pane) for row in rows for pane in row.panes]
            await self.recompose()
        focused = self.screen.focused
        if self.panes and isinstance(focused, PaneView | None) and focused not in self.panes:
            self.screen.set_focus(self.panes[0], scroll_visible=False)

    def draw(self, scene: Scene[Any]) -> None:
        panes = iter(self.panes)
        for row in self.rows:
            for pane in row.panes:
                view = next(panes)
                if view.is_maximized:
                    view.styles.width = "100%"
                elif pane.wants:
                    most = self.app.size.width // max(len(row.panes), 2)
                    view.styles.width = min(pane.wants(scene.run) + _FRAME, most)
                else:
                    view.styles.width = f"{pane.share}fr"
                view.draw(scene)

    @property
    def focused_first(self) -> list[PaneView]:
        return sorted(self.panes, key=lambda view: view is not self.screen.focused)

    @property
    def cursors(self) -> list[str]:
        """What plays on this page, the focused pane's cursor first."""
        names = (view.pane.cursor for view in self.focused_first)
        return list(dict.fromkeys(filter(None, names)))


class PageTabs(HorizontalGroup):
    """A tab's id ends in the digit that opens its page."""

    def __init__(self) -> None:
        super().__init__()
        self._titles: list[str] = []

    @property
    def wanted(self) -> int:
        """The columns that it needs."""
        return sum(len(f" 1 {title} ") for title in self._titles)

    def compose(self) -> ComposeResult:
        if self._titles:
            labels = (
                Content.assemble((f"{digit} ", "bold $accent"), title)
                for digit, title in enumerate(self._titles, 1)
            )
            tabs = Tabs(*(Tab(label, id=f"page-{at}") for at, label in enumerate(labels, 1)))
            tabs.can_focus = False
            yield tabs

    async def show(self, titles: list[str], current: int) -> None:
        if titles != self._titles:
            self._titles = titles
            self.styles.width = self.wanted
            await self.recompose()
        for tabs in self.query(Tabs):
            with tabs.prevent(Tabs.TabActivated):
                tabs.active = f"page-{current + 1}"
