"""The dialog that asks for a prediction."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList, Static

from tuiapp.lessons.lesson import Step
from tuiapp.screens.dialog import Dialog
from tuiapp.widgets.choices import Choices


class Question(Dialog[str]):
    AUTO_FOCUS = "OptionList, Input"

    def __init__(self, step: Step, draft: str, keep_draft: Callable[[str], None]) -> None:
        super().__init__()
        self._step, self._draft, self._keep_draft = step, draft, keep_draft

    def compose(self) -> ComposeResult:
        step = self._step
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title = Content(step.title)
            how = "↑↓ choose" if step.choices else "type"
            dialog.border_subtitle = f"{how} · enter predict · esc look again"
            yield Static(Content(step.text))
            yield Static(Content(step.question), id="question")
            if step.choices:
                yield Choices(map(Content, step.choices), None, compact=True)
            else:
                yield Input(self._draft, compact=True, select_on_focus=False)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close(self._step.choices[event.option_index])

    def on_input_changed(self, event: Input.Changed) -> None:
        self._keep_draft(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value.strip():
            self.close(event.value.strip())
