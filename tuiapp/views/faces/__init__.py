"""Each hidden unit's weights as a picture, and how the network does on unseen pictures."""

from pathlib import Path

from engine.errors import counted
from engine.labs.faces.snapshot import Run
from tuiapp.drawing.bars import bar
from tuiapp.drawing.text import Line, Span
from tuiapp.views.common.view import Action, Cursor, Page, Pane, Picture, Row, Scene, View
from tuiapp.views.common.words import asked
from tuiapp.views.faces import gallery, mistakes, scores, unseen_groups
from tuiapp.views.faces.frames import frame_at, is_result, playable
from tuiapp.views.faces.words import group_name, with_interval

ABOUT = """
Every pixel is an input, so a hidden unit has a weight for every pixel, and its weights can be
drawn as a picture. Where a weight is positive, a bright pixel turns the unit on; where it is
negative, off. They start near zero, and there the average picture shows through. Watch them pick
out where a face is bright when it looks left or right. Under each picture are the unit's weights
to the outputs: which classes it speaks for (+) and against (-).

The network trains on 60% of the pictures. Another 20% are the validation set: the weights of the
step with the fewest errors there are kept, which is early stopping. The last 20% are the test set,
scored once with those weights. The range after a figure is its 95% interval.

The usual test pictures show people who are also in the training set. Press g to hold out whole
people instead: the accuracy usually falls, because part of what the network learned was how these
particular people look. Press t for another target.

For the real photographs run `overfit-tui faces cmu-faces`, or press o and type cmu-faces. They were
taken by Tom Mitchell's group at Carnegie Mellon University. A folder of your own works too, with
one subfolder of pictures for each class.
"""
_FEW_CLASSES = 6  # the confusion matrix of more needs a page of its own


def title(run: Run) -> Line:
    settings, (height, width) = run.settings, run.problem.shape
    if run.waiting:
        return Path(settings.data).name
    network = f"{height * width}-{settings.hidden}-{len(run.problem.classes)} network"
    return f"{Path(settings.data).name} → {settings.target} · {network}"


def sentence(scene: Scene[Run]) -> Line:
    run, training = scene.run, scene.run.training
    if not training:
        return ""
    if is_result(run, scene.at["step"]):
        return verdict(scene)
    errors = scores.errors_at(scene)
    return [
        Span("Learning: ", "bold"),
        f"after {counted(frame_at(scene).step, 'step')} the error is {errors['train']} on the ",
        f"training pictures, and {errors['validation']} on the validation pictures.",
    ]


def units_sentence(scene: Scene[Run]) -> Line:
    score = scene.run.score
    if not (score and is_result(scene.run, scene.at["step"])):
        return sentence(scene)
    return asked(
        "What do the hidden units look for?",
        "Each has a weight for every pixel, drawn here as a picture. Their votes are correct on ",
        f"{score.accuracy.error:.0%} of the test pictures.",
    )


def verdict(scene: Scene[Run]) -> Line:
    run, score, found = scene.run, scene.run.score, scene.run.unseen
    if not (score and run.training):
        return "Training…"
    if found:
        kind = group_name(run)
        return asked(
            f"Does it work on new {kind}?",
            f"It gets {found.accuracy.error:.0%} correct when all {len(found.by_group)} are held ",
            f"out in turn, and {found.usual.error:.0%} on familiar ones. ",
            f"This run's own test set gives {score.accuracy.error:.0%}.",
        )
    lead = Span("Yes: ", "good bold")
    if score.accuracy.error <= score.baseline:
        lead = Span("No better than guessing: ", "bad bold")
    elif score.accuracy.low <= score.baseline:
        lead = Span("Cannot tell: ", "bold")
    return asked(
        f"Has it learned the {run.settings.target}?",
        lead,
        f"it is correct on {with_interval(score.accuracy)} of ",
        f"{counted(run.problem.sizes['test'], 'test picture')}. ",
        f"Always naming the commonest gets {score.baseline:.0%}.",
    )


def waiting(scene: Scene[Run]) -> Picture:
    news = scene.run.waiting
    assert news
    meter: Line = [f"{news.share:5.0%} ", bar(news.share, scene.width - 8, "accent")]
    return Picture(news.doing, [*[""] * (scene.height // 2), meter])


def _step_label(run: Run, at: int) -> str:
    kept = "kept " if is_result(run, at) else ""
    return f"{kept}step {playable(run)[at].step} of {run.settings.steps}" if run.training else ""


def _mistakes(run: Run) -> int:
    return len(run.score.mistakes) if run.score else 0


def _loaded(run: Run) -> bool:
    return not run.waiting


def _few_classes(run: Run) -> bool:
    return _loaded(run) and len(run.problem.classes) <= _FEW_CLASSES


def _many_classes(run: Run) -> bool:
    return len(run.problem.classes) > _FEW_CLASSES


UNITS = Pane(gallery.hidden_units, share=2, cursor="step")
CURVES = Pane(scores.curves, cursor="step")
CONFUSION = Pane(scores.confusion)
INPUTS = Pane(gallery.inputs, share=2)
MISTAKE = Pane(mistakes.picture, cursor="mistake")
EVERY_MISTAKE, NEW_PEOPLE = Pane(mistakes.every), Pane(unseen_groups.picture, share=2)
MISTAKES = Pane(mistakes.listing, wants=lambda run: 27, cursor="mistake", selects="mistake")

VIEW = View(
    title,
    sentence,
    [
        Page(
            "Units",
            [Row([UNITS])],
            large=[Row([UNITS, CURVES], 11), Row([INPUTS, CONFUSION], 9)],
            sentence=units_sentence,
            when=_few_classes,
        ),
        Page("Units", [Row([UNITS])], sentence=units_sentence, when=_many_classes),
        Page(
            "Errors",
            [Row([CURVES, CONFUSION])],
            [Row([CURVES, CONFUSION], 21), Row([EVERY_MISTAKE], 18)],
            when=_few_classes,
        ),
        Page("Errors", [Row([CURVES])], when=_many_classes),
        Page("Confusion", [Row([CONFUSION])], sentence=verdict, when=_many_classes),
        Page(
            "Mistakes",
            [Row([MISTAKES, MISTAKE])],
            [Row([MISTAKES, MISTAKE, CONFUSION]), Row([EVERY_MISTAKE])],
            sentence=mistakes.sentence,
            when=_loaded,
        ),
        Page("Inputs", [Row([INPUTS])], sentence=gallery.inputs_sentence, when=_loaded),
        Page(
            "Strangers",
            [Row([NEW_PEOPLE])],
            [Row([NEW_PEOPLE, CONFUSION], 21), Row([EVERY_MISTAKE], 18)],
            sentence=verdict,
            when=lambda run: _loaded(run) and bool(run.settings.group),
            short="New people",
        ),
        Page("Loading", [Row([Pane(waiting)])], when=lambda run: bool(run.waiting)),
    ],
    ABOUT,
    [
        Cursor("step", lambda run: len(playable(run)), _step_label, seconds=10),
        Cursor(
            "mistake",
            _mistakes,
            lambda run, at: f"mistake {min(at + 1, _mistakes(run))} of {_mistakes(run)}",
        ),
    ],
    [
        Action(
            "g",
            "group by person",
            "Test on new people, whom training never saw; or stop doing so",
            lambda scene: {"group": None if scene.run.settings.group else "person"},
        )
    ],
)
