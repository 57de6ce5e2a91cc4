"""Each planted trap is found, and each honest table is left alone, over many seeds."""

import numpy as np
import pytest

from engine.evaluation.findings.duplicates import equal_rows
from engine.evaluation.findings.identifiers import merged
from engine.labs.report.audit import audit
from engine.labs.report.settings import Settings
from tests.engine import traps
from tests.engine.traps import labels, with_column

SEEDS = range(6)


@pytest.fixture
def audits(tmp_path):
    def each(make, **settings):
        for seed in SEEDS:
            path = traps.write(tmp_path / f"{seed}.csv", make(np.random.default_rng(seed)))
            yield audit(Settings(data=path, **settings))

    return each


def named(audited):
    return {(finding.kind, finding.column) for finding in audited.findings}


def suspects(audited):
    return {finding.column for finding in audited.findings if finding.suspect}


def gaps(random, where):
    return np.where(where, np.nan, random.normal(size=len(where)))


def flip(random, y, share):
    return y ^ (random.permutation(len(y)) < share * len(y))


CLASS_LEAKS = {
    "a copy": lambda r, y: labels(y),
    "a copy with 2% flipped": lambda r, y: flip(r, y, 0.02) * 1,
    "a copy with 5% flipped": lambda r, y: flip(r, y, 0.05) * 1,
    "a copy with gaps": lambda r, y: np.where(r.random(len(y)) < 0.3, np.nan, y),
    "a copy with jitter": lambda r, y: y + r.normal(0, 0.15, len(y)),
    "an amount that is zero for one class": lambda r, y: y * r.integers(1, 90, len(y)),
    "codes within each class": lambda r, y: [f"c{i}" for i in 2 * r.integers(4, size=len(y)) + y],
    "missing for one class": lambda r, y: gaps(r, y),
    "missing for one class, nearly": lambda r, y: gaps(r, flip(r, y, 0.04)),
    "present for most of one class": lambda r, y: gaps(r, ~y | (r.random(len(y)) < 0.3)),
}
NUMBER_LEAKS = {
    "in other units": lambda r, y: 1.8 * y + 32,
    "with a little noise": lambda r, y: y + r.normal(0, 0.05 * y.std(), len(y)),
    "through a curve": lambda r, y: np.exp(-y),
    "rounded": lambda r, y: y.round(),
    "in bands": lambda r, y: np.array(["low", "mid", "high"])[np.digitize(y, [-1, 1])],
    "missing when high": lambda r, y: gaps(r, y > np.median(y)),
    "missing when highest": lambda r, y: gaps(r, y > np.quantile(y, 0.85)),
}


@pytest.mark.parametrize("leak", CLASS_LEAKS)
@pytest.mark.parametrize("shift", [0, 3], ids=["balanced", "lopsided"])
def test_a_column_that_gives_a_class_away_is_the_one_suspect(audits, leak, shift):
    def make(random):
        table = traps.honest(random, 400, shift=shift)
        return with_column(table, "after", CLASS_LEAKS[leak](random, table["y"] == "yes"))

    assert sum(suspects(each) == {"after"} for each in audits(make)) >= len(SEEDS) - 1


@pytest.mark.parametrize("leak", NUMBER_LEAKS)
def test_a_column_that_gives_a_number_away_is_the_one_suspect(audits, leak):
    def make(random):
        table = traps.honest_numbers(random)
        return with_column(table, "after", NUMBER_LEAKS[leak](random, table["y"]))

    assert all(suspects(each) == {"after"} for each in audits(make))


def test_being_missing_for_one_class_of_four_is_a_leak(audits):
    def make(random):
        y = random.integers(4, size=200)
        return traps.inputs(random, 200) | {"after": gaps(random, y == 2), "y": y}

    assert all(suspects(each) == {"after"} for each in audits(make))


def one_hot(random):
    a, b = random.integers(4, size=(2, 400))
    table = {f"{name}{k}": (x == k) * 1 for name, x in (("a", a), ("b", b)) for k in range(4)}
    return table | {"y": labels(a + b + random.normal(size=400) > 3)}


def related_answers(random):
    side = random.random(400) < 0.5
    table = {f"q{i}": (side ^ (random.random(400) < 0.15)) * 1 for i in range(14)}
    return table | {"y": labels(side)}


def often_all_zero(random):
    table, idle = traps.noise(random, 300), random.random(300) < 0.3
    return {name: x if name == "y" else np.where(idle, 0, x) for name, x in table.items()}


def clusters(random):
    kind = random.integers(2, size=200)
    return traps.inputs(random, 200) | {"kind": kind, "y": 10 * kind + random.normal(size=200)}


def wiggly(random):
    x = random.random(300) * 30
    return {"x": x, "y": np.sin(x) + random.normal(0, 0.1, 300)}


def whole_numbers(random):
    age = random.integers(20, 60, 400)
    size = age + random.normal(0, 3, 400)
    return {"age": age, "size": size, "y": age + random.normal(0, 4, 400)}


HONEST = {
    "noise": traps.noise,
    "numeric noise": traps.numeric_noise,
    "a strong input": lambda r: traps.honest(r, strength=8),
    "a strong input for a number": lambda r: traps.honest_numbers(r, spread=0.2),
    "a rare class": lambda r: traps.noise(r, 300, 30, share=0.02),
    "ten rows": lambda r: traps.noise(r, 10),
    "ten rows of numbers": lambda r: traps.numeric_noise(r, 10),
    "more columns than rows": lambda r: traps.noise(r, 16, 200),
    "gaps at random": lambda r: with_column(traps.honest(r), "z", gaps(r, r.random(300) < 0.4)),
    "few bits": lambda r: traps.bits(r, 300, 4),
    "bits without noise": lambda r: traps.bits(r, 200, 8, flipped=0),
    "one-hot columns": one_hot,
    "related answers": related_answers,
    "a wiggly curve": wiggly,
    "two clusters": clusters,
    "a quantity in whole numbers": whole_numbers,
}


@pytest.mark.parametrize("table", HONEST)
def test_an_honest_table_raises_no_alarm(audits, table):
    harmless = {"few-rows", "tiny-class", "imbalance", "wide"}
    for each in audits(HONEST[table]):
        assert {kind for kind, _ in named(each)} <= harmless
        assert each.data.groups is None


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("trees/iris.arff", None),
        ("trees/vote.arff", None),
        ("tables/penguins.csv", "species"),
        ("tables/titanic_train.csv", "survived"),
        ("published/Auto.csv", "mpg"),
    ],
)
def test_strong_inputs_and_natural_repeats_in_real_tables_pass(real_data, name, target):
    audited = audit(Settings(data=str(real_data / name), target=target))
    assert not suspects(audited)
    assert audited.data.groups is None


COPIED = {
    "measurements": lambda r: traps.copies(r, traps.noise(r, 60)),
    "a numeric target": lambda r: traps.copies(r, traps.numeric_noise(r, 40), 5),
    "a few of the rows": lambda r: traps.take(traps.noise(r), np.arange(210) % 200),
    "some rows of bits": lambda r: traps.take(traps.bits(r, 200, 12, 0.5), np.arange(350) % 200),
    "every row of few bits": lambda r: traps.copies(r, traps.bits(r, 100, 6, flipped=0.5), 4),
}


@pytest.mark.parametrize("table", COPIED)
def test_copies_share_a_group_and_are_not_blamed_on_a_column(audits, table):
    for each in audits(COPIED[table]):
        assert named(each) == {("duplicates", None)}
        assert (each.data.groups == equal_rows(each.data.X)).all()


def test_copies_that_are_spread_on_request_are_suspect(audits):
    for each in audits(COPIED["measurements"], repeats="apart"):
        assert each.data.groups is None
        assert suspects(each) == {None}


def test_rows_are_equal_despite_gaps_and_signed_zeros_but_not_when_columns_swap():
    codes = equal_rows(np.array([[0.0, np.nan], [-0.0, -np.nan], [np.nan, 0.0], [1, 2], [2, 1]]))
    assert codes[0] == codes[1]
    assert len(set(codes)) == 4


def test_merged_groups_keep_chains_whole():
    codes = merged(np.array([0, 0, 1, 1, 2, 2, 3]), np.array([0, 1, 1, 2, 2, 3, 4]))
    assert codes.tolist() == [0, 0, 0, 0, 0, 0, 1]


def patients_as(name, spelling):
    def make(random):
        table, who = traps.patients(random)
        return with_column(table, name, [spelling.format(each + 1) for each in who])

    return make


@pytest.mark.parametrize("name", ["patient_id", "PatientID", "Subject", "id", "customer no"])
@pytest.mark.parametrize("spelling", ["{}", "P{:03}"])
def test_a_named_identifier_that_repeats_becomes_the_group(audits, name, spelling):
    for each in audits(patients_as(name, spelling)):
        assert named(each) == {("group", name)}
        assert each.data.groups.max() == 39
        assert name not in [feature.name for feature in each.data.features]


@pytest.mark.parametrize("spelling", ["{}", "P{:03}"])
def test_an_identifier_by_any_other_name_is_doubted(audits, spelling):
    for each in audits(patients_as("who", spelling)):
        assert [doubt.remedy for doubt in each.doubts] == [{"group": "who"}]


def test_very_many_equal_rows_are_counted_and_left_apart(audits):
    for each in audits(often_all_zero):
        (finding,) = each.findings
        assert finding.message.startswith(f"{(each.data.X == 0).all(1).sum()} of 300 rows")
        assert each.data.groups is None and not finding.suspect


def test_near_duplicates_are_suspect_even_without_an_identifier(audits):
    def make(random):
        return traps.patients(random, people=60, visits=4, spread=0.03)[0]

    assert all(named(each) == {("near-duplicates", None)} for each in audits(make))


def test_naming_the_group_leaves_nothing_to_find(audits):
    assert not any(each.findings for each in audits(patients_as("who", "P{}"), group="who"))


def test_trust_clears_a_column(audits):
    for each in audits(patients_as("patient", "P{}"), trust="PATIENT", repeats="apart"):
        assert each.data.groups is None
        assert not each.findings


def test_a_date_is_doubted_until_it_is_the_time(audits):
    def make(random):
        return with_column(traps.honest_numbers(random), "when", traps.days(300))

    assert all(named(each) == {("date", "when")} and not suspects(each) for each in audits(make))
    assert not any(each.findings for each in audits(make, time="when"))


@pytest.mark.parametrize("key", ["y", "x1"])
def test_sorted_rows_are_named_by_their_key(audits, key):
    def make(random):
        table = traps.honest(random)
        return traps.take(table, table[key].argsort())

    assert all(named(each) == {("sorted", key)} for each in audits(make))


def test_tiny_classes_are_named_with_their_sizes(audits):
    def make(random):
        return traps.inputs(random, 100) | {"y": random.permutation([*"a" * 50, *"b" * 48, *"cc"])}

    for each in audits(make):
        (finding,) = each.findings
        assert (finding.kind, finding.column) == ("tiny-class", "y")
        assert "'c' (2)" in finding.message


@pytest.mark.parametrize("sign", [1, -1])
def test_a_copy_of_a_number_with_a_few_slips_is_a_leak(audits, sign):
    def make(random):
        table = traps.honest_numbers(random)
        after = np.where(random.random(300) < 0.02, random.normal(0, 5, 300), table["y"])
        return with_column(table, "after", sign * after)

    assert all(suspects(each) == {"after"} for each in audits(make))


def test_unrelated_series_without_dates_are_doubted(audits):
    def walks(random):
        return {name: x.cumsum() for name, x in traps.numeric_noise(random, 400).items()}

    assert all([d.remedy for d in a.doubts] == [{"in-order": True}] for a in audits(walks))
    assert not any(
        ("sorted", None) in named(a) for a in audits(lambda r: traps.copies(r, walks(r), 1))
    )


def test_one_odd_target_in_the_first_row_is_no_sorting(audits):
    def make(random):
        return traps.inputs(random, 100) | {"y": np.append(7.5, np.full(99, 3.5))}

    assert not any(named(each) for each in audits(make, task="regression"))
