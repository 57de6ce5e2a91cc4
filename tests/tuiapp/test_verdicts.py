"""The verdict's sentence, read as a student reads it and held against the run's own numbers."""

import re
from collections import Counter
from functools import cache

import numpy as np
import pytest

from engine.labs import find_lab
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import plain, wrap
from tuiapp.views import find_view
from tuiapp.views.common.view import Scene

SEEDS = range(6)
QUICK = {"train": {"folds": 2}, "regularize": {"folds": 5}, "tree": {"folds": 2}}
NUMBER = r"([\d,]+(?:\.\d+)?(?:e-?\d+)?)"
FAULT = re.compile(
    rf"(\w+)(?: by Brier score)?: training(?: error)? {NUMBER}, (?:true|held-out)(?: error)?"
    rf" {NUMBER}\. (.+) is best (?:in truth|when held out) \({NUMBER}; training {NUMBER}\)\.(.*)"
)
NO_FAULT = ("Fits well", "As good as any tried", "Useful", "Falls short")
OTHER = re.compile(rf"(.+): the (.+) is {NUMBER} \(guessing: {NUMBER}\)\. (.+)")


def result(lab, **settings):
    return find_lab(lab).result(**QUICK[lab] | settings)


def frames(lab, run):
    """Each frame's cursors and its training error, with the most honest error of them all."""
    if lab == "regularize":
        errors = run.curve("true" if run.world else "cv")
        return [({}, run.point.train, errors[run.at])], errors
    curves = run.scores if lab == "train" else run.curves
    errors = curves.true if run.sample.world else curves.validation
    steps = range(len(errors)) if lab == "train" else curves.step.tolist()
    return [
        ({"step": s}, t, e) for s, t, e in zip(steps, curves.train, errors, strict=True)
    ], errors


def said(lab, run, **at):
    view = find_view(lab)
    return plain(view.sentence(Scene(run, None, view.result_scene(run, Look()).at | at)))


def head(lab, **settings):
    return said(lab, result(lab, **settings)).split(":")[0].split(" if it ")[0]


def read(figure):
    return float(figure.replace(",", ""))


def shown(figure):
    return pytest.approx(read(figure), rel=0.006, abs=0.00051)


def check(text, train, error, errors):
    """Returns the sentence's head. `errors` are those that the lab's chart shows."""
    assert len(wrap(text, 78)) <= 2, text
    on_chart = "Brier" not in text
    if fault := FAULT.fullmatch(text):
        kind, ours, own, _, least, theirs, _ = fault.groups()
        opposite = {"Overfit": -1, "Underfit": 1}[kind]
        assert np.sign(read(theirs) - read(ours)) != opposite and read(least) < read(own), text
        if on_chart:
            assert (train, error) == (shown(ours), shown(own)), text
            assert read(least) < errors.min() or errors.min() == shown(least), text
        return kind
    kind, _, own, guess, remark = OTHER.fullmatch(text).groups()
    if kind in NO_FAULT:
        assert read(own) < read(guess), text
    if floor := re.search(rf"noise floor is {NUMBER}", remark):
        assert read(own) - read(floor[1]) > 0.19 * (read(guess) - read(floor[1])), text
    if " if it " in kind:
        assert "maybe by luck" in remark and read(own) < read(guess), text
    if kind == "No better than guessing":
        assert read(own) > 0.94 * read(guess), text
        assert train == shown(re.search(NUMBER, remark[20:])[1].rstrip(",")), text
    if best := re.search(rf"does best \({NUMBER}\)", remark):
        assert read(best[1]) <= read(own), text
        assert not on_chart or read(best[1]) < errors.min() or errors.min() == shown(best[1]), text
    if on_chart:
        assert error == shown(own), text
        assert "Nothing else" not in remark or error <= errors.min() + 1e-9, text
        if kind in NO_FAULT:
            assert error - errors.min() < max(0.03, error / 10), text
    return kind.split(" if it ")[0]


@cache
def table(folder, kind, rows, seed):
    random = np.random.default_rng([seed, rows])
    X, luck = random.uniform(-2, 2, (rows, 3)).round(3), random.logistic(size=rows)
    y = {
        "noise": luck > 0,
        "rare noise": random.permutation(rows) < rows * 0.07,
        "number noise": luck.round(3),
        "line": luck < 3 * X[:, 0],
        "rare": luck < 1.2 * X[:, 0] - 3.3,
        "xor": (X[:, 0] * X[:, 1] > 0) ^ (luck > 3),
        "sine": (np.sin(2 * X[:, 0]) + luck / 8).round(3),
    }[kind]
    lines = (",".join(map(str, [*x, label])) for x, label in zip(X, y, strict=True))
    (path := folder / f"{kind}{rows}-{seed}.csv").write_text("\n".join(["a,b,c,y", *lines]))
    return str(path)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verdicts")
    return lambda kind, rows, seed: table(folder, kind, rows, seed)


WORLDS = {
    "train": [{}, {"lam": 0.3}, {"data": "sine", "steps": 300}, {"noise": 0.5, "steps": 100}],
    "regularize": [{}, {"lam": 3}, {"degree": 3}, {"data": "bits"}, {"data": "xor", "noise": 0.5}],
    "tree": [{}, {"lam": 0}, {"data": "circle", "depth": 2}, {"noise": 0.5, "n": 60}],
}
SHORT = {"data": "spiral", "n": 15}
WORLDS["train"].append(SHORT | {"steps": 100})
FILES = [
    ("line", 20, {}),
    ("line", 400, {}),
    ("xor", 400, {}),
    ("noise", 400, {}),
    ("rare", 800, {}),
]


@pytest.mark.parametrize("lab", QUICK)
def test_every_sentence_at_every_frame_agrees_with_the_numbers(lab, file):
    heads = Counter()
    for seed in SEEDS:
        files = [{"data": file(kind, rows, seed)} | own for kind, rows, own in FILES]
        if lab == "train":
            files = [each | {"steps": 150} for each in files]
        for settings in [*WORLDS[lab], SHORT, *(files if seed < 3 else [])]:
            run = result(lab, seed=seed, **settings)
            each, errors = frames(lab, run)
            heads.update(check(said(lab, run, **at), *own, errors) for at, *own in each)
    every = {"Overfit", "Underfit", "Fits well", "Falls short", "Cannot tell"}
    assert set(heads) >= every | {"No better than guessing"}


def test_a_model_far_above_the_noise_floor_is_not_said_to_fit_well():
    assert head("tree", data="circle") == "As good as any tried"
    assert head("tree", data="circle", algorithm="id3", n=2000, depth=8, noise=0) == "Fits well"


@pytest.mark.parametrize(
    ("lab", "settings"),
    [
        ("train", {"data": "xor", "hidden": 1}),
        ("train", {"lam": 3}),
        ("regularize", {}),
        ("regularize", {"data": "xor"}),
        ("tree", {"depth": 1}),
        ("tree", {"data": "xor"}),
    ],
)
def test_the_named_rival_has_those_errors_when_it_is_run_and_a_named_key_helps(lab, settings):
    def last(**changes):
        return frames(lab, result(lab, seed=seed, **settings | changes))[0][-1][1:]

    for seed in range(3):
        run = result(lab, seed=seed, **settings)
        _, _, own, name, error, train, advice = FAULT.fullmatch(said(lab, run)).groups()
        named = dict(re.findall(r"(lambda|hidden|degree) (\S+)", name.lower()))
        named |= {"depth": None} if "deeper" in name.lower() else {}
        named |= {"algorithm": "id3"} if "ID3" in name else {}
        assert last(**named) == pytest.approx((read(train), read(error)), rel=0.02, abs=0.005)

        key = re.search(r"[Pp]ress (\w)\b", advice)[1]
        field, knob = next(p for p in run.settings.knobs().items() if p[1].key == key.lower())
        values = [getattr(run.settings, field)]
        for _ in range(1 if knob.kind is str else 9):
            values.append(knob.turn(values[-1], key.isupper(), run.stops.get(field, ())))
        assert any(last(**{field: value})[1] < 0.9 * read(own) for value in values[1:]), advice


def test_too_little_capacity_underfits_at_every_frame_and_every_lambda(file):
    for seed in SEEDS:
        run = result("train", data="xor", hidden=1, seed=seed)
        assert {said("train", run, step=at)[:9] for at in range(len(run.steps))} == {"Underfit:"}
        assert head("tree", depth=1, seed=seed) == "Underfit"
        for data in ("sine", file("sine", 150, seed)):
            lines = {
                head("regularize", data=data, degree=1, lam=lam, seed=seed) for lam in (0, 1, 1e4)
            }
            assert lines == {"Underfit"}
        for data in ("xor", file("xor", 400 if seed else 20_000, seed)):
            text = said("regularize", result("regularize", data=data, seed=seed))
            assert text.startswith("Underfit") and "needs products of inputs" in text
            assert "L" not in text


def test_too_little_capacity_underfits_on_a_file_too(file):
    for seed in range(3):
        data = file("xor", 800, seed)
        assert head("train", data=data, hidden=1, activation="tanh", steps=300) == "Underfit"
        assert head("tree", data=file("line", 400, seed), lam=1e3) == "Underfit"


@pytest.mark.parametrize(
    ("lab", "settings"), [("train", {"steps": 100}), ("regularize", {"lam": "cv"}), ("tree", {})]
)
def test_pure_noise_never_fits_and_few_rows_cannot_tell(lab, settings, file):
    kinds = ["noise", "rare noise", *([] if lab == "tree" else ["number noise"])]
    for seed in range(8):
        for kind in kinds:
            run = result(lab, data=file(kind, (60, 160, 400)[seed % 3], seed), **settings)
            heads = {
                said(lab, run, **at).split(":")[0].split(" if")[0] for at, *_ in frames(lab, run)[0]
            }
            assert heads <= {"No better than guessing", "Cannot tell", "Overfit"}
        assert head(lab, data=file("line", 16, seed), **settings) == "Cannot tell"
    assert head(lab, data="playtennis") == "Cannot tell"


def test_with_a_rare_class_a_useful_model_is_found_and_called_useful(file):
    heads = Counter()
    for seed in SEEDS:
        data = file("rare", 1200, seed)
        chosen, tree = result("regularize", data=data, lam="cv"), result("tree", data=data)
        assert chosen.point.lam < 30 and tree.curves.size[-1] > 1
        heads.update([said("regularize", chosen).split(":")[0], said("tree", tree).split(":")[0]])
        assert head("regularize", data=data, lam=1e5) == "Underfit by Brier score"
        assert "log loss" not in str(result("tree", data=file("line", 400, seed)).notes)
    assert heads["Useful"] + heads["Fits well"] >= 10 and not heads["No better than guessing"]


def test_the_arrows_are_named_only_where_they_move_the_step(opened):
    user = opened("train", data="sine", hidden=16, folds=2)
    user.press("end")
    assert "←" in user.sentence
    user.press(str(len(user.session.viewpoint.pages)))
    assert "Press + to add" in user.sentence
    user.press("+")
    assert user.sentence.startswith("Overfit") and "←" not in user.sentence
