"""Writing files whole or not at all, and never over one of the user's unless told to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from engine.errors import InputError


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise InputError(f"{path} exists. Choose another name, or add --overwrite.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def check_free(path: Path, overwrite: bool) -> None:
    """Refuse now, and not after a long run, what `write_file` would refuse."""
    with _explained(path):
        os.stat(path.parent)
        if os.path.lexists(path) and not overwrite:
            raise FileExistsError


def write_file(path: Path, text: str, overwrite: bool = False) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    with _explained(path):
        try:
            draft.write_text(text, "utf-8", "replace", newline="")
            if not overwrite:
                path.touch(exist_ok=False)  # claims the name, even against another copy
            draft.replace(path.resolve())
        finally:
            draft.unlink(missing_ok=True)


def write_new(stem: str, suffix: str, text: str) -> Path:
    """Write to the working folder, under the first of stem, stem-2, stem-3... that is free."""
    names = (Path(f"{stem}{f'-{i}' * (i > 1)}.{suffix}") for i in count(1))
    path = next(name for name in names if not os.path.lexists(name))
    write_file(path, text)
    return path
