import pytest

from engine.errors import InputError
from engine.labs import run_lab
from engine.labs.data import LAB
from tuiapp.drawing.inks import Look
from tuiapp.drawing.text import plain
from tuiapp.layout import lay_out
from tuiapp.printout import as_text
from tuiapp.session import Session

TABLE = "Our visits\nid;ward;day;dose [/s];grade;name\n" + "".join(
    f"{i};{'ab'[i % 2]};2024-01-{i:02};{'?' if i == 3 else '1,5' if i % 2 else 3};{i % 3};N{i}\n"
    for i in range(1, 31)
)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "visits.csv").write_text(TABLE)
    return str(tmp_path / "visits.csv")


class Screen:
    """The lab on screen, without a terminal."""

    def __init__(self, **settings):
        self.session = Session("data", LAB.defaults.changed(settings), Look())
        self.press("", 0)

    def press(self, key, column):
        session = self.session
        if key:
            session.step(column - session.scene().at["column"])
            session.press(key)
        session.receive(*LAB.run(session.settings))
        return " ".join(session.run.roles)

    def text(self):
        return "\n".join(map(plain, lay_out(self.session)[0]))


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


def test_a_file_with_an_unusable_target_is_shown_and_can_be_mended(path):
    screen = Screen(data=path)
    assert "Not usable yet" in screen.text()
    assert screen.press("t", 4) == "ignored input input input target ignored"
    assert "Ready for classification: predict grade" in screen.text()
    assert "dose [/s]" in screen.text()


def test_the_target_is_selected_first_and_an_identifier_is_explained(path):
    screen = Screen(data=path, target="grade")
    assert screen.session.scene().at["column"] == 4
    screen.session.step(-4)
    assert "30 different values in 30 rows" in screen.text()


def test_keys_change_roles_and_change_them_back(path):
    screen = Screen(data=path, target="grade", ignore="DAY")
    assert screen.press("w", 2) == "ignored input time input target ignored"
    assert screen.press("g", 1) == "ignored group time input target ignored"
    assert screen.press("i", 0) == "input group time input target ignored"
    assert screen.press("i", 1) == "input input time input target ignored"
    assert screen.press("i", 0) == "ignored input time input target ignored"
    assert screen.press("t", 3) == "ignored input time target input ignored"
    with pytest.raises(InputError, match="is the target"):
        screen.press("i", 3)


def test_keys_change_the_task_and_the_rows(path):
    screen = Screen(data=path, target="grade")
    screen.press("k", 0)
    screen.press("R", 0)
    assert "Ready for regression" in screen.text()
    assert screen.session.run.usable_rows == 29


@pytest.mark.parametrize(
    "column", ["?\n?", "5\n5", "1e140\n-1e140", "1\n1.0000000000000002", "0001-01-01\n9999-12-31"]
)
def test_extreme_columns_are_drawn(tmp_path, column):
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{x},a\n" for x in column.split()))
    assert "2 rows" in as_text("data", LAB.result(data=str(tmp_path / "t.csv")))
