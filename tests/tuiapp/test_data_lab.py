import pytest

from engine.errors import InputError
from engine.labs import run_lab
from engine.labs.data import LAB
from tuiapp.printout import as_text

TABLE = "Our visits\nid;ward;day;dose [/s];grade;name\n" + "".join(
    f"{i};{'ab'[i % 2]};2024-01-{i:02};{'?' if i == 3 else '1,5' if i % 2 else 3};{i % 3};N{i}\n"
    for i in range(1, 31)
)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "visits.csv").write_text(TABLE)
    return str(tmp_path / "visits.csv")


def roles_after(user, key, column):
    user.go(column=column)
    user.press(key)
    return " ".join(user.run.roles)


def test_json_tells_how_the_file_was_read(path):
    result = run_lab("data", data=path, target="GRADE", group="ward", time="day")
    assert (result["rows"], result["target"], result["task"]) == (30, "grade", "classification")
    assert result["classes"] == {"0": 10, "1": 10, "2": 10}
    assert (result["reading"]["separator"], result["reading"]["header"]) == ("semicolon", "line 2")
    assert [(c["kind"], c["role"], c["missing"]) for c in result["columns"]] == [
        ("number", "ignored", 0),
        ("category", "group", 0),
        ("date", "time", 0),
        ("number", "input", 1),
        ("number", "target", 0),
        ("text", "ignored", 0),
    ]
    assert result["columns"][3]["mean"] == pytest.approx((14 * 1.5 + 15 * 3) / 29)


def test_a_file_with_an_unusable_target_is_shown_and_can_be_mended(opened, path):
    user = opened("data", data=path)
    assert "Not usable yet" in user.text
    assert roles_after(user, "t", 4) == "ignored input input input target ignored"
    assert "Ready for classification: predict grade" in user.text
    assert "dose [/s]" in user.text


def test_the_target_is_selected_first_and_an_identifier_is_explained(opened, path):
    user = opened("data", data=path, target="grade")
    assert user.at["column"] == 4
    user.go(column=0)
    assert "30 different values in 30 rows" in user.text


def test_keys_change_roles_and_change_them_back(opened, path):
    user = opened("data", data=path, target="grade", ignore="DAY")
    assert roles_after(user, "w", 2) == "ignored input time input target ignored"
    assert roles_after(user, "g", 1) == "ignored group time input target ignored"
    assert roles_after(user, "i", 0) == "input group time input target ignored"
    assert roles_after(user, "i", 1) == "input input time input target ignored"
    assert roles_after(user, "i", 0) == "ignored input time input target ignored"
    assert roles_after(user, "t", 3) == "ignored input time target input ignored"
    assert "is the target" in user.press("i")


def test_the_task_and_the_rows_can_be_changed(opened, path):
    user = opened("data", data=path, target="grade")
    user.change(missing="drop", task="regression", kinds=())
    assert "Ready for regression" in user.text
    assert user.run.usable_rows == 29


def test_keys_settle_what_a_column_is(opened, tmp_path):
    (path := tmp_path / "t.csv").write_text("x\ty\n1,234\ta\n2,500\tb\n")
    with pytest.raises(InputError, match="decimals or thousands"):
        run_lab("data", data=str(path))
    user = opened("data", data=str(path))
    assert "Not usable yet" in user.text
    for key, first in [("%", "1234"), ("%", "1.234"), ("#", "1,234")]:
        roles_after(user, key, 0)
        assert (user.run.problem, user.run.preview[0][0]) == (None, first)


@pytest.mark.parametrize(("lowest", "missing"), [("-9999.00", 1), ("-2", 0), ("NA", 1), ("", 1)])
def test_a_key_makes_a_value_missing_or_real_and_takes_that_back(opened, tmp_path, lowest, missing):
    (path := tmp_path / "t.csv").write_text(f"x,y\n1,a\n{lowest},b\n2,a\n3,b\n")
    user = opened("data", data=str(path))
    roles_after(user, "enter", 0)  # no value is selected on the first page
    assert user.run.columns[0].missing == missing
    user.press("3")
    for expected in (1 - missing, missing):
        roles_after(user, "enter", 0)
        assert user.run.columns[0].missing == expected


@pytest.mark.parametrize(
    "column", ["?\n?", "5\n5", "1e140\n-1e140", "1\n1.0000000000000002", "0001-01-01\n9999-12-31"]
)
def test_extreme_columns_are_drawn(tmp_path, column):
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{x},a\n" for x in column.split()))
    assert "2 rows" in as_text("data", LAB.result(data=str(tmp_path / "t.csv")))


def test_a_large_window_shows_the_selected_column_among_its_neighbours(opened):
    user = opened("data", data="wine", size=(160, 45))
    assert "Columns 7 to 14" in user.text
    user.press("home")
    assert "Columns 1 to 9" in user.text and not user.overflowing
    user.click((40, 18))
    assert user.at["column"] == 1
