"""The test pictures that the network got wrong."""

from engine.errors import counted
from engine.labs.faces.snapshot import Mistake, Run
from tuiapp.drawing.bars import bar
from tuiapp.drawing.image import photo, width_for
from tuiapp.drawing.table import table
from tuiapp.drawing.text import Line, Span, beside, fit, inked
from tuiapp.views.common.clicks import by_line
from tuiapp.views.common.prose import message
from tuiapp.views.common.view import Picture, Scene
from tuiapp.views.common.words import asked
from tuiapp.views.faces.gallery import gallery
from tuiapp.views.faces.words import SEALED

_WIDE = 60  # columns that leave room for the files' names


def sentence(scene: Scene[Run]) -> Line:
    score, problem = scene.run.score, scene.run.problem
    if not score or not score.mistakes:
        return "Every test picture is correct." if score else SEALED
    wrong = score.mistakes[scene.at["mistake"]]
    label, called = problem.classes[wrong.label], problem.classes[wrong.predicted]
    alike = score.confusion[wrong.label, wrong.predicted]
    return asked(
        "What does it get wrong?",
        f"{len(score.mistakes):,} of {problem.sizes['test']:,} test pictures. ",
        f"It calls this one '{called}' ({wrong.chances[wrong.predicted]:.0%} sure), "
        f"but it is '{label}'. It makes that mistake {counted(alike, 'time')}.",
    )


def listing(scene: Scene[Run]) -> Picture:
    score, classes, at = scene.run.score, scene.run.problem.classes, scene.at["mistake"]
    if not score or not score.mistakes:
        return message(scene, "Mistakes", "Every test picture is correct." if score else SEALED)
    names = ["true", "called", "sure"]
    if scene.width >= _WIDE:
        names.append("picture")
    rows = [
        [classes[m.label], classes[m.predicted], f"{m.chances[m.predicted]:.0%}", _file(m)]
        for m in score.mistakes
    ]
    header, *lines = table(names, [row[: len(names)] for row in rows], scene.width, "<<>")
    lines[at] = inked(fit(lines[at], scene.width), "selected")
    click = by_line("mistake", range(len(lines)))
    return Picture("Mistakes", lines, [header], "↑↓ choose", follow=at, click=click)


def picture(scene: Scene[Run]) -> Picture:
    score = scene.run.score
    if not score or not score.mistakes:
        return Picture("Picture", [])
    wrong = score.mistakes[scene.at["mistake"]]
    if wrong.pixels is None:
        return message(scene, wrong.name, "Only the most confident mistakes are drawn.")
    width = width_for(wrong.pixels.shape, scene.width - 16, scene.height)
    outputs = _outputs(scene, wrong, min(scene.width - width - 1, 30))
    return Picture(_file(wrong), beside([photo(wrong.pixels, width, scene.look), outputs]))


def every(scene: Scene[Run]) -> Picture:
    """The mistakes from the selected one on."""
    score, classes, title = (
        scene.run.score,
        scene.run.problem.classes,
        "Test pictures that it got wrong",
    )
    later = score.mistakes[scene.at["mistake"] :] if score else ()
    drawn = [(each, each.pixels) for each in later if each.pixels is not None]
    if not drawn:
        return message(scene, title, "There are none to draw." if score else SEALED)

    def tile(i: int, width: int, _: int) -> list[Line]:
        wrong, pixels = drawn[i]
        words: Line = [
            Span(classes[wrong.label], "bold"),
            ", called ",
            Span(classes[wrong.predicted], "bad"),
        ]
        return [words, *photo(pixels, width, scene.look)]

    return Picture(title, gallery(scene, len(drawn), 1, tile, across=4))


def _outputs(scene: Scene[Run], wrong: Mistake, width: int) -> list[Line]:
    """The likeliest classes, and always the true one."""
    ranked = (-wrong.chances).argsort().tolist()
    others = [i for i in ranked if i != wrong.label][: max(scene.height // 3 - 1, 1)]
    marks = {wrong.label: ("truly ", "good"), wrong.predicted: ("called ", "bad")}
    lines: list[Line] = []
    for i in (i for i in ranked if i == wrong.label or i in others):
        mark, ink = marks.get(i, ("", "faint"))
        chance: Line = [f"{wrong.chances[i]:4.0%} ", bar(wrong.chances[i], width - 5, ink)]
        lines += [fit([Span(mark, ink), scene.run.problem.classes[i]], width), chance, ""]
    return lines[:-1]


def _file(wrong: Mistake) -> str:
    return wrong.name.rpartition("/")[2]
