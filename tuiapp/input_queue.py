"""Keys that arrive together, as they do on a slow line, are taken in the order typed.

Where text is typed, Textual inserts a letter at once, but a backspace or Enter first travels up to
the app. So a letter typed later could overtake it.
"""

import asyncio
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

_ROUNDS = 3  # a key runs a binding, which posts a message, which may close the dialog
_LONGEST_WAIT = 0.2  # seconds, for a widget that is removed before it answers


class InputQueue:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: list[events.Event] = []  # the first is being dealt with
        self._feeding: asyncio.Task[None] | None = None

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def holds_back(self, event: events.Event) -> bool:
        """Whether the event must wait its turn. If so, it will be posted to the app again."""
        if not isinstance(event, events.InputEvent | events.Paste) or event.is_forwarded:
            return False
        if self._waiting and event is self._waiting[0]:
            return False
        if not (self._waiting or _takes_text(self._app)):
            return False
        self._waiting.append(event)
        if len(self._waiting) == 1:
            self._feeding = asyncio.create_task(self._feed())
        return True

    async def _feed(self) -> None:
        app = self._app
        while self._waiting:
            app.post_message(self._waiting[0])
            await _drained(app)
            for _ in range(_ROUNDS if _takes_text(app) else 0):
                for node in (app.focused or app.screen).ancestors_with_self:
                    await _drained(node)
            self._waiting.pop(0)


def _takes_text(app: App[Any]) -> bool:
    return app.screen.is_modal or bool(app.focused and app.focused.check_consume_key("a", "a"))


async def _drained(node: MessagePump) -> None:
    """Wait until the node has dealt with every message that it now has."""
    done = asyncio.Event()
    if node.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), None if isinstance(node, App) else _LONGEST_WAIT)
