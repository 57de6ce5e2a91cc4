"""The field's words in plain terms, which glossary.toml holds."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Term(NamedTuple):
    name: str
    pattern: str  # how the screen writes it
    meaning: str

    def is_in(self, text: str) -> bool:
        return bool(re.search(self.pattern, text, re.IGNORECASE))


@cache
def glossary() -> list[Term]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [
        Term(name, entry["pattern"], " ".join(entry["meaning"].split()))
        for name, entry in entries.items()
    ]
