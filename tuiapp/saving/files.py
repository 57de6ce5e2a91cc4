"""Writing files whole or not at all, and never over one of the user's unless told to."""

import errno
import os
import shutil
import tempfile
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


def check_writable(path: Path, overwrite: bool = False) -> None:
    """Refuse now, and not after a long run, what `write_file` would refuse."""
    with _explained(path):
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        if _is_stream(path):
            return
        if os.path.lexists(path) and not overwrite:
            raise FileExistsError
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is neither a file nor a pipe.")
        with tempfile.NamedTemporaryFile(dir=Path(os.path.realpath(path)).parent):
            pass


def write_file(path: Path, text: str, overwrite: bool = False) -> None:
    """A file that is replaced keeps its permissions. A pipe or a device is written to."""
    check_writable(path, overwrite)
    content, real = text.encode("utf-8", "replace"), Path(os.path.realpath(path))
    with _explained(path):
        if _is_stream(path):
            own = [fd for fd in (1, 2) if is_open_as(path, fd)]  # opening it anew would empty it
            with open(os.dup(own[0]) if own else path, "wb") as stream:
                stream.write(content)
            return
        # The folder is private, so nobody can read the draft before it has its permissions.
        with tempfile.TemporaryDirectory(prefix=".overfit-", dir=real.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content)
            if overwrite and real.exists():
                _copy_permissions(real, draft)
            elif not overwrite:
                path.touch(exist_ok=False)  # claims the name, even against another copy
            draft.replace(real)


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device() or is_open_as(path, 1) or is_open_as(path, 2)


def is_open_as(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False


def _copy_permissions(old: Path, new: Path) -> None:
    shutil.copystat(old, new)  # with its access control list
    os.utime(new)
    was = old.stat()
    try:
        os.chown(new, was.st_uid if os.geteuid() == 0 else -1, was.st_gid)
    except PermissionError:  # what the old group could do must not pass to another
        new.chmod(was.st_mode & ~0o070)


def free_name(stem: str, suffix: str) -> Path:
    """The first of stem, stem-2, stem-3... that is free in the working folder."""
    names = (Path(f"{stem}-{i}.{suffix}" if i > 1 else f"{stem}.{suffix}") for i in count(1))
    return next(name for name in names if not os.path.lexists(name))
