"""A second file that differs is named for it, and an ordinary one raises no alarm."""

import numpy as np
import pytest

from engine.labs.report import LAB
from engine.labs.report.audit import audit
from engine.labs.report.settings import Settings
from tests.engine import traps
from tuiapp.printout import as_text


def people(random, n):
    age, smoker = random.integers(18, 65, n), random.random(n) < 0.2
    return {
        "customer_id": [f"{i:07}" for i in random.permutation(10**5)[:n]],
        "age": age,
        "bmi": np.where(random.random(n) < 0.03, np.nan, random.normal(30, 6, n).round(2)),
        "gain": np.where(random.random(n) < 0.15, random.lognormal(5, 0.5, n), 0).round(),
        "smoker": traps.labels(smoker),
        "town": np.array([f"t{i}" for i in random.zipf(1.7, n) % 300], object),
        "year": np.full(n, 2011),
        "y": (250 * age + 20_000 * smoker + random.normal(0, 3000, n)).round(),
    }


def files(folder, first, second):
    paths = (traps.write(folder / f"{i}.csv", table) for i, table in enumerate([first, second]))
    return dict(zip(["data", "predict"], paths, strict=True))


def alarms(folder, first, second, **settings):
    found = audit(Settings(**files(folder, first, second), **settings)).findings
    return {(f.kind, f.column): f.message for f in found if f.kind in ("shift", "overlap")}


CHANGES = {
    "in months": ("age", lambda r, t: 12 * t["age"], "times as large"),
    "older": ("age", lambda r, t: t["age"] + 15, "has moved"),
    "in hundreds": ("bmi", lambda r, t: t["bmi"] / 100, "as large"),
    "in cents, and mostly 0": ("gain", lambda r, t: 100 * t["gain"], "Check its unit"),
    "blank": ("smoker", lambda r, t: [""] * len(t["y"]), "missing in 100%"),
    "often blank": ("bmi", lambda r, t: np.where(r.random(150) < 0.3, np.nan, t["bmi"]), "missing"),
    "new labels": (
        "smoker",
        lambda r, t: np.where(r.random(150) < 0.1, "quit", t["smoker"]),
        "quit",
    ),
    "another mix": ("smoker", lambda r, t: traps.labels(r.random(150) < 0.7), "training mix"),
    "a constant that moved": ("year", lambda r, t: t["year"] + 1, "every training row"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_column_that_moved_is_named_and_no_other(tmp_path, change):
    column, changed, words = CHANGES[change]
    for random in map(np.random.default_rng, range(4)):
        first, second = people(random, 500), people(random, 150)
        found = alarms(tmp_path, first, second | {column: changed(random, second)})
        assert list(found) == [("shift", column)]
        assert words in found["shift", column]


def test_even_one_row_in_another_unit_is_noticed(tmp_path):
    first, second = people(np.random.default_rng(0), 500), people(np.random.default_rng(1), 1)
    assert ("shift", "age") in alarms(tmp_path, first, second | {"age": 12 * second["age"]})


def test_shared_rows_are_counted_unless_the_table_repeats_by_nature(tmp_path):
    random = np.random.default_rng(0)
    first, fresh = people(random, 500), people(random, 135)
    second = {name: [*fresh[name], *first[name][:15]] for name in first}
    assert "15 of the 150" in alarms(tmp_path, first, second)["overlap", None]
    assert not alarms(tmp_path, traps.bits(random, 300, 8), traps.bits(random, 300, 8))


def test_ordinary_second_files_seldom_raise_an_alarm(tmp_path):
    raised = 0
    for seed in range(40):
        random, rows = np.random.default_rng(seed), (1, 5, 30, 200, 1000)[seed % 5]
        settings = files(tmp_path, people(random, 300), people(random, rows)) | {"only": "linear"}
        run = next(each for each in LAB.run(LAB.defaults.changed(settings)) if each.new_rows)
        raised += any(finding.kind in ("shift", "overlap") for finding in run.findings)
    assert raised <= 2


def test_an_error_outside_the_interval_is_in_the_headline_with_the_columns_that_moved(tmp_path):
    random = np.random.default_rng(0)
    first, second = people(random, 400), people(random, 100)
    headlines = []
    for age in (second["age"], 12 * second["age"]):
        run = LAB.result(**files(tmp_path, first, second | {"age": age}), only="linear")
        headlines.append(" ".join(as_text("report", run).split("\n\n")[0].split()))
    assert "second file" not in headlines[0]
    assert headlines[1].endswith("outside the interval: age moved.")
    assert "These columns moved: 'age'" in run.findings[-1].message


def test_predictions_keep_identifiers_as_they_are_written(tmp_path):
    random = np.random.default_rng(0)
    first, second = people(random, 200), people(random, 4) | {"row": ["a", "b", "c", "d"]}
    del second["y"]
    table = LAB.result(**files(tmp_path, first, second), only="linear", ignore="bmi").table()
    assert list(table) == ["row", "customer_id", "row (file)", "predicted"]
    assert table["customer_id"] == second["customer_id"]
