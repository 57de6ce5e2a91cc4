"""Pictures from a folder or an archive. No picture is left out or altered without a word."""

from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from pathlib import Path, PurePosixPath

import numpy as np

from engine.data.images.decoding import SUFFIXES, Size, Unreadable, crop_to, decode
from engine.data.images.files import File, open_files
from engine.data.images.grey_levels import Values, to_eight_bits
from engine.data.images.image_set import ImageSet
from engine.data.images.labelling import Labels, label, one_size_each, split_folders
from engine.errors import InputError, listed

MAX_INPUTS = 32_000_000  # pictures × pixels

_BYTES_TO_OPEN = 10_000  # opening a file takes as long as decoding this much
_BYTES_TO_REPORT = 10_000_000  # decoded between two reports of progress: about a tenth of a second

_MOST_NAMED = 8

Decoded = Mapping[PurePosixPath, tuple[Values, Size]]

_latest: dict[object, ImageSet] = {}  # so that turning a knob does not decode everything again


def read_images(source: Path, size: int) -> Generator[float, None, ImageSet]:
    """Yield the share read so far, and return pictures with no side longer than `size`."""
    with open_files(source) as files:
        key = (source.resolve(), source.stat().st_mtime_ns, size, *files)
        if key not in _latest:
            _latest.clear()
            usable = [file for file in files if file.path.suffix.lower() != ".bad"]
            _latest[key] = yield from _read(source, usable, size)
    return _latest[key]


def _read(source: Path, files: list[File], size: int) -> Generator[float, None, ImageSet]:
    pictures = {file.path: file for file in files if file.path.suffix.lower() in SUFFIXES}
    labels = label(list(pictures))
    if not labels:
        raise InputError(
            f"{source} has {'pictures, but no classes' if pictures else 'no pictures'}. "
            "Put PNG, JPEG or PGM files in two or more subfolders, one for each class."
        )
    chosen = one_size_each(labels, size)
    decoded = yield from _decode_all([pictures[path] for path in chosen], size)
    notes = (
        *_note("Left out, as not pictures", (f.path for f in files if f.path not in pictures)),
        *_note("Left out, as having no class", (path for path in pictures if path not in labels)),
    )
    if len(splits := split_folders(chosen)) > 1:
        notes += _note("Pooled, and divided anew", splits)
    return _assemble(decoded, chosen, notes)


def _decode_all(files: list[File], size: int) -> Generator[float, None, Decoded]:
    decoded, unreadable, inputs, effort = {}, [], 0, 0
    for done, file in enumerate(files):
        effort += file.size + _BYTES_TO_OPEN
        if effort > _BYTES_TO_REPORT:
            yield done / len(files)
            effort = 0
        try:
            decoded[file.path] = decode(file, size)
        except Unreadable:
            unreadable.append(file.path)
            continue
        inputs += decoded[file.path][0].size
        if inputs > MAX_INPUTS:
            raise InputError(
                f"{len(files):,} pictures at --size {size} come to over {MAX_INPUTS:,} pixels. "
                "Use a smaller --size, or fewer pictures."
            )
    if unreadable:
        raise InputError(
            f"Damaged, or not a picture: {_some(unreadable)}. "
            "Replace each, or add .bad to its name to leave it out."
        )
    return decoded


def _assemble(decoded: Decoded, labels: Labels, notes: tuple[str, ...]) -> ImageSet:
    paths = sorted(decoded)  # so that a folder and its archive give the same rows
    usual = Counter(decoded[path][1] for path in paths).most_common(1)[0][0]
    shape = next(pixels.shape for pixels, size in decoded.values() if size == usual)
    sizes = {path: decoded[path][1] for path in paths}
    odd = (f"{path} ({w}x{h})" for path, (w, h) in sizes.items() if (w, h) != usual)
    # A copy in the test set of a training picture would make the test too easy.
    first: dict[object, PurePosixPath] = {}
    for path in paths:
        first.setdefault((decoded[path][0].tobytes(), *labels[path].values()), path)
    kept = list(first.values())
    pictures, scales = to_eight_bits([decoded[path][0] for path in kept])
    return ImageSet(
        np.stack([crop_to(picture, shape) for picture in pictures]),
        tuple(_printable(path) for path in kept),
        {kind: [_printable(labels[path][kind]) for path in kept] for kind in labels[kept[0]]},
        (
            *_note(f"Scaled and cropped to match the usual {usual[0]}x{usual[1]}", odd),
            *_note("Left out, as copies of other pictures", sorted(set(paths) - set(kept))),
            *scales,
            *notes,
        ),
    )


def _note(what: str, files: Iterable[object]) -> tuple[str, ...]:
    names = _some(files)
    return (f"{what}: {names}.",) if names else ()


def _some(files: Iterable[object]) -> str:
    return listed(list(map(_printable, files)), _MOST_NAMED)


def _printable(name: object) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(name))
