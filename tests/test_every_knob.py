"""Every knob of every lab is accepted, and changes the result."""

from functools import cache
from itertools import islice

import numpy as np
import pytest

from engine.errors import InputError
from engine.labs import LABS, find_lab
from engine.labs.common.lab import plain
from tuiapp.printout import as_text

KNOBS = [(lab, name) for lab in LABS for name in find_lab(lab).defaults.knobs()]
SMALL = {
    "train": {"steps": 12, "n": 20, "folds": 2},
    "capacity": {"n": 12, "samples": 2, "sizes": "1,2", "folds": 2, "steps": 12},
    "cures": {"n": 20, "samples": 2, "steps": 8, "hidden": 2, "folds": 3},
    "encoder": {"steps": 12},
    "regularize": {"degree": 3},
    "tree": {"n": 60, "folds": 2},
    "estimate": {"samples": 4, "steps": 12, "n": 12},
    "select": {"steps": 12, "n": 30, "folds": 2, "samples": 2},
    "faces": {"steps": 30, "n": 120, "size": 24},
    "concepts": {"steps": 12},
    "report": {"steps": 12, "n": 40, "folds": 2, "only": "linear"},
}
FILE = {"data": "{folder}/t.csv", "n": None}
FACTS = {"data": "{folder}/facts.csv"}
L1 = {"lam": 0.3}
# The settings under which a knob applies, and a value for it: by its name, or by lab and name.
# Any other is tried at its next stop, or else at half its value.
TRIED = {
    "data": ({}, "{folder}/t.csv"),
    "target": (FILE, "kind"),
    "features": (FILE, "b"),
    "ignore": (FILE, "a"),
    "group": (FILE, "kind"),
    "time": (FILE, "b"),
    "task": (FILE | {"target": "grade"}, "regression"),
    "missing": (FILE, "drop"),
    "kinds": (FILE, "grade=category"),
    "na": (FILE, "grade=2"),
    "not_na": (FILE | {"na": "2"}, "grade=2"),
    "skip": (FILE, "5"),
    "header": (FILE, "3"),
    "sheet": ({"data": "{folder}/t.xlsx", "n": None}, "small"),
    "edits": ({"data": "circle"}, "remove 1"),
    "lam": ({}, 0.3),
    "penalty": (L1, "l1"),
    "l1_share": (L1 | {"penalty": "elastic"}, 0.9),
    "prior_mean": (L1, 0.25),
    "penalty_version": (L1, 1),
    "batch": ({}, 5),
    "dropout": ({}, 0.5),
    "input_noise": ({}, 0.5),
    "folds": ({}, 3),
    "no_scale": (L1, True),
    "by_error": ({"data": "circle"}, True),
    ("regularize", "by_error"): ({"data": "bits", "degree": 1, "lam": "cv"}, True),
    ("regularize", "no_products"): ({"data": "circle"}, True),
    ("select", "no_products"): ({"data": "circle", "model": "linear"}, True),
    ("regularize", "loss"): ({"data": "circle"}, "squared"),
    ("capacity", "sizes"): ({}, "1,3"),
    ("capacity", "steps"): ({"model": "network"}, 30),
    ("cures", "folds"): (FILE, 4),
    ("shrink", "data"): ({}, "coin"),
    ("shrink", "values"): ({}, "1,0,0"),
    ("shrink", "lambda1"): ({}, 0.7),
    ("shrink", "p"): ({"data": "coin"}, 0.1),
    ("shrink", "seed"): ({"data": "coin"}, 5),
    ("shrink", "target"): (FILE, "b"),
    ("coin", "flips"): ({}, "HHT"),
    ("estimate", "data"): ({}, "circle"),
    ("estimate", "degree"): ({"model": "linear", "data": "sine"}, 2),
    ("faces", "data"): ({}, "{folder}/pictures"),
    ("faces", "group"): ({}, "person"),
    ("faces", "target"): ({}, "eyes"),
    ("concepts", "data"): ({}, "{folder}/facts.csv"),
    ("concepts", "query"): ({}, "oak has"),
    ("concepts", "compare"): ({}, "oak/rose"),
    ("report", "predict"): (FILE, "{folder}/t.csv"),
    ("report", "predict_skip"): (FILE | {"predict": "{folder}/t.csv"}, "5"),
    ("report", "predict_sheet"): (FILE | {"predict": "{folder}/t.xlsx"}, "small"),
    ("report", "trust"): ({"data": "{folder}/leak.csv", "n": None}, "copy"),
    ("report", "in_order"): (FILE, True),
    ("report", "any_order"): ({"data": "{folder}/sorted.csv", "n": None}, True),
    ("report", "hidden"): ({"only": "network"}, 3),
    ("report", "steps"): ({"only": "network"}, 3),
    ("report", "only"): ({}, "tree"),
    ("report", "positive"): ({}, "0"),
    ("report", "cost"): ({}, 9),
    ("report", "threshold"): ({}, 0.2),
    ("report", "model"): ({}, "{folder}/mine.py:Tree"),
    ("report", "lambdas"): ({}, "0.5,50"),
    ("select", "looks"): ({"view": "test"}, lambda run: run.seal.stamp),
    ("select", "group"): (FILE | {"folds": 3}, "kind"),
    ("select", "samples"): ({"view": "leaks"}, 6),
    ("tree", "confidence"): ({}, 0.01),
    ("tree", "depth"): ({}, 1),
    ("tree", "data"): ({"n": 30}, "{folder}/t.csv"),
    ("tree", "task"): (FILE | {"target": "grade"}, "regression"),
    ("tree", "identifier"): ({"algorithm": "id3"}, True),
    ("tree", "rules"): ({"data": "vowels", "n": 120}, True),
    ("encoder", "momentum"): ({}, 0.5),
    ("report", "repeats"): ({"data": "{folder}/twice.csv", "n": None}, "apart"),
    ("shrink", "kinds"): (
        {"data": "{folder}/comma.csv", "kinds": "x=decimal-point"},
        "x=decimal-comma",
    ),
    ("shrink", "na"): (FILE | {"target": "grade"}, "2"),
    ("shrink", "not_na"): (FILE | {"target": "grade", "na": "2"}, "grade=2"),
    ("concepts", "sheet"): ({"data": "{folder}/facts.xlsx"}, "small"),
    ("concepts", "skip"): (FACTS, "3"),
    ("concepts", "header"): (FACTS, "3"),
}

# Where the only other value is refused, and how.
REFUSED = {("tree", "task"): "predicts classes", ("concepts", "na"): "has no attribute"}
TRIED["concepts", "na"] = (FACTS, "z")
# These are taken so that every lab takes the same options, and have nothing to change.
IDLE = {("shrink", "penalty_version"), ("concepts", "kinds"), ("concepts", "not_na")}
TRIED["concepts", "kinds"] = (FACTS, "item=category")
TRIED["concepts", "not_na"] = (FACTS, "attribute=z")


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    import openpyxl
    from PIL import Image

    folder, random = tmp_path_factory.mktemp("knobs"), np.random.default_rng(0)
    rows = [["a", "b", "grade", "kind", "y"]]
    for i, (a, b, c) in enumerate(random.normal(size=(48, 3)).round(2).tolist()):
        rows.append(["" if i == 7 else a, b, i % 3, "pqrs"[i // 3 % 4], "ny"[a + b + c > 0]])
    lines = [",".join(map(str, row)) for row in rows]
    (folder / "t.csv").write_text("\n".join(lines))
    (folder / "twice.csv").write_text("\n".join([*lines, *lines[1:]]))
    (folder / "sorted.csv").write_text("\n".join(["x,y", *(f"{i},{i % 24}.5" for i in range(48))]))
    copies = (f"{row[-1]},{line}" for row, line in zip(rows[1:], lines[1:], strict=True))
    (folder / "leak.csv").write_text("\n".join([f"copy,{lines[0]}", *copies]))
    (folder / "facts.csv").write_text("item,relation,attribute\na,is,x\nb,is,y\nc,can,x\nc,is,z\n")
    (folder / "mine.py").write_text("from sklearn.tree import DecisionTreeClassifier as Tree")
    (folder / "comma.csv").write_text("n;x\n1;1,234\n2;2,345\n")
    facts = [line.split(",") for line in (folder / "facts.csv").read_text().split()]
    for name, cells in (("t", rows), ("facts", facts)):
        book = openpyxl.Workbook()
        for sheet, part in ((book.active, cells), (book.create_sheet("small"), cells[:-1])):
            for row in part:
                sheet.append(row)
        book.save(folder / f"{name}.xlsx")
    for i, pixels in enumerate(random.integers(256, size=(40, 8, 8), dtype=np.uint8)):
        (inner := folder / "pictures" / "ab"[i % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(inner / f"{i}.png")
    return folder


@cache
def finished(lab, settings):
    return find_lab(lab).finish(settings)


def numbers(run):
    return plain([run.results(), run.table()])


def another_value(run, name):
    knob, value = run.settings.knobs()[name], getattr(run.settings, name)
    assert value is not None, f"{name} has no value here: say in TRIED what to try"
    if knob.kind is float and not knob.stops:
        return value / 2
    return knob.turn(value, True, run.stops.get(name, ()))


@pytest.mark.parametrize(("lab", "name"), KNOBS)
def test_a_knob_changes_the_result(folder, lab, name):
    def settings(changes):
        known = {key: value for key, value in changes.items() if key in defaults.knobs()}
        return defaults.changed(
            {k: v.format(folder=folder) if isinstance(v, str) else v for k, v in known.items()},
            may_run_code=True,
        )

    defaults = find_lab(lab).defaults
    context, value = TRIED.get((lab, name)) or TRIED.get(name, ({}, None))
    context = SMALL.get(lab, {}) | context
    before = finished(lab, settings(context))
    value = another_value(before, name) if value is None else value
    value = value(before) if callable(value) else value
    if cause := REFUSED.get((lab, name)):
        with pytest.raises(InputError, match=cause):
            finished(lab, settings(context | {name: value}))
        return
    after = finished(lab, settings(context | {name: value}))
    assert (numbers(after) == numbers(before)) == ((lab, name) in IDLE)
    assert as_text(lab, after)


@pytest.mark.parametrize("lab", LABS)
def test_every_key_works_at_both_of_its_ends(lab):
    small = find_lab(lab).defaults.changed(SMALL.get(lab, {}))
    run, refused = finished(lab, small), set()
    for name, knob in small.knobs().items():
        stops = run.stops.get(name) or knob.stops or knob.words
        applies = knob.key and getattr(run.settings, name) is not None
        for value in (stops[0], stops[-1]) if stops and applies else ():
            try:
                assert list(islice(find_lab(lab).run(small.changed({name: value})), 2))
            except InputError:
                refused.add((name, value))
    assert not refused
