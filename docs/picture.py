"""Draw the README's picture, with the code that draws the screen: python docs/picture.py"""

from pathlib import Path

from engine.labs.train import LAB
from tuiapp.drawing.inks import Look
from tuiapp.drawing.svg import svg
from tuiapp.layout import lay_out
from tuiapp.session import Session

session = Session("train", LAB.defaults, Look())
session.receive(LAB.result())
session.size, session.busy = (96, 26), False
session.jump(to_end=True)
Path(__file__).with_name("screen.svg").write_text(svg(lay_out(session)[0]), "utf-8")
