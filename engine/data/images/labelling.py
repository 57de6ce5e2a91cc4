"""What the paths of pictures say about them: the CMU set's file names, or class folders."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from engine.data.images.image_set import EXPRESSIONS, EYES, POSES

Labels = dict[PurePosixPath, dict[str, str]]  # each picture's label of each kind

_CMU_NAME = re.compile(
    rf"(?P<person>.+)_(?P<pose>{'|'.join(POSES)})_(?P<expression>{'|'.join(EXPRESSIONS)})"
    rf"_(?P<eyes>{'|'.join(EYES)})(?:_(?P<shrunk>[124]))?"
)
_CMU_KINDS = ("pose", "person", "expression", "eyes")
_CMU_WIDTH = 128
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}


def label(paths: Sequence[PurePosixPath]) -> Labels:
    """The labels of those pictures that have any."""
    matches = {path: match for path in paths if (match := _CMU_NAME.fullmatch(path.stem))}
    folders = _class_folders(paths)
    if len(matches) <= len(paths) / 2:
        return folders
    named = {path: {kind: match[kind] for kind in _CMU_KINDS} for path, match in matches.items()}
    resorted = all(path in folders and path.parent.name != named[path]["person"] for path in named)
    return {path: folders[path] | named[path] for path in named} if resorted else named


def one_size_each(labels: Labels, width: int) -> Labels:
    """Of the sizes in which the CMU set holds a picture, the smallest that is wide enough."""

    def misfit(path: PurePosixPath) -> tuple[bool, int]:
        match = _CMU_NAME.fullmatch(path.stem)
        stored = _CMU_WIDTH // int(match["shrunk"] or 1) if match else width
        return stored < width, abs(stored - width)

    def picture(path: PurePosixPath) -> object:
        return tuple(labels[path].values()) if "pose" in labels[path] else path

    least = {picture(path): misfit(path) for path in sorted(labels, key=misfit, reverse=True)}
    return {path: labels[path] for path in labels if misfit(path) == least[picture(path)]}


def split_folders(labels: Labels) -> list[str]:
    """Folders such as train and test, which hold pictures but name no class."""
    names = {name for path in labels for name in path.parent.parts if name.casefold() in _SPLITS}
    return sorted(names - {label for each in labels.values() for label in each.values()})


def _class_folders(paths: Sequence[PurePosixPath]) -> Labels:
    """The class is the first folder in which the paths differ, train/ and test/ aside."""
    folders = {path: path.parent.parts for path in paths if path.parent.parts}
    depth = _fork(list(folders.values()))
    below = {path: parts[depth:] for path, parts in folders.items() if parts[depth:]}
    if all(len(parts) > 1 and parts[0].casefold() in _SPLITS for parts in below.values()):
        below = {path: parts[1:] for path, parts in below.items()}
    return {path: {"class": parts[0]} for path, parts in below.items()}


def _fork(folders: Sequence[tuple[str, ...]]) -> int:
    """The depth at which folders first go different ways; past them all, if they never do."""
    deepest = max(map(len, folders), default=0)
    names = ({parts[d] for parts in folders if len(parts) > d} for d in range(deepest))
    return next((depth for depth, here in enumerate(names) if len(here) > 1), deepest)
