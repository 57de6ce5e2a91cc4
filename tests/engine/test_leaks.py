"""Leaks that take several columns, or a second estimate, to see. Each remedy must end its leak."""

import re
import shlex

import numpy as np
import pytest

from engine.data.coerce import as_dataset
from engine.errors import InputError
from engine.evaluation.findings.synthetic import synthetic_rows
from engine.labs.report import LAB
from engine.labs.report.audit import audit
from tests.engine import planted, traps

QUICK = {"only": "linear,forest"}
BEFORE_FITTING = planted.FORMULA, planted.MEAN, planted.SYNTHETIC


def audited(folder, table, **settings):
    return audit(LAB.defaults.changed({"data": traps.write(folder / "t.csv", table), **settings}))


def finished(folder, table, **settings):
    return LAB.result(data=traps.write(folder / "t.csv", table), only="linear", **settings)


def printed_remedy(finding):
    """The first option that its message offers."""
    flag, value = re.search(r"--([a-z-]+)(?: ('[^']+'|[^\s;:.]+))?", finding.message).groups()
    return {flag: shlex.split(value)[0] if value else True}


SURE = [name for name, (_, kinds) in planted.TUNED_LEAKS.items() if kinds in BEFORE_FITTING]
SURE.remove("thirty loose copies of each")  # the benchmark counts how often it is missed


@pytest.mark.parametrize("name", SURE)
def test_a_leak_is_named_before_any_fitting_and_its_remedy_ends_it(tmp_path, name):
    make, kinds = planted.TUNED_LEAKS[name]
    for seed in range(2):
        table = make(np.random.default_rng(seed))
        (finding,) = (each for each in audited(tmp_path, table).findings if each.suspect)
        assert finding.kind in kinds
        for settings in (printed_remedy(finding), finding.waiver):
            assert not any(each.suspect for each in audited(tmp_path, table, **settings).findings)


@pytest.mark.parametrize("name", planted.TUNED_HONEST)
def test_an_honest_table_is_not_suspected_before_fitting(tmp_path, name):
    for seed in range(2):
        table = planted.TUNED_HONEST[name](np.random.default_rng(seed))
        assert not any(each.suspect for each in audited(tmp_path, table).findings)


def test_a_formula_is_written_out_and_measured_without_its_columns(tmp_path):
    table = planted.computed(lambda a, b, c, **_: a - 2 * c)(np.random.default_rng(0))
    run = finished(tmp_path, table)
    assert "- 2 * c" in run.suspects[0].message and {*run.lean.columns} == {"a", "c"}
    assert run.lean.error_without == pytest.approx(run.baseline_error, rel=0.1)


def test_a_formula_that_only_a_model_finds_is_never_real_signal(tmp_path):
    random = np.random.default_rng(0)
    size, colour = random.integers(4, size=(2, 200))
    table = {"size": [f"s{k}" for k in size], "colour": [f"c{k}" for k in colour]}
    table |= traps.inputs(random, 200) | {"y": 4.5 * size + colour**2}
    (finding,) = traps.estimated(tmp_path, table, only="linear").suspects
    assert finding.remedy == {"ignore": ("size", "colour")}
    assert traps.estimated(tmp_path, table, only="linear", **finding.waiver).verdict == "signal"


@pytest.mark.parametrize("name", ["sites", "random walks", "a label that looks ahead"])
def test_the_score_the_other_way_is_about_what_the_remedy_gives(tmp_path, name):
    make, kinds = planted.TUNED_LEAKS[name]
    table = make(np.random.default_rng(0))
    run = traps.estimated(tmp_path, table, **QUICK)
    (finding,), (ways,) = run.suspects, run.both_ways
    assert finding.kind in kinds and ways.sentence in finding.message
    mended = traps.estimated(tmp_path, table, **QUICK, **printed_remedy(finding))
    assert not mended.suspects
    assert ways.error == pytest.approx(mended.outcome.estimate.error, rel=0.35)
    assert not audited(tmp_path, table, **finding.waiver).doubts


@pytest.mark.parametrize("name", ["dates that do not matter", "sorted by an input"])
def test_a_doubt_that_makes_no_difference_is_measured_and_is_no_suspicion(tmp_path, name):
    run = traps.estimated(tmp_path, planted.TUNED_HONEST[name](np.random.default_rng(0)), **QUICK)
    assert run.verdict == "signal"
    assert run.both_ways[0].error == pytest.approx(run.outcome.estimate.error, rel=0.3)


def test_trust_extends_to_what_is_fixed_for_a_group_and_to_other_dates(tmp_path):
    table = planted.sites(60, effect=2)(np.random.default_rng(0))
    more = {"town": [f"T{int(site[1:]) // 2}" for site in table["site"]]}
    table = more | dict.fromkeys(["sent", "paid"], traps.days(600)) | table
    assert [doubt.column for doubt in audited(tmp_path, table).doubts] == ["site", "sent"]
    assert audited(tmp_path, table, ignore="site").doubts[0].column == "town"
    assert not audited(tmp_path, table, trust="site,sent").doubts


@pytest.mark.parametrize("parts", [1, 6])
def test_a_file_sorted_by_its_classes_raises_no_doubt(tmp_path, parts):
    found = audited(tmp_path, planted.sorted_by("y", traps.honest, parts)(np.random.default_rng(0)))
    assert [(each.kind, each.column) for each in found.findings] == [("sorted", "y")]
    assert not found.doubts and "--group" not in found.findings[0].message


@pytest.mark.parametrize("rare", [40, 8])
def test_a_class_padded_with_copies_is_called_that_and_nothing_else(tmp_path, rare):
    for seed in range(4):
        table = planted.padded(rare, added=200, jitter=0)(np.random.default_rng(seed))
        (finding,) = audited(tmp_path, table).findings
        assert finding.kind == "duplicates" and "class 'yes' from" in finding.message
        dropped = audited(tmp_path, table, repeats="drop")
        assert np.bincount(dropped.data.y).tolist() == [200, rare] and not dropped.doubts


def test_copies_are_found_among_rows_that_repeat_by_nature_too(tmp_path):
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = {f"b{j}": (random.random(1500) < 0.2) * 1 for j in range(14)}
        table["y"] = traps.labels(rare := random.random(1500) < 0.2)
        assert not audited(tmp_path, table).findings
        rows = np.append(np.arange(1500), random.choice(np.flatnonzero(rare), 900))
        (finding,) = audited(tmp_path, traps.take(table, random.permutation(rows))).findings
        assert finding.kind == "duplicates" and "oversampled" in finding.message


def test_a_median_is_a_leak_and_a_list_price_is_not(tmp_path):
    random = np.random.default_rng(0)
    shop, y = np.arange(60).repeat(5), random.lognormal(size=300).round(2)
    table = traps.inputs(random, 300) | {"usual": np.median(y.reshape(60, 5), 1)[shop], "y": y}
    assert audited(tmp_path, table).findings[0].kind == "target-mean"
    table["y"] = table["usual"] + np.tile([-1, 0, 0, 0, 1], 60) * random.random(300)
    assert "target-mean" not in [each.kind for each in audited(tmp_path, table).findings]


def test_a_file_sorted_by_two_labels_is_in_no_order_of_time(tmp_path):
    random = np.random.default_rng(0)
    table = traps.honest_numbers(random)
    town, smoker = np.divmod(np.sort(random.integers(8, size=300)), 2)
    table = {"town": town, "smoker": smoker} | table | {"y": table["y"] + 4 * smoker}
    assert not audited(tmp_path, table).doubts
    assert audited(tmp_path, table, ignore="smoker").doubts


def long_tailed(random):
    x = traps.inputs(random, 100) | {"x1": np.append(random.lognormal(size=98), [30, 25])}
    return x | {"y": 2 * x["x1"] + random.normal(size=100)}


def twins(random):
    table = traps.honest_numbers(random)
    return {name: table["y"] + random.normal(size=300) / 3 for name in ("p", "q")} | table


@pytest.mark.parametrize(
    ("make", "columns"),
    [
        (planted.line(3, 0.2, spread=0.25), {"x1"}),
        (long_tailed, {"x1"}),
        (twins, {"p", "q"}),
        (planted.line(1, 1, 1, 1, spread=0.5), None),
    ],
)
def test_a_result_hangs_on_the_columns_that_stand_out_and_is_no_suspect(tmp_path, make, columns):
    table = make(np.random.default_rng(0))
    run = finished(tmp_path, table)
    assert run.verdict == "signal" and (run.lean and {*run.lean.columns}) == columns
    if columns:
        without = traps.estimated(tmp_path, table, only="linear", ignore=run.lean.columns)
        assert run.lean.error_without == pytest.approx(without.outcome.estimate.error, rel=0.1)
        assert finished(tmp_path, table, trust=run.lean.columns).lean is None


def test_in_order_tests_later_rows_on_earlier_ones(tmp_path):
    table = traps.honest(np.random.default_rng(0), 120)
    folds = finished(tmp_path, table, in_order=True).outcome.tested.fold_numbers
    assert folds.tolist() == np.arange(-1, 5).repeat(20).tolist()
    with pytest.raises(InputError, match="--in-order and --time"):
        finished(tmp_path, table, in_order=True, time="x1")


@pytest.mark.parametrize(
    ("name", "target", "kind", "words"),
    [
        ("real/bike_day.csv.gz", "cnt", "formula", "registered + casual"),
        ("cases/target_mean.csv", None, "target-mean", "'shop'"),
        ("cases/synthetic_minority.csv", None, "synthetic", "'fraud'"),
        ("cases/sentinel.csv", None, None, None),
        ("cases/detection_limit.csv", None, None, None),
        ("real/mammography.csv.gz", None, None, None),
    ],
)
def test_known_tables(real_data, name, target, kind, words):
    found = audit(LAB.defaults.changed({"data": str(real_data / name), "target": target})).findings
    assert [each.kind for each in found if each.suspect] == ([kind] if kind else [])
    assert not kind or words in found[0].message


@pytest.mark.parametrize("usual", [0, np.nan])
def test_a_column_that_is_mostly_one_value_does_not_look_like_padding(usual):
    for seed in range(20):
        random = np.random.default_rng(seed)
        sparse = np.where(random.random(300) < 0.9, usual, random.random(300))
        X = np.column_stack([random.normal(size=300), sparse])
        assert not [*synthetic_rows(as_dataset(X, random.choice([*"abc"], 300)), seed)]
