import io
import json
import os
import sys
import threading
from collections import Counter

import numpy as np
import pytest

from engine.data import loading
from engine.data.loading import load_dataset, load_table, require_classes, to_dataset
from engine.data.roles import Roles
from engine.errors import InputError
from tests.engine.reading import read

VISITS = """Patient,Day,Dose,Site,Result
p1,2024-03-01,1.5,arm,good
p1,2024-01-01,,leg,bad
p2,2024-02-01,2.5,arm,
p2,2024-04-01,3.5,hip,good
"""


def dataset(text, **roles):
    return to_dataset(read(text), Roles(**roles))


def made_of(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "\n".join(",".join(map(str, row)) for row in rows)


def inputs(data):
    return [feature.name for feature in data.features]


@pytest.fixture
def save(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return str(tmp_path / name)

    return save


def test_real_tables_read_as_expected(real_data):
    for name, facts in json.loads((real_data / "tables/expected.json").read_text("utf-8")).items():
        table = load_table(str(real_data / "tables" / name))
        data = to_dataset(table, Roles(facts["target"]))
        cells = np.nan_to_num(np.column_stack([c.values for c in table.columns]), nan=-1)
        assert cells.shape == (facts["rows"], facts["columns"])
        assert len(cells) - len(np.unique(cells, axis=0)) == facts["duplicate_rows"]
        assert {c.name: n for c in table.columns if (n := c.missing.sum())} == facts["missing"]
        assert facts["task"] in (data.task, "either")
        assert Counter(data.classes[y] for y in data.y if data.classes) == facts.get("classes", {})


@pytest.mark.parametrize(
    ("name", "target", "left_out"),
    [
        ("tables/titanic_train.csv", "survived", {"PassengerId", "Name", "Ticket", "Cabin"}),
        ("tables/breast-cancer-wisconsin.data", "11", {"1"}),
        ("trees/playtennis.csv", "PlayTennis", {"Day"}),
        ("published/longley.txt", "y", set()),
        ("published/Auto.csv", "mpg", {"name"}),
    ],
)
def test_what_is_left_out_of_real_tables(real_data, name, target, left_out):
    table = load_table(str(real_data / name))
    data = to_dataset(table, Roles(target))
    assert {c.name for c in table.columns} - {*inputs(data), data.target} == left_out
    assert all(name in data.notes[0] for name in left_out)


def test_no_real_table_has_a_sentinel_or_a_bound(real_data):
    for path in [*real_data.glob("real/*"), *real_data.glob("published/*")]:
        notes = [note for column in load_table(str(path)).columns for note in column.notes]
        assert not [note for note in notes if "--not-na" in note or "a bound" in note], path


def test_roles_fill_the_data_set():
    data = dataset(VISITS, group="patient", time="DAY")
    assert (inputs(data), data.classes) == (["Dose", "Site"], ("bad", "good"))
    assert (data.source_rows.tolist(), data.groups.tolist()) == ([0, 1, 3], [0, 0, 1])
    assert data.time.argsort().tolist() == [1, 0, 2]
    assert data.notes == ("Set aside 1 row with no value for Result.",)
    assert dataset(VISITS, missing="drop").source_rows.tolist() == [0, 3]


@pytest.mark.parametrize(
    ("name", "values", "kept"),
    [
        ("x", range(1, 21), True),
        ("x", range(100), True),
        ("year", range(1950, 2050), True),
        ("hours", range(1, 101), True),
        ("height", range(1, 21), True),
        ("price", range(100_000, 200_000, 1000), True),
        ("paid", range(100), False),
        ("ID", range(7, 19), False),
        ("customer_id", [*range(50)] * 2, False),
        ("CUSTOMERID", range(70, 7, -3), False),
        ("storeid", range(700, 600, -1), False),
        ("Order No", range(5000, 9000, 70), False),
        ("uricacid", range(200, 500, 3), True),
        ("amountpaid", range(200, 500, 3), True),
        ("minutes on phone", range(0, 300, 7), True),
        ("atomic number", range(3, 90), True),
        ("temperature", range(100), True),
        ("No.", range(1, 11), False),
        ("code", [f"c{i}" for i in range(10)], False),
        ("same", [3] * 10, False),
    ],
)
def test_identifiers_are_told_from_inputs(name, values, kept):
    other = [i % 3 for i in range(len(values))]
    text = made_of(**{name: values}, other=other, y=other)
    assert (name in inputs(dataset(text))) == kept
    assert inputs(dataset(text, features=(name,))) == [name]
    moved = made_of(other=other, **{name.upper(): list(values)[::-1]}, y=other)
    assert (name.upper() in inputs(dataset(moved))) == kept


def test_round_prices_without_a_header_are_no_identifier():
    text = "".join(f"{150_000 + 500 * i},{i % 3},{i % 2}\n" for i in range(60))
    assert inputs(dataset(text)) == ["1", "2"]


def test_ambiguous_dates_stop_only_those_who_ask_for_them():
    text = "d,x,y\n1/2/2020,1,a\n3/4/2020,2,b\n"
    data = dataset(text)
    assert (inputs(data), data.notes[0]) == (["x"], "Left out: d (ambiguous).")
    assert "'1/2/2020' on line 2" in data.notes[1]
    for roles in ({"time": "d"}, {"features": ("d", "x")}):
        with pytest.raises(InputError, match="day or the month first"):
            dataset(text, **roles)


def test_the_only_input_is_never_an_identifier():
    assert inputs(dataset(made_of(trial=range(1, 101), y=range(100)))) == ["trial"]


def test_many_categories_give_few_columns():
    towns = [f"t{i % 500}" for i in range(2000)] + ["t499"] * 9
    data = dataset(made_of(town=towns, y=range(len(towns))))
    assert data.design().shape[1] == len(data.design_names()) == loading.MOST_CODED
    assert "town=t499" in data.design_names()
    assert len(data.features[0].levels) == 500
    assert "town has 500 values" in data.notes[0]


@pytest.mark.parametrize(
    ("y", "task", "noted"),
    [
        ([0, 1] * 3, "classification", False),
        ([10, 2, 1] * 9, "classification", True),
        ([*range(20)] * 3, "regression", True),
        ([1, 4, 9, 16, 25], "regression", False),
        ([0.5, 1.5, 2.5] * 9, "regression", False),
    ],
)
def test_the_task_of_a_numeric_target(y, task, noted):
    data = dataset(made_of(x=range(len(y)), y=y))
    assert (data.task, any("--task" in note for note in data.notes)) == (task, noted)
    assert list(data.classes) == sorted(data.classes, key=float)


def test_one_class_loads_and_can_be_refused():
    data = dataset("x,y\n1,a\n2,a\n")
    with pytest.raises(InputError, match="only one class, 'a'"):
        require_classes(data)


@pytest.mark.parametrize(
    ("text", "roles", "message"),
    [
        (VISITS, {"target": "reslt"}, "Did you mean 'Result'"),
        (VISITS, {"ignore": ("dose", "sight")}, "no column 'sight'"),
        (VISITS, {"target": "dose", "features": ("Dose",)}, "is the target"),
        (VISITS, {"task": "regression"}, "needs numbers"),
        (VISITS, {"time": "site"}, "needs numbers or dates"),
        ("1,5\n2,7\n", {"target": "y"}, "no header"),
        ("x,y\n1,\n2,\n", {}, "No row is left"),
        ("x,y\n1,a\n1,b\n", {}, r"No column is left .* x \(constant\)"),
        ("d,y\n1/2/2020,a\n3/4/2020,b\n", {}, "In d, '1/2/2020' on line 2 .* --kinds d=day-first"),
        (made_of(x=range(30), y=[f"n{i}" for i in range(30)]), {}, "too many for classes"),
    ],
)
def test_roles_that_cannot_work_say_why(text, roles, message):
    with pytest.raises(InputError, match=message):
        dataset(text, **roles)


def test_a_name_may_hold_a_comma():
    assert inputs(dataset('"a, b",c,y\n1,2,3\n4,6,5\n', ignore=("a", "b"))) == ["c"]


def test_a_missing_file_suggests_a_neighbour_or_a_built_in_name(save, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'spiral'"):
        load_table("spirals")
    path = save(VISITS, "visits.csv")
    with pytest.raises(InputError, match="Choose from: bits"):
        load_table(path.replace("visits.csv", "nope.csv"))
    with pytest.raises(InputError, match="no file"):
        load_table("~draft.csv")
    with pytest.raises(InputError, match=r"Did you mean '.*visits\.csv'"):
        load_table(path.replace("visits.csv", "visit.csv"))
    with pytest.raises(InputError, match="directory"):
        load_table(str(tmp_path))


def test_a_file_is_read_again_only_when_it_changes(save):
    path = save(VISITS)
    assert load_table(path) is load_table(path)
    assert len(load_table(save(VISITS + "p3,2024-05-01,1,arm,bad\n"))) == 5


def test_standard_input_and_pipes_can_be_loaded_twice(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(VISITS.encode())))
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[VISITS], daemon=True).start()
    assert [len(load_table(name)) for name in ["-", str(pipe)] * 2] == [4] * 4


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("iris", (150, 4), 3),
        ("wine", (178, 13), 3),
        ("Breast_Cancer", (569, 30), 2),
        ("digits", (1797, 61), 10),  # three pixels are always blank
        ("diabetes", (442, 10), 0),
    ],
)
def test_scikit_learns_data_sets_load_by_name(name, shape, classes):
    data = load_dataset(name)
    assert (data.X.shape, len(data.classes)) == (shape, classes)


def test_a_file_comes_before_a_built_in_table_but_not_a_world(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "playtennis").mkdir()
    for name in ("sine", "iris"):
        (tmp_path / name).write_text(VISITS)
    sizes = [len(load_table(name)) for name in ("playtennis", "iris", "sine", "./sine")]
    assert sizes == [14, 4, 300, 4]


def test_empty_and_skipped_rows_keep_their_numbers():
    text = 'Title\n\nx,y\n(cm),\n1,a\n,\n2,"b\nb"\n\n# check\n3,\n4,a\n'
    assert dataset(text).row_numbers.tolist() == [0, 2, 6]
