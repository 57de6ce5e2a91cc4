"""Draw the README's animation from the real screen: python -m docs.picture"""

from collections import defaultdict
from contextlib import closing
from itertools import accumulate
from pathlib import Path

import numpy as np

from tests.tuiapp.user import User
from tuiapp.drawing.svg import shapes, sheet
from tuiapp.widgets.screenshot import screen_lines

_FRAMES, _QUICK, _PAUSE = 8, 0.45, 4  # of training; seconds for each, and for reading a verdict


def scenes():
    """The screen's lines and how long to show them: it trains, it overfits, and L cures it."""
    with closing(User.at_lab("train", size=(96, 26))) as user:

        def screen():
            return user.do(lambda: screen_lines(user.screen))

        user.press("end")
        last = user.at["step"]
        for step in np.linspace(last / 4, last, _FRAMES).round().astype(int)[:-1]:
            user.go(step=int(step))
            yield screen(), _QUICK
        for key in ("end", "L"):
            user.press(key)
            yield screen(), _PAUSE


def animation(frames, seconds):
    """A line that several frames share is drawn once. Without animation, the last frame shows."""
    starts = ";".join(f"{each / sum(seconds):.3f}" for each in accumulate([0, *seconds[:-1]]))
    shown_in = defaultdict(lambda: ["none"] * len(frames))
    for number, lines in enumerate(frames):
        for row, line in enumerate(lines):
            shown_in[shapes(line, row)][number] = "inline"
    groups = [
        f'<g display="{shown[-1]}"><animate attributeName="display" values="{";".join(shown)}" '
        f'keyTimes="{starts}" calcMode="discrete" dur="{sum(seconds):g}s" '
        f'repeatCount="indefinite"/>{drawn}</g>'
        for drawn, shown in shown_in.items()
    ]
    return sheet(frames[0], groups)


Path(__file__).with_name("screen.svg").write_text(animation(*zip(*scenes(), strict=True)), "utf-8")
