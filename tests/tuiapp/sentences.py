"""What a page says, without a screen."""

import re
from dataclasses import replace

from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import plain
from tuiapp.views import find_view


def said(lab, run, page="", **at):
    """A page's sentence, with these cursors moved from where they come to rest."""
    view = find_view(lab)
    scene = view.result_scene(run, Look())
    found = next(each for each in view.pages_of(run) if page in ("", each.name))
    return plain((found.sentence or view.sentence)(replace(scene, at={**scene.at, **at})))


def figures(text):
    """The numbers with a decimal point, in order."""
    return [float(each) for each in re.findall(r"-?\d+\.\d+", text)]
