"""The files in a folder or an archive. An archive is never unpacked to disk."""

import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from engine.errors import InputError

MAX_FILES = 25_000
MAX_ARCHIVE_BYTES = 1 << 30  # once unpacked

# zipfile raises RuntimeError for a password, or for a compression method that it lacks.
_DAMAGE = (OSError, EOFError, RuntimeError, UnicodeError, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # within the folder or archive
    size: int
    read: Callable[[], bytes] = field(compare=False)
    changed: int = 0  # when, if it is in a folder


@contextmanager
def open_files(source: Path) -> Iterator[list[File]]:
    """The files that are not hidden, in the order in which they are quickest to read."""
    try:
        if source.is_dir():
            yield _checked(source, _walk(source), most_bytes=None)
        elif tarfile.is_tarfile(source):
            with tarfile.open(source) as tar:
                yield _checked(source, _tar_files(tar))
        elif zipfile.is_zipfile(source):
            with zipfile.ZipFile(source) as zip_:
                members = (each for each in zip_.infolist() if not each.is_dir())
                yield _checked(source, (_in_zip(zip_, each) for each in members))
        else:
            raise InputError(
                f"{source} is not a folder, nor a whole zip or tar archive. "
                "Name one that holds a subfolder of pictures for each class."
            )
    except (*_DAMAGE, tarfile.TarError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {source}: {error}. Try a fresh copy of it.") from error


def _checked(
    source: Path, files: Iterator[File], most_bytes: int | None = MAX_ARCHIVE_BYTES
) -> list[File]:
    listed, total = [], 0
    for count, file in enumerate(files, start=1):
        total += file.size
        if count > MAX_FILES:
            raise InputError(f"{source} holds over {MAX_FILES:,} files. Name a smaller part of it.")
        if most_bytes is not None and total > most_bytes:
            raise InputError(
                f"{source} unpacks to over {most_bytes >> 20:,} MB by the time it reaches "
                f"{file.path}. Make the pictures smaller, or unpack it and name the folder."
            )
        if not any(map(_hidden, file.path.parts)):
            listed.append(file)
    return listed


def _hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name in ("__MACOSX", "Thumbs.db")


def _walk(root: Path) -> Iterator[File]:
    seen = {root.resolve()}
    for folder, subfolders, names in os.walk(root, onerror=_raise, followlinks=True):
        # A class may be a link to a folder elsewhere, and a link may lead back here.
        places = {Path(folder, name).resolve(): name for name in subfolders if not _hidden(name)}
        subfolders[:] = [name for place, name in places.items() if place not in seen]
        seen.update(places)
        for path in (Path(folder, name) for name in names):
            inside = PurePosixPath(path.relative_to(root).as_posix())
            if path.is_file():
                status = path.stat()
                yield File(inside, status.st_size, path.read_bytes, status.st_mtime_ns)
            else:
                yield _empty(inside)


def _raise(error: OSError) -> None:
    raise error


def _empty(path: PurePosixPath) -> File:
    """What stands for a broken link, a pipe or the like, so that it is named but never opened."""
    return File(path, 0, bytes)


def _tar_files(tar: tarfile.TarFile) -> Iterator[File]:
    yield from (_in_tar(tar, member) for member in tar if not member.isdir())
    # tarfile takes a damaged header for the end, and stops short of the compressor's checksum.
    assert tar.fileobj
    tar.fileobj.seek(tar.offset)
    ending = tar.fileobj.read(1 << 20)
    if not ending.startswith(bytes(tarfile.BLOCKSIZE)):
        raise tarfile.ReadError("it is damaged or cut short")


def _in_tar(tar: tarfile.TarFile, member: tarfile.TarInfo) -> File:
    def read() -> bytes:
        stream = tar.extractfile(member)
        return stream.read() if stream else b""

    path = PurePosixPath(member.name)
    return File(path, member.size, read) if member.isfile() else _empty(path)


def _in_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    path = PurePosixPath(member.filename.replace("\\", "/"))
    return File(path, member.file_size, partial(_unzip, archive, member))


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        return stream.read(member.file_size)  # whatever the packed bytes would expand to
