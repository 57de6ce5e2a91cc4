"""Draw the README's picture from the real screen: python -m docs.picture"""

from contextlib import closing
from pathlib import Path

from tests.tuiapp.user import User
from tuiapp.drawing.svg import svg
from tuiapp.widgets.screenshot import screen_lines

with closing(User.at_lab("train", size=(96, 26))) as user:
    user.press("end")
    lines = user.do(lambda: screen_lines(user.screen))
Path(__file__).with_name("screen.svg").write_text(svg(lines), "utf-8")
