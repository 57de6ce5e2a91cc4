"""A place on a lab's screen, written as its page and any cursors: "Errors,step:12"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.errors import InputError, suggest
from tuiapp.views.common.view import View


@dataclass(frozen=True)
class Place:
    page: str = ""
    cursors: Mapping[str, int] = field(default_factory=dict)  # from 0; written from 1

    @classmethod
    def read(cls, text: str, view: View[Any]) -> "Place":
        page, *rest = (part.strip() for part in text.split(","))
        pages = {each.name.casefold(): each.name for each in view.pages}
        if page and page.casefold() not in pages:
            raise InputError(f"The lab has no page {page!r}. {suggest(page, pages.values())}")
        names, cursors = [cursor.name for cursor in view.cursors], {}
        for name, _, position in (part.partition(":") for part in rest):
            if name not in names:
                raise InputError(f"The lab has no cursor {name!r}. {suggest(name, names)}")
            if not position.isdecimal() or not 0 < int(position[:10]) < 10**9:
                raise InputError(f"Give {name} a position from 1 up, as in {name}:3.")
            cursors[name] = int(position) - 1
        return cls(pages.get(page.casefold(), ""), cursors)

    def __str__(self) -> str:
        return ",".join([self.page, *(f"{name}:{at + 1}" for name, at in self.cursors.items())])
