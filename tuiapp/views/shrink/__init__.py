"""One number and no inputs."""

from tuiapp.views.common.view import Page, Pane, Row, View
from tuiapp.views.shrink import learning, questions, versions

ABOUT = """
The smallest learning problem: predict one number p from n values d. With few
values their mean overfits, so a penalty pulls p toward a guess m. Lambda says how hard.

Versions: version 0 charges the penalty once, and acts as lambda extra values at m. Version 1
charges it for every value, and mixes m with the mean in a fixed ratio. Press N to repeat the
values, and watch them part.

Learn: the lecture's two procedures, run literally. Each value moves p a share (the rate) of the way
toward itself. Learn0 pulls toward m once a pass, and Learn1 after every value. A dot marks the end
of a pass. At a fixed rate neither reaches its minimum, because later values count for more; and
at a high rate they overshoot further each time. The arrows step through the updates.

Questions: the lecture's seven questions, answered for your numbers. Questions 3 and 4 need a true
mean and variance: a coin's own are used, and otherwise those of the values.
"""

SIDES = Row([Pane(versions.version0), Pane(versions.version1)], 7)
PATHS = [Pane(draw, cursor="update") for draw in (learning.learn0, learning.learn1)]
GROWTH, UPDATES = Pane(versions.as_n_grows), Pane(learning.updates, cursor="update")
ASK = [
    Pane(questions.listing, cursor="question", selects="question"),
    Pane(questions.picture, cursor="question", selects="question"),
]

VIEW = View(
    lambda run: f"p predicts the next value d, from {run.stream.name}",
    versions.sentence,
    [
        Page(
            "Versions",
            [SIDES, Row([GROWTH], 12)],
            large=[SIDES, Row([GROWTH], 18), Row(PATHS, 15)],
        ),
        Page("Learn", [Row(PATHS, 12), Row([UPDATES], 7)], sentence=learning.sentence),
        Page("Questions", [Row(ASK)], sentence=questions.sentence),
    ],
    ABOUT,
    [learning.UPDATE, questions.ASKED],
)
