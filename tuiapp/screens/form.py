"""A dialog for typing exact values."""

from collections.abc import Callable, Mapping
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Label

from engine.errors import InputError
from engine.labs.common.knob import Knob
from tuiapp.screens.dialog import Dialog


class Form(Dialog[None]):
    """One field for each knob. `apply` gets the edited ones, None if emptied, and may refuse."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,tab", "app.focus_next", priority=True),
        Binding("up,shift+tab", "app.focus_previous", priority=True),
    ]
    AUTO_FOCUS = "Input"

    def __init__(
        self,
        title: str,
        knobs: Mapping[str, Knob],
        values: Mapping[str, object],
        apply: Callable[[dict[str, str | None]], None],
    ) -> None:
        super().__init__()
        self._title, self._knobs, self._apply = title, knobs, apply
        self._texts = {name: knob.write(values.get(name)) for name, knob in knobs.items()}

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = self._title
            dialog.border_subtitle = "↑↓ field · enter apply · esc cancel · empty is the default"
            with VerticalScroll(can_focus=False):
                for name, knob in self._knobs.items():
                    yield HorizontalGroup(
                        Label(knob.flag), Input(self._texts[name], name=name, compact=True)
                    )
            yield Label(id="advice")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if knob := self._knobs.get(event.widget.name or ""):
            self._advise(f"{knob.help}. {knob.allowed.capitalize()}".strip(), refused=False)

    def on_input_submitted(self) -> None:
        typed = {str(field.name): field.value.strip() for field in self.query(Input)}
        try:
            self._apply({k: text or None for k, text in typed.items() if text != self._texts[k]})
        except InputError as error:
            self._advise(str(error), refused=True)
        else:
            self.close()

    def _advise(self, text: str, refused: bool) -> None:
        advice = self.query_one("#advice", Label)
        advice.update(Content(text))
        advice.set_class(refused, "refused")
