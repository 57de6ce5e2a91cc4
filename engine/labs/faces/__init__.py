"""What hidden units learn from pictures, and how much less of it holds for new people."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.images.image_set import ImageSet
from engine.data.images.sources import load_images
from engine.errors import InputError
from engine.evaluation.folds import fold_notes, most_folds
from engine.evaluation.intervals import Interval, error_interval
from engine.evaluation.metrics import confusion, row_errors
from engine.labs.common.lab import DIVERGED, Lab
from engine.labs.common.sample import n_stops
from engine.labs.common.weight_options import weight_options
from engine.labs.faces.protocol import FOLDS, Parts, divisions, held_out_errors, stopping_score
from engine.labs.faces.settings import Settings
from engine.labs.faces.snapshot import Frame, Mistake, Problem, Run, Score, Training, UnseenGroups
from engine.models.mlp import MLP, Network

MOST_DRAWN = 32  # hidden units
_EXAMPLES, _MOST_MISTAKES = 12, 200
_STAGES, _STAGES_PER_FRAME = 64, 4
_TEXTBOOK_HIDDEN, _TEXTBOOK_CLASSES = 3, 4  # its pose network; more classes get a unit each
_STRONG = 0.99  # of the weights fit the colours' scale, so that a few cannot wash out the rest
_LARGEST_HALF = 6e4  # frames are sent as 16-bit floats
_N_STOPS = (15, 30, 60, 120, 260, 480, 960, 1920, 3840, 7680)  # 260 is the textbook's


def run(settings: Settings) -> Iterator[Run]:
    waited = 0.0
    for news in load_images(settings.data, settings.size):
        if isinstance(news, ImageSet):
            for snapshot in _study(settings, news):
                yield replace(snapshot, progress=1 - (1 - waited) * (1 - snapshot.progress))
        else:
            waited = max(waited, news.share / 2)
            yield Run(settings=settings, progress=waited, waiting=news)


def _study(asked: Settings, images: ImageSet) -> Iterator[Run]:
    start, data = _prepare(asked, images)
    settings, net = start.settings, _network(start.settings)
    each = divisions(data, asked.n, settings.seed)
    parts, share = each[0], 1 if data.groups is None else 1 / (len(each) + 1)
    now = replace(start, problem=_problem(images, data, parts))
    for training, kept, diverged in _train(net, data, parts, now.problem.shape):
        now = replace(now, training=training, progress=share * training.steps[-1] / net.steps)
        if training.steps[-1] < net.steps:
            yield now
        else:
            notes = (DIVERGED,) if diverged else ()
            now = replace(now, score=_score(kept, images, data, parts), notes=now.notes + notes)
    yield now
    if settings.group:
        yield from _compare(now, net, data, each, np.array(images.labels[settings.group]))


def _prepare(asked: Settings, images: ImageSet) -> tuple[Run, Dataset]:
    """The examples, and a snapshot with every setting decided."""
    target, group = images.kind(asked.target), images.kind(asked.group) if asked.group else None
    if target == group:
        raise InputError(
            f"No network can name a {target} that it has never seen. "
            "Choose another --target, or leave out --group."
        )
    data = images.dataset(target, group)
    if most_folds(data) < 3:
        raise InputError(
            f"Training, validation and test need 3 or more {f'of {group}' if group else 'pictures'}"
            f", and there are {most_folds(data)}. Add more. {' '.join(images.notes)}".strip()
        )
    most = len(divisions(data, None, asked.seed)[0].train)
    n = min(asked.n or most, most)
    usual = _TEXTBOOK_HIDDEN if data.outputs <= _TEXTBOOK_CLASSES else min(data.outputs, MOST_DRAWN)
    hidden = asked.hidden or usual
    short = (f"Only {most:,} pictures are left to train on.",) if n < (asked.n or 0) else ()
    return Run(
        settings=replace(asked, target=target, group=group, n=max(n, 2), hidden=hidden),
        notes=(*images.notes, *short, *fold_notes(data, FOLDS)),
        stops={"target": tuple(images.labels), "n": n_stops(most, _N_STOPS)},
    ), data


def _network(settings: Settings) -> MLP:
    assert settings.hidden
    # Even steps through the square root: closer together early, while the weights change fast.
    record = np.linspace(0, settings.steps**0.5, _STAGES + 1) ** 2
    return MLP(
        hidden=settings.hidden,
        activation="sigmoid",
        loss=settings.loss,
        steps=settings.steps,
        rate=settings.rate,
        momentum=settings.momentum,
        lam=settings.lam,
        seed=settings.seed,
        init=0.01,  # so that the pictures show what was learned, and not the random start
        record=tuple(record.round().astype(int).tolist()),
        **weight_options(settings),
    )


def _problem(images: ImageSet, data: Dataset, parts: Parts) -> Problem:
    by_class = [parts.train[data.y[parts.train] == label] for label in range(data.outputs)]
    in_turn = [rows[i] for i in range(_EXAMPLES) for rows in by_class if i < len(rows)]
    shown = in_turn[: np.clip(data.outputs, _EXAMPLES, MOST_DRAWN)]
    _, height, width = images.pixels.shape
    sizes = {name: len(rows) for name, rows in vars(parts).items()}
    examples, average = images.pixels[shown], images.pixels[parts.train].mean(0)
    return Problem(data.classes, (height, width), sizes, examples, data.y[shown], average)


def _train(
    net: MLP, data: Dataset, parts: Parts, shape: tuple[int, int]
) -> Iterator[tuple[Training, Network, bool]]:
    """After each stage: the history, the best network so far, and whether training diverged."""
    train, validation = data.take(parts.train), data.take(parts.validation)
    errors, frames, best = [], [], (np.inf, np.inf)
    for stage, network in enumerate(net.train(train)):
        score = stopping_score(validation, network.predict(validation))
        errors.append((row_errors(train, network.predict(train)).mean(), score[0]))
        if stage == 0 or score < best:
            best, kept, kept_frame = score, network, _frame(network, shape)
            strong = float(np.quantile(np.abs(kept_frame.from_pixels), _STRONG))
        if stage % _STAGES_PER_FRAME == 0 or network.step == net.steps:
            full = _frame(network, shape)
            frames.append(replace(full, from_pixels=full.from_pixels[:MOST_DRAWN].astype("f2")))
        steps, (on_train, on_validation) = np.array(net.stages[: stage + 1]), np.array(errors).T
        history = Training(steps, on_train, on_validation, tuple(frames), kept_frame, strong)
        yield history, kept, network.diverged


def _frame(network: Network, shape: tuple[int, int]) -> Frame:
    into, out = network.weights
    if out.shape[1] == 1:  # of two classes, what speaks for the second speaks against the first
        out = np.hstack([-out, out])
    return Frame(network.step, into.T.reshape(-1, *shape).clip(-_LARGEST_HALF, _LARGEST_HALF), out)


def _score(network: Network, images: ImageSet, data: Dataset, parts: Parts) -> Score:
    test = data.take(parts.test)
    chances = network.predict(test)
    errors = row_errors(test, chances)
    wrong = sorted(np.flatnonzero(errors), key=lambda i: -chances[i].max())
    mistakes = (
        Mistake(
            images.names[row],
            int(data.y[row]),
            int(chances[i].argmax()),
            chances[i],
            images.pixels[row] if rank < _MOST_MISTAKES else None,
        )
        for rank, (i, row) in enumerate(zip(wrong, parts.test[wrong], strict=True))
    )
    baseline = float(np.mean(test.y == np.bincount(data.y[parts.train]).argmax()))
    return Score(_accuracy(errors, test.groups), baseline, confusion(test, chances), (*mistakes,))


def _compare(
    now: Run, net: MLP, data: Dataset, each: list[Parts], names: np.ndarray
) -> Iterator[Run]:
    """A few unseen groups make a noisy figure, so every group takes its turn as the test set."""
    errors = np.empty(len(data))
    for done, wrong in enumerate(held_out_errors(net, data, each)):
        errors[each[done].test] = wrong
        yield replace(now, progress=(done + 2) / (len(each) + 2))
    mixed = replace(data, groups=None)
    (usual,) = held_out_errors(net, mixed, divisions(mixed, now.settings.n, net.seed)[:1])
    unseen = UnseenGroups(
        _accuracy(errors, data.groups, len(each)),
        _accuracy(usual),
        {name: float(1 - errors[names == name].mean()) for name in np.unique(names).tolist()},
        tuple(np.unique(names[each[0].test]).tolist()),
    )
    yield replace(now, unseen=unseen, progress=1.0)


def _accuracy(errors: Floats, groups: Ints | None = None, folds: int | None = None) -> Interval:
    error, low, high = error_interval(errors, folds, groups, "classification")
    return Interval(1 - error, 1 - high, 1 - low)


LAB = Lab("faces", Settings(), run)
