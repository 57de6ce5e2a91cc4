"""Pictures, dendrograms and confusion matrices, and the two views that use them."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from engine.data.images.sources import Progress
from engine.evaluation.intervals import Interval, error_interval
from engine.labs import find_lab
from engine.labs.faces.snapshot import Run
from engine.models.clustering import cluster
from tests.tuiapp.sentences import said
from tuiapp.drawing.dendrogram import dendrogram
from tuiapp.drawing.image import photo, signed, width_for
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import measure, plain
from tuiapp.views.common.confusion import confusion_picture
from tuiapp.views.common.view import Scene
from tuiapp.views.concepts import tree


def text(lines):
    return [plain(line).rstrip() for line in lines]


def played(opened, lab, **settings):
    user = opened(lab, **settings)
    user.act(user.session.viewpoint.playback.skip_to_result)
    return user


def test_a_half_block_holds_two_pixels():
    (line,) = photo(np.array([[0, 0, 255], [255, 255, 0]]), 3, Look())
    assert [(span.text, span.ink) for span in line] == [
        ("▀▀", "color(16) on color(231)"),
        ("▀", "color(231) on color(16)"),
    ]


@pytest.mark.parametrize(
    ("look", "shown"),
    [(Look(colours=0), " ▒█"), (Look(ascii=True), " +@"), (Look(colours=16, theme="light"), "█▒ ")],
)
def test_without_colour_characters_shade(look, shown):
    assert plain(photo(np.array([[0, 255, 255], [0, 20, 255]]), 3, look)) == shown


def test_weights_show_their_sign_without_colour():
    assert plain(signed(np.array([[-9, -1, 0, 1, 2]] * 2), 2, 5, Look(ascii=True))) == "=- +#"


def test_pictures_shrink_to_fit_and_grow_by_whole_numbers():
    rooms = [(78, 15), (78, 11), (25, 40), (78, 29), (78, 30)]
    assert [width_for((30, 32), *room) for room in rooms] == [32, 23, 25, 32, 64]


def test_a_dendrogram_joins_at_each_distance():
    tree = cluster(np.array([[0.0], [9.5], [2.1]]), "single")
    room = Scene(None, None, {}, width=23, height=7)
    assert text(dendrogram(room, tree, "abc", ["ac", None], far=10))[:5] == [
        "a │────╮",
        "  │    ├─ ac ────╮",
        "c │────╯         │",
        "  │              │",
        "b │──────────────╯",
    ]


def test_confusion_gives_way_from_names_to_numbers_to_a_list():
    counts, classes = np.diag([9] * 8), [f"person {c}" for c in "abcdefgh"]
    counts[0, 2] = 3
    for width, first in [
        (90, "person a 9 · 3 · · · · ·"),
        (30, "1 person a 9 · 3 · · · · ·"),
    ]:
        picture = confusion_picture(counts, classes, width)
        assert plain(picture.lines[0]).split() == first.split()
        assert max(map(measure, [*picture.header, *picture.lines])) <= width
    listed = confusion_picture(np.pad(counts, (0, 32)), classes * 5, 40)
    assert plain(listed.lines[0]).split() == ["person", "a", "9/12", "person", "c", "(3)"]
    assert listed.legend == "72 of 75 correct"


def test_all_three_units_and_their_output_weights_fit_80_by_24(opened):
    shown = played(opened, "faces", steps=50).text
    assert re.findall(r"h(\d) votes", shown) == ["1", "2", "3"]
    assert len(re.findall(r"straight [+-]\d", shown)) == 3
    assert shown.count("▀") >= 3 * 23 * 11
    assert "drawn" in shown
    assert "kept step" in shown


def test_twenty_people_fit_a_matrix_at_80_columns(opened):
    user = played(opened, "faces", target="person", steps=50)
    user.press("3")
    assert "18 19 20" in user.text


def test_mistakes_are_browsed_at_full_size(opened):
    user = played(opened, "faces", steps=20)
    user.press("3")
    for mistake in user.run.score.mistakes[:3]:
        assert mistake.name in user.text
        assert user.text.count("▀") == 32 * 15
        user.press("right")


def test_the_sentence_describes_the_mistake_on_screen(opened):
    user = played(opened, "faces", steps=20)
    user.press("3")
    user.press("right", "right")
    wrong, classes = user.run.score.mistakes[2], user.run.problem.classes
    words = user.sentence
    assert f"but it is '{classes[wrong.label]}'." in words
    assert f"'{classes[wrong.predicted]}' ({wrong.chances.max():.0%} sure)" in words


def test_the_sentence_gives_the_answer_to_the_query(opened):
    user = played(opened, "concepts", steps=600, query="oak can")
    user.press("3")
    assert "answers grow. That is just" in user.sentence
    user.press("home")
    assert "It is wrong about" in user.sentence


def test_strangers_are_shown_beside_the_usual_figure(opened):
    user = played(opened, "faces", steps=20, n=60, group="person")
    user.press("5")
    found, shown = user.run.unseen, user.text
    assert f"familiar  {found.usual.error:.0%}" in shown
    assert f"new       {found.accuracy.error:.0%}" in shown
    assert all(name in shown for name in found.by_group)
    user.press("g")
    assert user.settings.group is None


def test_the_faces_verdict_follows_the_score_and_its_interval():
    run, seen = find_lab("faces").result(steps=20, n=60), set()
    for right in range(20, 50):
        error, low, high = error_interval(np.arange(128) >= right, None, None, "classification")
        accuracy = Interval(1 - error, 1 - high, 1 - low)
        scored = replace(run, score=replace(run.score, accuracy=accuracy))
        words = said("faces", scored, "Errors").removeprefix("Has it learned the pose? ")
        seen.add(words.partition(":")[0])
        assert words.startswith("No better") == (right <= 128 * run.score.baseline)
        assert words.startswith("Yes") == (accuracy.low > run.score.baseline)
    assert len(seen) == 3


def test_a_picture_shows_through_only_where_the_weights_are_weak():
    def inks(behind):
        (line,) = signed(np.array([[-2, 0, 2]] * 2), 2, 3, Look(), behind)
        return [span.ink for span in line]

    dark, bright = (inks(np.array([[0, middle, 9]] * 2)) for middle in (0, 9))
    assert [a == b for a, b in zip(dark, bright, strict=True)] == [True, False, True]


@pytest.mark.parametrize(
    ("values", "m", "lam"), [((1, 1, 1, 0), 0.5, 2), ((0, 1), 0.5, 3), ((-4, 9, 2.5), 7, 0.3)]
)
def test_what_shrink_says_agrees_with_the_lectures_formulas(values, m, lam):
    def numbers(words):
        return [float(each) for each in re.findall(r"(?:give|and) (-?\d[\d.]*\d)", words)]

    def versions(n):
        mean = np.mean(values)
        return [(lam * m + n * mean) / (lam + n), (lam * m + mean) / (1 + lam)]

    def gaps(rate):
        run = find_lab("shrink").result(values=values, prior_mean=m, lam=lam, rate=rate)
        return np.array(
            re.findall(r"(?:settles|Learn1) (\d\S*\d|0)", said("shrink", run, "Learn")), float
        )

    words = said("shrink", find_lab("shrink").result(values=values, prior_mean=m, lam=lam))
    most = int(re.search(r"; with (\S+) they", words)[1].replace(",", ""))
    assert numbers(words) == pytest.approx(versions(len(values)) + versions(most), rel=1e-3)
    assert len(gaps(0.1)) == 2 and (gaps(0.001) <= gaps(0.1) / 10).all()


def test_the_encoders_sum_gives_the_hidden_value_that_it_shows():
    run = find_lab("encoder").result(steps=500)
    for step, pattern, unit in product((0, 50, 100), range(8), range(3)):
        words = said("encoder", run, "Training", step=step, input=pattern, unit=unit)
        weight, sign, bias, value = re.search(r"= (\S+) (.) ([\d.]+),.*: (\S+)\.", words).groups()
        net = float(weight) + float(bias) * (1 if sign == "+" else -1)
        assert 1 / (1 + np.exp(-net)) == pytest.approx(float(value), abs=0.01)


def test_a_download_shows_a_progress_bar(opened):
    def waiting(lab, settings):
        return Run(settings=settings, waiting=Progress("Downloading", 0.5))

    assert "50% " + "▆" * 35 in opened("faces", compute=waiting).text


def test_concepts_can_be_scrubbed_and_asked_without_a_new_run(opened):
    user = played(opened, "concepts", steps=600)
    run = user.run
    assert " plant" in plain(tree(user.panes[0].scene).lines)
    user.press("home")
    assert " plant" not in plain(tree(user.panes[0].scene).lines)
    user.press("3", "end", "down")
    assert "complete 'canary has'" in user.sentence and "wings" in user.sentence
    user.click("canary is ")
    assert "complete 'canary is'" in user.sentence and user.run is run


@pytest.mark.parametrize("settings", [{}, {"lam": 0, "rate": 1}, {"lam": 1}, {"representation": 1}])
def test_what_concepts_says_of_its_tree_holds_at_every_frame(settings):
    run = find_lab("concepts").result(steps=500, **settings)
    items = run.facts.items
    for at, frame in enumerate(run.frames):
        words, points = said("concepts", run, epoch=at), frame.representations
        assert ("look alike" in words) == (pdist(points).max() < 0.5)
        if "look alike" in words:
            continue
        joins = linkage(points, "average")
        pairs = {(items[a], items[b]) for a, b in joins[:, :2].astype(int) if max(a, b) < 8}
        assert set(re.findall(r"(\w+) with (\w+)", words)) == pairs
        halves = fcluster(joins, 2, "maxclust")
        assert ("parts plant from animal" in words) == (
            list(halves == halves[0]) == [1] * 4 + [0] * 4
        )


@pytest.mark.parametrize("size", [(60, 18), (80, 24), (160, 48)])
@pytest.mark.parametrize("shape", [(1, 32), (32, 1), (7, 5), (120, 128)])
def test_pictures_of_any_shape_are_drawn(opened, shape, size):
    user = played(opened, "faces", steps=1, n=8)
    run = user.run
    frame = replace(run.training.kept, from_pixels=np.ones((3, *shape)))
    other = replace(
        run,
        problem=replace(
            run.problem, shape=shape, examples=np.ones((8, *shape)), average=np.ones(shape)
        ),
        training=replace(run.training, frames=(frame,), kept=frame),
    )
    user.receive(other)
    user.resize(*size)
    for page in "14":
        user.press(page)
        assert "▀" in user.text
