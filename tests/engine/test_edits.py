import numpy as np
import pytest

from engine.data.worlds import WORLDS, flipped
from engine.errors import InputError
from engine.labs import run_lab
from engine.labs.common.edits import edited, rewritten

DRAWN = WORLDS["circle"].sample(10, seed=0)


def test_edits_add_change_and_remove_and_rows_keep_their_numbers():
    data = edited(DRAWN, ["add 0.5 -0.5 1", "Remove 2", "set 4 0 0.25 0", "set 99 0 0 0"])
    assert (data.row_numbers + 1).tolist() == [1, *range(3, 12)]
    assert [*data.X[2], data.y[2]] == [0, 0.25, 0] and [*data.X[-1], data.y[-1]] == [0.5, -0.5, 1]
    assert (data.X[3:-1] == DRAWN.X[4:]).all() and data.y.dtype == DRAWN.y.dtype


def test_any_run_of_changes_is_reproduced_by_its_edits():
    random, texts = np.random.default_rng(0), []
    points = np.column_stack([DRAWN.X, DRAWN.y]).tolist()
    for _ in range(60):
        index, point = random.integers(len(points)), [*random.random(2).round(2), 1]
        verb = random.choice(["add", "set", "remove"] if len(points) > 3 else ["add"])
        asked = {"add": (None, point), "set": (index, point), "remove": (index, ())}[verb]
        texts = rewritten(texts, edited(DRAWN, texts), *asked)
        if verb == "add":
            points.append(point)
        else:
            points[index : index + 1] = [point] if verb == "set" else []
        data = edited(DRAWN, texts)
        assert np.column_stack([data.X, data.y]).tolist() == points


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"edits": "add 1 2"}, "add x1 x2 y"),
        ({"edits": "move 3"}, "remove ROW"),
        ({"edits": "add 1 nan 0"}, "a number for each"),
        ({"edits": "add 1 2 7"}, "0 to 1"),
        ({"edits": "remove 1", "n": 2}, "must be left"),
        ({"edits": "remove 1", "data": "bits"}, "one or two inputs"),
    ],
)
def test_a_bad_edit_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        run_lab("train", **{"data": "circle", "steps": 1} | settings)


@pytest.mark.parametrize("name", ["bits", "circle", "xor", "spiral"])
def test_the_flipped_examples_are_exactly_those_that_noise_changed(name):
    noisy, clean = (WORLDS[name].with_noise(noise).sample(200, seed=1) for noise in (0.2, 0))
    assert (flipped(WORLDS[name], noisy) == (noisy.y != clean.y)).all()


def test_a_world_whose_classes_overlap_has_none_flipped():
    assert not flipped(WORLDS["vowels"], WORLDS["vowels"].sample(500, seed=1)).any()
