"""Whether a file that is about to be replaced is something that the run reads."""

import gzip
import io
import os
import re
from contextlib import suppress
from pathlib import Path

from engine.data.catalogue import is_path
from tuiapp.saving.files import is_open_as

_WORD = re.compile(rb"[\w.]+")


def is_read(path: Path, name: str) -> bool:
    """Whether the file is the input of this name, lies within it, or is what its pipe carries."""
    if name == "-":
        return is_open_as(path, 0) or _is_piped(path, name)
    source = Path(os.path.expanduser(name))
    if not (is_path(name) and source.exists()):
        return False
    if source.is_dir():
        return path.resolve().is_relative_to(source.resolve())
    return path.samefile(source) if source.is_file() else _is_piped(path, name)


def _is_piped(path: Path, name: str) -> bool:
    """A pipe does not say where it began, and may have cut rows or columns on the way.

    So this asks whether some line of the file has every word of the pipe's first line.
    """
    from engine.data.loading import contents

    words = set(_WORD.findall(next(filter(bytes.strip, _lines(contents(name))), b"")))
    old = path.read_bytes()
    if old.startswith(b"<!doctype html>"):  # a page of ours, which quotes its input
        return False
    return bool(words) and any(words <= set(_WORD.findall(line)) for line in _lines(old))


def _lines(raw: bytes) -> io.BytesIO:
    with suppress(OSError, EOFError):
        raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(len(raw) * 100)
    return io.BytesIO(raw)
